package io.drainproxy.it.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Link;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Route;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each failed probe is one of the few Warnings that the kubelet will record for a pod. */
class EventBudgetIT {
  @AutoClose
  private final Route route =
      Route.throughSidecar(setup -> setup.withoutSettling().set("grace-period", "120s"));

  private final Sidecar sidecar = route.sidecar();

  @Test
  void aStoppingPodFailsNoneOfTheKubeletsProbesUntilTheAppIsSignalled() {
    Link request = route.open(Message.get("/"));
    sidecar.awaitInFlight("request", 1);
    CompletableFuture<Message> hook = sidecar.hook();
    sidecar.awaitPhase("draining");
    assertThat(sidecar.probe("/ready")).as("the app alone may be restarting").isEqualTo(503);

    sidecar.ownHook();
    Wait.until("the whole pod is known to stop", () -> sidecar.probe("/ready") == 200);
    Message check = Wire.get(sidecar.metricsPort(), "/ready", "User-Agent: ELB-HealthChecker/2.0");
    assertThat(check.status()).isEqualTo(503);
    assertThat(check.body()).isEqualTo("draining\n");

    request.app().send(Message.OK);
    assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
    assertThat(sidecar.probe("/ready")).isEqualTo(503);
    assertThat(sidecar.probe("/live")).isEqualTo(200);
  }
}
