package io.drainproxy.tools.drill;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Clients that never retry, behind a balancer that learns of the deletion late. Until then every
 * new connection comes to this pod. After that a client stays only while it has a connection open,
 * as with a Service; its next one would go to another pod, so it leaves the drill.
 */
final class Traffic {
  /** How long the clients run before the pod is deleted. */
  static final Duration WARM_UP = Duration.ofSeconds(2);

  private static final Duration LAST_READS = Duration.ofSeconds(10);

  /** A refusal comes at once; at their usual gap, slow clients would inflate the bare losses. */
  private static final Duration SLOW_GAP_AFTER_LOSS = Duration.ofSeconds(1);

  private final Plan plan;
  private final InetSocketAddress pod;
  private final Stopwatch clock;
  private final Tally tally;
  private final List<Thread> clients = new ArrayList<>();

  Traffic(Plan plan, InetSocketAddress pod, Stopwatch clock, Tally tally) {
    this.plan = plan;
    this.pod = pod;
    this.clock = clock;
    this.tally = tally;
  }

  void start() {
    for (ClientKind kind : plan.paths().keySet()) {
      int count = kind == ClientKind.JOB ? 1 : plan.clients();
      // Slow requests start one by one, so that the deletion finds them at different ages.
      Duration spacing = (kind == ClientKind.SLOW ? WARM_UP : kind.gap).dividedBy(count);
      for (int i = 0; i < count; i++) {
        Duration delay = spacing.multipliedBy(i);
        clients.add(Thread.startVirtualThread(() -> runClient(kind, delay)));
      }
    }
  }

  /** Waits for the clients to leave. Call it once the pod is gone: what is unanswered is lost. */
  void finish() throws InterruptedException {
    Duration last = clock.until(plan.lag()).plus(LAST_READS);
    Stopwatch patience = Stopwatch.zeroIn(last);
    for (Thread client : clients) {
      if (!client.join(patience.until(Duration.ZERO))) {
        client.interrupt();
        client.join();
      }
    }
  }

  private void runClient(ClientKind kind, Duration delay) {
    try {
      Thread.sleep(delay);
      while (clock.until(plan.lag()).isPositive()) {
        boolean reached = visit(kind);
        Thread.sleep(reached || kind != ClientKind.SLOW ? kind.gap : SLOW_GAP_AFTER_LOSS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Uses a new connection as this kind of client would, and tells whether it held. */
  private boolean visit(ClientKind kind) {
    tally.countSent(kind);
    try (Connection connection = new Connection(pod)) {
      // A close that the client can see before it sends costs nothing: any pool would notice it.
      while (request(kind, connection) && connection.staysOpenFor(kind.gap)) {
        tally.countSent(kind);
      }
      return true;
    } catch (IOException e) {
      lose(kind, e instanceof ConnectException ? "refused" : "cut off");
      return false;
    }
  }

  /** Makes one request, and tells whether the connection is to be used again. */
  private boolean request(ClientKind kind, Connection connection) throws IOException {
    Connection.Response response =
        connection.exchange(kind.method, plan.path(kind), plan.headers(), Duration.ZERO);
    if (kind.accepts(response.status())) {
      tally.countAnswered(kind);
    } else {
      lose(kind, "answered " + response.status());
    }
    return kind == ClientKind.KEEP_ALIVE && response.keepAlive();
  }

  private void lose(ClientKind kind, String cause) {
    tally.countLost(new Tally.Loss(kind, cause, clock.now()));
  }
}
