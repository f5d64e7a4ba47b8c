package io.drainproxy.it.redirect;

import static io.drainproxy.it.redirect.RedirectedPod.REFUSED;
import static io.drainproxy.it.redirect.RedirectedPod.answerOf;
import static io.drainproxy.it.support.Pod.ADDRESS;
import static io.drainproxy.it.support.Pod.ADDRESS_V6;
import static io.drainproxy.it.support.Pod.GATEWAY;
import static io.drainproxy.it.support.Pod.NODE;
import static io.drainproxy.it.support.Pod.OTHER_POD;
import static io.drainproxy.it.support.Pod.OTHER_POD_V6;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.AsRoot;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What clients and the kubelet get from a redirected port as the sidecar and app come and go. */
@AsRoot
class LifeIT {
  private static final String SERVED = "8080 " + OTHER_POD + " 200";
  private static final String NODE_V6 = "2001:db8::10";
  private static final String NEVER_STARTS =
      "JAVA_OPTS=-XX:+UnlockDiagnosticVMOptions -XX:+PauseAtStartup";
  private static final String LATE = "drain_late_requests_total";

  @AutoClose private final RedirectedPod pod = new RedirectedPod();

  @Test
  void clientsThatDialThePodAndTheAppsPortAreDrainedWhileTheKubeletStillReachesTheApp() {
    Child app = pod.startApp("::,8080");
    pod.settings.withoutSettling().set("grace-period", 120);
    pod.redirect().awaitSuccess();
    pod.outside().ip("address add " + NODE_V6 + "/64 dev eth0 nodad");
    pod.settings.set("admin.node-ip", NODE + "," + NODE_V6); // Only the sidecar is told.
    pod.startSidecar();
    Child held = pod.call(OTHER_POD, 8080, "/held");
    app.awaitOutput("holding");

    Child hook = pod.hook();
    pod.awaitPhase("draining");

    assertThat(pod.get(OTHER_POD, 8080, "/")).isEqualTo(REFUSED);
    assertThat(pod.get(OTHER_POD_V6, 8080, "/")).isEqualTo(REFUSED);
    assertThat(pod.get(GATEWAY, 8080, "/")).as("a liveness probe").endsWith(GATEWAY + " 200");
    assertThat(pod.get(NODE, 8080, "/")).as("a liveness probe").endsWith(NODE + " 200");
    assertThat(pod.get(NODE_V6, 8080, "/")).as("a liveness probe").endsWith(NODE_V6 + " 200");
    assertThat(hook.isAlive()).isTrue();

    pod.getLocally(8080, "/release");
    assertThat(answerOf(held)).isEqualTo(SERVED);
    assertThat(answerOf(hook)).startsWith("drained: clean");
  }

  @Test
  void aProbeFailsWhileTheAppIsDownAndAnAppThatIsRestartedAloneIsServedAgain() {
    Child app = pod.startApp("::,8080");
    Sidecar sidecar = pod.protect();
    assertThat(pod.get(GATEWAY, 8080, "/")).endsWith("200");

    pod.hook().awaitSuccess();
    app.close();
    assertThat(sidecar.report().text("app")).isEqualTo("gone");
    assertThat(pod.get(GATEWAY, 8080, "/")).as("a startup probe").isEqualTo(REFUSED);

    app = pod.startApp("::,8080");
    assertThat(pod.get(GATEWAY, 8080, "/")).as("the next, at once").endsWith("200");
    pod.awaitPhase("serving");
    assertThat(pod.get(OTHER_POD, 8080, "/")).isEqualTo(SERVED);
    assertThat(pod.metric("drain_requests_total")).isGreaterThanOrEqualTo(2);

    app.close();
    assertThat(pod.get(GATEWAY, 8080, "/")).as("a tcpSocket probe").isEqualTo(REFUSED);
    assertThat(pod.get(OTHER_POD_V6, 8080, "/")).isEqualTo(REFUSED);
  }

