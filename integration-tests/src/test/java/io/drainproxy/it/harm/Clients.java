package io.drainproxy.it.harm;

import static io.drainproxy.it.support.Pod.OTHER_POD;

import io.drainproxy.it.pod.LocalPod;
import io.drainproxy.it.pod.Network;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * The clients of one pod, and the routing that leads them there. Each calls until it is led
 * elsewhere, and never retries. A pod that is dead is dropped once a client has lost three calls,
 * so that the count does not depend on the moment at which it died.
 */
final class Clients {
  static final int COUNT = 3;
  static final int THINKING_MILLIS = 50;

  private static final int MOST_LOST = 3;
  private static final Duration LAG = Duration.ofSeconds(2);
  private static final Duration PATIENCE_WITH_A_HANG = Duration.ofMillis(400);

  private final Cell cell;
  private final LocalPod pod;
  private final Semaphore answered = new Semaphore(0);
  private final List<CompletableFuture<Integer>> losses;
  private volatile boolean deleted;
  private volatile boolean routed = true;
  private boolean unhealthy;

  Clients(Cell cell, LocalPod pod) {
    this.cell = cell;
    this.pod = pod;
    this.losses =
        Stream.generate(() -> Wait.inBackground(this::callUntilLedAway)).limit(COUNT).toList();
    Wait.until("calls are answered", () -> answered.availablePermits() >= 3 * COUNT);
  }

  /** Deletes the pod, and returns how many calls that lost. */
  int lostToDeletion() {
    deleted = true;
    if (cell.manner() == Cell.Manner.HANGS) {
      pod.app().process().signal("STOP");
    }
    CompletableFuture<?> gone = pod.delete();
    while (!gone.isDone() && !hasLeftRouting()) {
      Wait.pause(200);
    }
    Wait.pause(LAG.toMillis());
    routed = !hasLeftRouting();
    Wait.result(gone);
    return losses.stream().mapToInt(Wait::result).sum();
  }

  private boolean hasLeftRouting() {
    return switch (cell.routing()) {
      case ENDPOINTS -> true;
      case REGISTRY -> pod.app().log().contains("deregistered");
      case HEALTH_CHECK -> {
        unhealthy |=
            Network.answerTo(() -> dial(8081), Message.get("/", "User-Agent: Envoy/HC"))
                .endsWith("503");
        yield unhealthy;
      }
    };
  }

  private int callUntilLedAway() {
    int lost = 0;
    while (routed && lost < MOST_LOST) {
      try (Wire wire = dial(8080)) {
        Protocol.Caller caller = cell.protocol().open(wire);
        boolean again;
        do {
          again = caller.call();
          answered.release();
          Wait.pause(cell.protocol() == Protocol.WEBSOCKET ? 0 : THINKING_MILLIS);
          // A registry's clients drop what they have open; a balancer leaves that alone.
        } while (again && cell.kept() && (routed || cell.routing() != Cell.Routing.REGISTRY));
      } catch (IOException | UncheckedIOException e) {
        lost++;
      }
    }
    return lost;
  }

  /** A client gives up soon once the app hangs. */
  private Wire dial(int port) {
    Wire wire = pod.network.dial(OTHER_POD, port);
    if (cell.manner() == Cell.Manner.HANGS) {
      Wait.inBackground(
          () -> {
            Wait.until("the pod is deleted", () -> deleted);
            Wait.pause(PATIENCE_WITH_A_HANG.toMillis());
            wire.close();
            return null;
          });
    }
    return wire;
  }
}
