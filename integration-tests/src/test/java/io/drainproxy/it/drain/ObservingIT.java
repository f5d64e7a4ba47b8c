package io.drainproxy.it.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.drainproxy.it.support.WithApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of a drain: status, metrics, the report and the termination message. */
class ObservingIT extends WithApp {
  @Test
  void statusNamesWhatHoldsTheDrainWithoutItsQuery() {
    start();
    assertThat(sidecar.status().fields()).doesNotContainKeys("trigger", "time_left_seconds");
    String path = "/held/\"quoted\"\\x";
    Wait.inBackground(() -> sidecar.get(path + "?token=s3cret"));
    sidecar.awaitInFlight("request", 1);
    sidecar.hook();
    sidecar.awaitPhase("draining");

    Json status = sidecar.status();
    assertThat(status.text("trigger")).isEqualTo("hook");
    assertThat(status.number("elapsed_seconds") + status.number("time_left_seconds"))
        .isBetween(24.8, 25.2);
    assertThat(status.objects("holding").getFirst().fields())
        .containsEntry("method", "GET")
        .containsEntry("path", path)
        .containsEntry("port", sidecar.port())
        .containsEntry("client", Wire.LOOPBACK);
    assertThat(status + sidecar.log()).doesNotContain("s3cret");
  }

  @Test
  void metricsFollowEachPortAndTheDrain() {
    int tcpPort = Ports.free();
    start(setup -> setup.alsoForward(tcpPort, app.port() + "/tcp").set("grace-period", "120s"));
    String http = "port=" + sidecar.port();
    assertThat(sidecar.metric("drain_drains_total")).isZero();
    sidecar.get("/client-text");
    holdRequest();
    CompletableFuture<Message> hook;
    try (Wire tcp = Wire.to(tcpPort)) {
      tcp.exchange(Message.get("/"));
      sidecar.awaitMetric(1, "drain_in_flight", http, "kind=request");
      sidecar.awaitMetric(1, "drain_in_flight", "port=" + tcpPort, "kind=opaque");
      sidecar.awaitMetric(1, "drain_connections", http);
      hook = sidecar.hook();
      sidecar.awaitMetric(1, "drain_phase", "phase=draining");
      assertThat(sidecar.metric("drain_phase")).isEqualTo(1);
      assertThat(Ports.accepts(tcpPort)).isFalse();
      app.release();
      assertStaysHeld(hook);
    }
    assertThat(Sidecar.answerOf(hook)).isEqualTo(CLEAN);

    sidecar.awaitMetric(2, "drain_requests_total", http);
    sidecar.awaitMetric(2, "drain_request_duration_seconds_count");
    assertThat(sidecar.metric("drain_request_duration_seconds_sum")).isGreaterThan(0.9);
    assertThat(sidecar.metric("drain_phase_duration_seconds", "phase=settling")).isGreaterThan(0.9);
    assertThat(Wire.get(sidecar.metricsPort(), "/metrics").body()).doesNotContain("client-text");
  }

  @Test
  void requestsThatOutlastTheDeadlineAreWarnedOfBeforeAnyDrain() {
    start(setup -> setup.withoutSettling().set("grace-period", "3s").set("stop.reserve", "2s"));
    assertThat(sidecar.metric("drain_deadline_seconds")).isEqualTo(1);
    assertThat(sidecar.metric("drain_overlong_requests_total")).isZero();

    sidecar.get("/sleep/1200");
    sidecar.get("/sleep/1200");

    sidecar.awaitMetric(2, "drain_overlong_requests_total");
    sidecar.process().awaitOutput("terminationGracePeriodSeconds");
    assertThat(sidecar.log()).containsOnlyOnce("longer than a drain waits");
    assertThat(sidecar.phase()).isEqualTo("serving");
  }

  @Test
  void theReportIsLoggedAndIsTheTerminationMessage(@TempDir Path directory) throws IOException {
    Path file = Files.createFile(directory.resolve("termination-log"));
    start(setup -> setup.set("termination-log", file));
    sidecar.drain();
    app.close();

    Wait.until("the termination message is written", () -> Files.size(file) > 0);
    Json report = sidecar.report();
    assertThat(report.fields())
        .containsEntry("event", "drain")
        .containsEntry("outcome", "clean")
        .containsEntry("app", "gone")
        .containsEntry("cut", Map.of());
    assertThat(report.map("phase_seconds")).containsOnlyKeys("settling", "draining", "stopping");
    assertThat(sidecar.status().get("last_drain")).isEqualTo(report.fields());
    assertThat(sidecar.process().isAlive()).as("alive until its own SIGTERM").isTrue();
    sidecar.terminate();
    assertThat(sidecar.process().awaitExit()).isZero();
    assertThat(Json.parse(Files.readString(file))).isEqualTo(report);
  }

  @Test
  void theSidecarStaysForAScrapeThatIsDueButTheAppDoesNot() {
    start(setup -> setup.withoutSettling().set("grace-period", "120s"));
    scrape();
    Wait.pause(5000);
    scrape();
    assertThat(sidecar.drain()).isEqualTo(CLEAN);
    app.close();
    sidecar.terminate();
    sidecar.report();
    Wait.pause(1000);

    assertThat(scrape()).containsPattern("drain_drains_total\\{outcome=\"clean\"} 1");
    assertThat(sidecar.process().awaitExit()).isZero();
  }

  @Test
  void aScraperThatNeverReturnsDoesNotKeepTheSidecar() {
    start(setup -> setup.withoutSettling().set("grace-period", "300s"));
    scrape();
    Wait.pause(2000);
    scrape();
    app.close();
    sidecar.terminate();

    assertThat(sidecar.process().awaitExit()).isZero();
  }

  private String scrape() {
    return Wire.get(sidecar.metricsPort(), "/metrics", "User-Agent: Prometheus/3").body();
  }
}
