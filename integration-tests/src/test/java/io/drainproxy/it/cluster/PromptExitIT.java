package io.drainproxy.it.cluster;

import static io.drainproxy.it.cluster.Manifest.APP;
import static io.drainproxy.it.cluster.Manifest.SIDECAR;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** With nothing to wait for, the sidecar does not keep a pod. Alone, because it reads clocks. */
@OnCluster
@Isolated
class PromptExitIT {
  @AutoClose private final Namespace namespace = new Namespace();

  @Test
  void anIdlePodIsGoneSoonAfterSettling() {
    namespace.apply(Manifest.example("native-sidecar").replicas(1));

    Pod pod = namespace.delete(namespace.awaitReady(1).getFirst());

    System.out.println(
        "An idle pod was gone after " + pod.timeToGo().toMillis() + " ms: " + pod.report());
    assertThat(pod.report().number("seconds")).isBetween(5.0, 7.0);
  }

  @Test
  void aJobCompletesWhenItsAppExits() {
    namespace.apply(Manifest.example("native-sidecar").app(List.of("sleep", "3")).asJob());
    namespace.await("the Job has a pod", () -> !namespace.pods().isEmpty());

    Pod pod =
        namespace.await(
            namespace.pods().getFirst(), "has succeeded", now -> now.phase().equals("Succeeded"));

    Duration extra = Duration.between(pod.finishedAt(APP), pod.finishedAt(SIDECAR));
    System.out.println(
        "A Job's sidecar ended " + extra.toSeconds() + " s after its app: " + pod.report());
    assertThat(pod.container(SIDECAR).number("state.terminated.exitCode")).isZero();
    assertThat(pod.report().number("seconds")).isLessThan(2);
  }
}
