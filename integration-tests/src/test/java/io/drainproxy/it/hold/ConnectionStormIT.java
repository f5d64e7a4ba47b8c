package io.drainproxy.it.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Pod;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A new connection for each request, from outside the pod, where the kernel does not reuse ports in
 * TIME_WAIT as it does on loopback. The short run has fewer ports as well as fewer connections.
 */
@Execution(ExecutionMode.SAME_THREAD)
@Tag("extras")
class ConnectionStormIT {
  private static final int PER_SECOND = Size.of(1000, 5000);
  private static final int TOTAL = PER_SECOND * Size.of(4, 60);
  private static final int PORTS = Size.of(3000, 28_232);

  /** Garbage that is left to gather passes this within the full run. */
  private static final int MOST_RESIDENT_MIB = 100;

  @ParameterizedTest(name = "Connection: {0}")
  @ValueSource(strings = {"keep-alive", "close"})
  void portsDoNotRunOutWhicheverSideCloses(String connection, @TempDir Path directory) {
    String h2load = Needs.program("h2load");
    List<String> nginx =
        Project.command(
            Needs.program("nginx"),
            "-e",
            "stderr",
            "-p",
            directory,
            "-c",
            Project.resource("apps/nginx.conf"));
    try (Pod pod = new Pod();
        Child _ = Child.start(pod.inside().enter(), nginx).awaitOutput("nginx/");
        Sidecar sidecar = pod.start(Sidecar.inFrontOf(8080).withShippedFlags());
        Load probes = new Load()) {
      pod.inside().sysctl("ipv4/ip_local_port_range", "32768 " + (32_767 + PORTS));
      // The one client address stands in for many, so it alone may reuse its ports.
      pod.outside().sysctl("ipv4/tcp_tw_reuse", "1");
      pod.outside().sysctl("ipv4/ip_local_port_range", "1024 65535");
      Footprint footprint = new Footprint(sidecar);
      probes.add(
          1,
          () -> 1000,
          () ->
              _ ->
                  assertThat(pod.getFrom(Pod.GATEWAY, sidecar.metricsPort(), "/ready"))
                      .endsWith("200"));

      try (Child storm =
          Child.start(
              pod.outside().enter(),
              List.of(h2load, "--h1", "-n", TOTAL, "-c", TOTAL, "-H", "Connection: " + connection),
              List.of("--rate", PER_SECOND / 10, "--rate-period", "100ms"),
              "http://" + Pod.ADDRESS + ":" + sidecar.port())) {
        storm.awaitExit(Wait.PATIENCE.multipliedBy(3));
        assertThat(storm.stdout()).contains("status codes: " + TOTAL + " 2xx");
        probes.assertNoneLost();
        assertThat(footprint.residentMib()).as("resident MiB").isLessThan(MOST_RESIDENT_MIB);
        footprint.assertRecovered(
            connection + ", " + storm.stdout().replaceAll("(?s).*(finished in.*?req/s).*", "$1"));
      }
    }
  }
}
