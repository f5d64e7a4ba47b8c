package io.drainproxy.it.hold;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.SocketApp;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.drainproxy.it.support.WithApp;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * A sidecar with two ports: one for an app that the test abuses, and one for a healthy app. Probes
 * must answer throughout, the hook at the height of the abuse, and everything must be given back.
 */
@Execution(ExecutionMode.SAME_THREAD)
abstract class UnderAbuse extends WithApp {
  protected static final int ABUSE_MILLIS = Size.of(1500, 20_000);

  protected final int abusedPort = Ports.free();
  protected final int abusedAppPort = Ports.free();
  protected Footprint footprint;
  @AutoClose protected SocketApp abusedApp;
  private final Queue<Wire> wires = new ConcurrentLinkedQueue<>();
  private final CountDownLatch over = new CountDownLatch(1);

  protected void startAbused(SocketApp.Script script) {
    startAbused(script, setup -> setup);
  }

  protected void startAbused(SocketApp.Script script, UnaryOperator<SidecarSetup> settings) {
    abusedApp = new SocketApp(Wire.LOOPBACK, abusedAppPort, script);
    start(
        setup ->
            settings.apply(
                setup
                    .alsoForward(abusedPort, abusedAppPort)
                    .set("grace-period", "600s")
                    .set("settle.min", "300s")));
    sidecar.get("/");
    sidecar.metric("drain_connections");
    footprint = new Footprint(sidecar);
    load.add(1, () -> 100, () -> _ -> assertThat(sidecar.probe("/live")).isEqualTo(200));
  }

  /** Adds a well-behaved client, which must lose nothing. */
  protected void addBystander() {
    load.add(1, () -> 50, () -> Load.keepAlive(sidecar::connect, "/")).awaitMore(3);
  }

  /** Opens connections to the abused port, each of which runs a script until it fails or ends. */
  protected List<CompletableFuture<Wire>> abuse(int connections, Consumer<Wire> script) {
    List<CompletableFuture<Wire>> running = new ArrayList<>();
    for (int i = 0; i < connections; i++) {
      Wire wire = closedLater(Wire.to(abusedPort));
      running.add(
          Wait.inBackground(
              () -> {
                script.accept(wire);
                return wire;
              }));
    }
    return running;
  }

  protected Wire closedLater(Wire wire) {
    wires.add(wire);
    return wire;
  }

  /** For an app that neither reads nor writes until the test is over. */
  protected void stall() throws InterruptedException {
    over.await();
  }

  protected static void repeat(Wire wire, String text) {
    byte[] bytes = text.repeat(Math.ceilDiv(16 << 10, text.length())).getBytes(ISO_8859_1);
    while (true) {
      wire.send(bytes);
    }
  }

  @AfterEach
  void theHookAnswersAndEverythingIsGivenBack(TestInfo test) {
    if (footprint == null) {
      return;
    }
    try {
      footprint.noteSocketQueues();
      CompletableFuture<Message> hook = sidecar.hook();
      sidecar.awaitPhase("settling");
      sidecar.resume();
      assertThat(Sidecar.answerOf(hook)).isEqualTo("resumed");
      load.assertNoneLost();
    } finally {
      over.countDown();
      wires.forEach(Wire::close);
    }
    sidecar.awaitMetric(0, "drain_connections");
    sidecar.awaitNothingInFlight();
    footprint.assertRecovered(test.getTestMethod().orElseThrow().getName());
    assertThat(sidecar.get("/").status()).isEqualTo(200);
  }
}
