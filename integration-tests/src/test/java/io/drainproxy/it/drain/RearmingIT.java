package io.drainproxy.it.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.HttpApp;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.drainproxy.it.support.WithApp;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Without a SIGTERM of its own, a drain can be undone. */
class RearmingIT extends WithApp {
  @Test
  void anAppThatRestartsIsServedAgainAndALaterDrainWorks() {
    start(setup -> setup.set("grace-period", "300s"));
    assertThat(sidecar.drain()).isEqualTo(CLEAN);
    app.close();
    sidecar.awaitPhase("stopped");

    try (HttpApp _ = new HttpApp(Wire.LOOPBACK, app.port())) {
      assertServesAsBefore();
      assertThat(sidecar.drain()).isEqualTo(CLEAN);
    }
    sidecar.awaitMetric(2, "drain_drains_total", "outcome=clean");
  }

  @Test
  void anAppThatOutlivesTheGracePeriodIsServedAgain() {
    start(setup -> setup.set("grace-period", "3s"));
    assertThat(sidecar.drain()).isEqualTo(CLEAN);
    assertServesAsBefore();
    assertThat(sidecar.report().text("app")).isEqualTo("running");
  }

  @Test
  void aHookJustBeforeTheProxyWouldResumeKeepsItOutForAGracePeriodOfItsOwn() {
    start(setup -> setup.set("grace-period", "4s"));
    assertThat(sidecar.drain()).isEqualTo(CLEAN);
    sidecar.awaitLoggedPhase("stopped");
    Wait.pause(2000);

    long secondHook = System.nanoTime();
    assertThat(sidecar.drain()).isEqualTo(CLEAN);

    assertServesAsBefore();
    assertThat(Duration.ofNanos(System.nanoTime() - secondHook))
        .isGreaterThan(Duration.ofSeconds(4));
  }

  @Test
  void resumeCallsOffADrainAndKeepsWhatIsInFlight() {
    start();
    assertThat(sidecar.resume().status()).as("with no drain to undo").isEqualTo(200);
    CompletableFuture<Message> request = holdRequest();
    CompletableFuture<Message> hook = sidecar.hook();
    sidecar.awaitPhase("draining");

    assertThat(sidecar.resume().status()).isEqualTo(200);
    assertThat(Wait.result(hook).status()).isEqualTo(409);
    assertServesAsBefore();
    app.release();
    assertThat(Wait.result(request).status()).isEqualTo(200);
    assertThat(sidecar.report().text("outcome")).isEqualTo("resumed");
    assertThat(sidecar.drain()).isEqualTo(CLEAN);
  }

  @Test
  void aPortThatWasTakenDuringTheDrainIsListenedOnOnceItIsFree() {
    start();
    holdRequest();
    sidecar.hook();
    sidecar.awaitPhase("draining");
    try (HttpApp _ = new HttpApp(Wire.LOOPBACK, sidecar.port())) {
      sidecar.resume();
      sidecar.process().awaitOutput("cannot listen");
      assertThat(sidecar.probe("/ready")).isEqualTo(503);
    }
    assertServesAsBefore();
  }

  @Test
  void sigtermCannotBeUndone() {
    start();
    holdRequest();
    sidecar.terminate();
    sidecar.awaitPhase("draining");

    assertThat(sidecar.resume().status()).isEqualTo(409);
    assertThat(sidecar.phase()).isEqualTo("draining");
  }

  private void assertServesAsBefore() {
    Message response = sidecar.awaitReady().get("/");
    assertThat(response.status()).isEqualTo(200);
    assertThat(response.saysClose()).isFalse();
    assertThat(sidecar.phase()).isEqualTo("serving");
  }
}
