package io.drainproxy.it.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Route;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each failed probe is one of the few Warnings that the kubelet will record for a pod. */
class EventBudgetIT {
  private static final String KUBELET = "User-Agent: kube-probe/1.34";

  @AutoClose
  private final Route route =
      Route.throughSidecar(setup -> setup.withoutSettling().set("grace-period", "120s"));

  private final Sidecar sidecar = route.sidecar();

  @Test
  void onceTheKubeletKnowsThatAStoppingPodIsNotReadyItsProbesAreKeptWaiting() {
    route.open(Message.request("GET", "/", ""));
    sidecar.awaitInFlight("request", 1);
    sidecar.hook();
    sidecar.awaitPhase("draining");
    assertPromptlyRefused(8, KUBELET); // The app alone may be restarting.

    sidecar.terminate();
    Wait.until("a probe gets its status and no body", this::isKeptWaiting);
    assertPromptlyRefused(1, "User-Agent: ELB-HealthChecker/2.0");
    assertThat(sidecar.probe("/live")).isEqualTo(200);
  }

  private void assertPromptlyRefused(int times, String agent) {
    for (int count = 0; count < times; count++) {
      assertThat(Wire.get(sidecar.metricsPort(), "/ready", agent).body()).isEqualTo("draining\n");
    }
  }

  /** It hangs up as the kubelet does at its timeout, and the sidecar must then close too. */
  private boolean isKeptWaiting() {
    try (Wire probe = Wire.to(sidecar.metricsPort())) {
      probe.send(Message.request("GET", "/ready", "", KUBELET));
      assertThat(probe.readHead().status()).isEqualTo(503);
      probe.halfClose();
      return probe.readRest().text().isEmpty();
    }
  }
}
