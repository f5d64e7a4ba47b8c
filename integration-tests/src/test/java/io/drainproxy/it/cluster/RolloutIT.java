package io.drainproxy.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.cluster.ClusterLoad.Kind;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rolling updates of an app that dies on SIGTERM, under clients that never retry. */
@OnCluster
class RolloutIT {
  @AutoClose private final Namespace namespace = new Namespace();

  @ParameterizedTest
  @ValueSource(strings = {"native-sidecar", "ordinary-sidecar"})
  void theExampleLosesNoRequest(String example) {
    rollOutLosingNothing(Manifest.example(example), Kind.HTTP);
  }

  @Test
  void theDirectSignalExampleLosesNoRequestAndReachesAnAppBelowAShell() {
    String script = Images.resource("app.py");
    Manifest manifest =
        Manifest.example("direct-signal")
            .app(List.of("sh", "-c", "python3 -c \"$0\"; exit $?", script));

    for (Pod pod : rollOutLosingNothing(manifest, Kind.HTTP)) {
      assertThat(pod.report().text("app")).as("%s", pod).isEqualTo("gone");
    }
  }

  @Test
  void longLivedGrpcChannelsLoseNoCall() {
    rollOutLosingNothing(
        Manifest.example("native-sidecar").app(Images.python("grpc_app.py")), Kind.GRPC);
  }

  @Test
  void aPreStopSleepAloneLosesRequests() {
    namespace.apply(Manifest.example("native-sidecar").withoutSidecar().preStopSleep(10));
    namespace.awaitReady(2);

    try (ClusterLoad load = new ClusterLoad(namespace, Kind.HTTP)) {
      namespace.rollOut();

      ClusterLoad.Count count = load.stop();
      System.out.printf(
          "A preStop sleep of 10 s lost %d of %d requests%n", count.lost().size(), count.sent());
      assertThat(count.lost()).isNotEmpty().hasSizeLessThan(count.sent() / 10);
    }
  }

  private List<Pod> rollOutLosingNothing(Manifest manifest, Kind kind) {
    namespace.apply(manifest);
    namespace.awaitReady(2);

    try (ClusterLoad load = new ClusterLoad(namespace, kind)) {
      List<Pod> old = namespace.rollOut();

      load.assertNoneLost();
      for (Pod pod : old) {
        assertThat(pod.report().text("outcome")).as("%s", pod).isEqualTo("clean");
        assertThat(pod.container(Manifest.SIDECAR).number("state.terminated.exitCode")).isZero();
      }
      assertThat(old)
          .anyMatch(pod -> pod.report().number("late_requests") > 0, "was called while it drained");
      return old;
    }
  }
}
