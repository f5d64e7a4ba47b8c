package io.drainproxy.it.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Balancer;
import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.Wait;
import java.util.HashSet;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

/** Drains at random moments; the app is killed as each hook is answered, and then restarted. */
class ManyDrainsIT {
  private static final int DRAINS = Size.of(6, 1000);
  private static final int SETTLE_MILLIS = Size.of(1000, 400);

  private final Queue<String> ran = new ConcurrentLinkedQueue<>();
  private final int httpPort = Ports.free();
  private final int grpcPort = Ports.free();
  private final int grpcListen = Ports.free();

  @Test
  void noCallIsLostOrRunTwice() {
    Random random = new Random(1);
    SidecarSetup setup = Sidecar.inFrontOf(httpPort).alsoForward(grpcListen, grpcPort);
    setup.set("settle.min", SETTLE_MILLIS + "ms").set("settle.max", SETTLE_MILLIS + "ms");
    try (Apps other = new Apps(Ports.free(), Ports.free(), ran::add);
        Sidecar sidecar = setup.start();
        Balancer http = new Balancer(other.http.port());
        Balancer grpc = new Balancer(other.grpc.port());
        Load load = new Load()) {
      Footprint footprint = new Footprint(sidecar);
      MixedLoad.start(load, http.port(), grpc.port());
      for (int drain = 0; drain < DRAINS; drain++) {
        try (Apps _ = new Apps(httpPort, grpcPort, ran::add)) {
          sidecar.awaitReady();
          http.moveTo(sidecar.port());
          grpc.moveTo(grpcListen);
          Wait.pause(100 + random.nextInt(400));
          CompletableFuture<Message> hook = sidecar.hook();
          Wait.pause(random.nextInt(100));
          http.moveTo(other.http.port());
          grpc.moveTo(other.grpc.port());
          assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
        }
        sidecar.awaitPhase("stopped");
      }
      load.assertNoneLost();

      assertThat(ran).hasSize((int) load.succeeded());
      assertThat(new HashSet<>(ran)).hasSameSizeAs(ran);
      sidecar.awaitMetric(DRAINS, "drain_drains_total", "outcome=clean");
      footprint.assertRecovered(
          "%d drains, %d calls, %.0f through the sidecar"
              .formatted(DRAINS, ran.size(), sidecar.metric("drain_requests_total")));
    }
  }
}