  @Test
  void aKilledSidecarCostsOnlyWhatWasInFlight() {
    Child app = pod.startApp("::,8080");
    Sidecar sidecar = pod.protect();
    Child held = pod.call(OTHER_POD, 8080, "/held");
    app.awaitOutput("holding");

    for (int kill = 0; kill < 2; kill++) {
      sidecar.close();
      assertThat(pod.get(OTHER_POD, 8080, "/")).isEqualTo(SERVED);
      assertThat(pod.get(OTHER_POD_V6, 8080, "/")).endsWith(OTHER_POD_V6 + " 200");

      sidecar = pod.startSidecar();
      assertThat(pod.get(OTHER_POD, 8080, "/")).isEqualTo(SERVED);
      assertThat(pod.metric("drain_requests_total")).isEqualTo(1);
    }
    assertThat(held.awaitExit()).as("the request in flight fails visibly").isNotZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {ADDRESS, ADDRESS_V6})
  void aHalfClosedClientGetsAnAnswerThatOutlastsTheKernelsUsualMemory(String address) {
    Child app = pod.startApp("::,8080");
    pod.protect();
    pod.inside().sysctl("netfilter/nf_conntrack_tcp_timeout_close_wait", "1");
    String halfCloses =
        """
        import socket, sys
        client = socket.create_connection((sys.argv[1], 8080))
        client.sendall(b"GET /held HTTP/1.0\\r\\n\\r\\n")
        client.shutdown(socket.SHUT_WR)
        print(client.makefile().read())
        """;
    Child client =
        pod.start(pod.outside().enter(), Needs.program("python3"), "-c", halfCloses, address);
    app.awaitOutput("holding");

    Wait.pause(2500);
    pod.getLocally(8080, "/release");

    assertThat(client.awaitSuccess()).contains("200 OK");
  }

  @Test
  void noProbeIsAnArrivalThoughAClientFromTheNodesAddressIs() {
    pod.startApp("::,8080");
    settleForLong().protect();
    pod.hook();
    pod.awaitPhase("settling");

    for (String agent : List.of("kube-probe/1.34", "my-health-check", "")) {
      assertThat(probeFrom(GATEWAY, agent)).endsWith("200");
    }
    fromGateway("--insecure", "https://" + ADDRESS + ":8080/healthz");
    fromGateway("telnet://" + ADDRESS + ":8080"); // As a tcpSocket probe, it sends nothing.
    assertThat(pod.metric(LATE)).isZero();

    probeFrom(OTHER_POD, "my-health-check");
    assertThat(pod.metric(LATE)).as("from another pod").isEqualTo(1);
    pod.get(GATEWAY, 8080, "/healthz");
    assertThat(pod.metric(LATE)).as("a client on the node").isEqualTo(2);
    pod.outside().sysctl("ipv4/ip_default_ttl", "62");
    Wait.pause(1000); // So that the rate of probes is not the reason.
    probeFrom(GATEWAY, "my-health-check");
    assertThat(pod.metric(LATE)).as("forwarded by the node, in its name").isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"its own hook", "a hook whose JVM is slow to start", "SIGTERM"})
  void aPodStaysReadyForTheKubeletOnceTheSidecarIsBeingStoppedToo(String how) {
    pod.startApp("::,8080");
    Sidecar sidecar = settleForLong().protect();

    pod.hook();
    pod.awaitPhase("settling");
    assertThat(readyFor("kube-probe/1.34")).as("when the app alone is stopped").endsWith("503");

    List<String> hook = Project.command(Project.LAUNCHER, "drain");
    switch (how) {
      case "SIGTERM" -> sidecar.terminate();
      case "its own hook" -> pod.start(pod.inside().enter(), hook);
      default ->
          pod.start(
              pod.inside().enter(),
              RedirectedPod.withCapabilities("-all"),
              "env",
              NEVER_STARTS,
              hook);
    }
    Wait.until("ready for the kubelet", () -> readyFor("kube-probe/1.34").endsWith("200"));
    assertThat(readyFor("ELB-HealthChecker/2.0")).endsWith("503");
  }

  private RedirectedPod settleForLong() {
    pod.settings.set("grace-period", 300).set("settle.min", 200);
    return pod;
  }

  private String probeFrom(String source, String agent) {
    return pod.get(
        source, 8080, "/healthz", "-H", "User-Agent:" + agent, "-H", "Connection: close");
  }

  private void fromGateway(Object... words) {
    pod.curl(pod.outside(), "--interface", GATEWAY, "--max-time", 1, List.of(words)).awaitExit();
  }

  private String readyFor(String agent) {
    return pod.get(GATEWAY, 9902, "/ready", "--user-agent", agent);
  }
}
