package io.drainproxy.it.frameworks;

import static io.drainproxy.it.support.Wait.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/**
 * Each scenario runs bare and behind the proxy, with {@code server.shutdown=immediate}. A start is
 * costly, so scenarios share one; in each, a different kind of work is the last to end.
 */
class SpringBootIT {
  private static final String PRE_DESTROY = "ledger: closed";

  private final SpringPod pod = new SpringPod();

  @AfterEach
  void close() {
    pod.close();
  }

  @Test
  void belowAShellTheDrillLosesWorkAndPreDestroyOnlyBare() {
    Needs.linux();
    int port = Ports.free();
    Drill.Result result =
        new Drill()
            .set("work.preset", "spring")
            .set("stop.signal", "TERM")
            .run(
                List.of("--port", port, "--path", "/slow?seconds=5", "--start-timeout", "2m"),
                List.of("--job", "/jobs?seconds=7", "--job-done", "job finished"),
                "--",
                Drill.DEAF_SHELL,
                SpringPod.command(port));

    result.assertOnlyTheBareRunLostRequests();
    result.assertOnlyTheBareRunLostJobs();
    result.assertOnlyTheProtectedRunPrinted(PRE_DESTROY);
  }

  @Test
  void virtualThreadsBesideAnIdlePoolAreKnownToBeUnseen() {
    pod.start(List.of("spring.threads.virtual.enabled=true", "app.crowding=true"))
        .protect(Map.of("work.preset", "spring"));

    pod.sidecar().process().awaitOutput("@Async jobs may be unseen");
  }

  @Nested
  class ASlowRequestAndQueuedJobsWithAManagementPort {
    private final int managementPort = Ports.free();
    private final List<String> properties =
        List.of(
            "spring.task.execution.pool.core-size=1",
            "app.scheduling=true",
            "management.server.address=127.0.0.1",
            "management.server.port=" + managementPort);

    @Test
    void areLostBare() {
      pod.start(properties);
      CompletableFuture<Message> slow = work();

      pod.delete();

      assertThat(slow).failsWithin(PATIENCE);
      assertThat(pod.ledger().unfinished("job")).isPositive();
    }

    @Test
    void areFinishedBehindTheProxyBeforePreDestroy() {
      pod.start(properties).protect(Map.of("work.preset", "spring", "work.port", managementPort));
      CompletableFuture<Message> slow = work();

      pod.delete();

      assertThat(Wait.result(slow).body()).isEqualTo("done\n");
      assertThat(pod.ledger().unfinished("job")).isZero();
      assertThat(pod.app().stdout()).containsSubsequence("request finished", PRE_DESTROY);
    }

    private CompletableFuture<Message> work() {
      // Bare, Spring waits for the job that is running, and drops those behind it.
      for (int job = 0; job < 13; job++) {
        pod.post("/jobs?seconds=2");
      }
      return pod.begin("request", "/slow?seconds=20");
    }
  }

  @Nested
  class AScheduledTaskAndAConsumer {
    // Spring itself waits for a running task, for 30 s unless told otherwise. This one outlasts it.
    private final List<String> properties =
        List.of("app.scheduling=true", "spring.lifecycle.timeout-per-shutdown-phase=1s");

    @Test
    void areLostBare() {
      pod.start(properties);
      work();

      pod.delete();

      assertThat(pod.ledger().unfinished("report")).isEqualTo(1);
      assertThat(pod.ledger().unfinished("message")).isEqualTo(1);
    }

    @Test
    void areFinishedBehindTheProxyWhichSendsTheSignal() {
      Needs.linux();
      pod.start(properties)
          .protect(
              Map.of(
                  "work.preset", "spring",
                  "work.notify", "/consumer/stop",
                  "work.checks", "consumer=/consumer/busy",
                  "stop.signal", "TERM"));
      work();

      assertThat(pod.sidecar().drain()).isEqualTo("drained: clean");

      assertThat(pod.app().awaitExit()).isEqualTo(143);
      assertThat(pod.app().stdout()).containsSubsequence("report finished", PRE_DESTROY);
      assertThat(pod.ledger().accepted("message")).isEqualTo(1);
      assertThat(pod.ledger().unfinished("message")).isZero();
    }

    private void work() {
      pod.post("/reports?seconds=14");
      pod.awaitAccepted("report");
      pod.post("/consumer/start?seconds=10");
      pod.awaitAccepted("message");
    }
  }

  @Nested
  class JobsOnVirtualThreadsStoppedThroughTheActuator {
    private final List<String> properties =
        List.of(
            "spring.threads.virtual.enabled=true",
            "app.count-virtual-threads=true",
            "app.crowding=true",
            "app.scheduling=true",
            "management.metrics.observations.include-active-long-task-timer=true",
            "management.metrics.distribution.percentiles-histogram.all=true");

    @Test
    void areLostBare() {
      pod.start(properties).post("/jobs?seconds=12");

      pod.post("/actuator/shutdown");

      assertThat(pod.app().awaitSuccess()).contains(PRE_DESTROY);
      assertThat(pod.ledger().unfinished("job")).isEqualTo(1);
    }

    @Test
    void areFinishedBehindTheProxy() {
      pod.start(properties)
          .protect(Map.of("work.preset", "spring", "stop.url", "/actuator/shutdown"));
      pod.post("/reports?seconds=10");
      pod.awaitAccepted("report");
      pod.post("/jobs?seconds=12");

      CompletableFuture<Message> hook = pod.sidecar().hook();

      // The job's thread, and the report in the timer of scheduled tasks.
      pod.sidecar().awaitMetric(2, "drain_pending_work", "check=spring");
      assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
      assertThat(pod.app().awaitSuccess()).containsSubsequence("job finished", PRE_DESTROY);
    }
  }

  @Nested
  class ASlowRequestAndStreamsOnWebFlux {
    private final List<String> properties = List.of("spring.profiles.active=reactive");
    private CompletableFuture<Message> slow;
    private CompletableFuture<Message> stream;
    private CompletableFuture<Message> events;

    @Test
    void areCutBare() {
      pod.start(properties);
      work();

      pod.delete();

      assertThat(List.of(slow, stream, events))
          .allSatisfy(response -> assertThat(response).failsWithin(PATIENCE));
    }

    @Test
    void endWholeBehindTheProxy() {
      pod.start(properties)
          .protect(
              Map.of("streams.endless", "/events", "streams.grace", "2s", "streams.spread", "1s"));
      work();

      pod.delete();

      assertThat(Wait.result(slow).body()).isEqualTo("done\n");
      assertThat(Wait.result(stream).body()).hasLineCount(120).endsWith("119\n");
      assertThat(Wait.result(events).body()).startsWith("data: 0\n\n").endsWith("\n\n");
      assertThat(pod.app().stdout())
          .containsSubsequence("Netty started", "stream finished", PRE_DESTROY);
    }

    private void work() {
      events = pod.begin("subscription", "/events");
      slow = pod.begin("request", "/slow?seconds=12");
      stream = pod.begin("stream", "/stream?items=120");
    }
  }
}
