package io.drainproxy.tools.drill.traffic;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Clients that never retry. Each makes one request at a time, on a thread of its own. */
public final class Traffic {
  /** How long the clients run before a pod is deleted. */
  public static final Duration WARM_UP = Duration.ofSeconds(2);

  /** A refusal comes at once; at their usual gap, slow clients would inflate the losses. */
  private static final Duration SLOW_GAP_AFTER_LOSS = Duration.ofSeconds(1);

  private final Clients clients;
  private final Limits limits;
  private final Route route;
  private final Stopwatch clock;
  private final Tally tally;
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean finishing;

  /**
   * The way to the app.
   *
   * @param address where the next connection goes
   * @param open whether there is to be a next connection
   */
  public record Route(Supplier<InetSocketAddress> address, BooleanSupplier open) {}

  /**
   * Bounds on the traffic.
   *
   * @param rate the most requests a second, of all clients together
   * @param silence how long a client waits for the next byte of an answer; zero for no limit
   */
  public record Limits(int rate, Duration silence) {
    public static final Limits NONE = new Limits(Integer.MAX_VALUE, Duration.ZERO);
  }

  public Traffic(Clients clients, Limits limits, Route route, Stopwatch clock, Tally tally) {
    this.clients = clients;
    this.limits = limits;
    this.route = route;
    this.clock = clock;
    this.tally = tally;
  }

  public void start() {
    for (ClientKind kind : clients.paths().keySet()) {
      int count = clients.count(kind);
      // Slow requests start one by one, so that the deletion finds them at different ages.
      Duration round = kind == ClientKind.SLOW ? longer(WARM_UP, gap(kind)) : gap(kind);
      for (int i = 0; i < count; i++) {
        Duration delay = round.dividedBy(count).multipliedBy(i);
        threads.add(Thread.startVirtualThread(() -> runClient(kind, delay)));
      }
    }
  }

  /** Waits for the clients to leave, once the route closes. What is unanswered by then is lost. */
  public void finish(Duration longest) throws InterruptedException {
    finishing = true;
    Stopwatch patience = Stopwatch.zeroIn(longest);
    for (Thread client : threads) {
      if (!client.join(patience.until(Duration.ZERO))) {
        client.interrupt();
        client.join();
      }
    }
  }

  private void runClient(ClientKind kind, Duration delay) {
    try {
      Thread.sleep(delay);
      while (route.open().getAsBoolean()) {
        boolean usual = visit(kind) || kind != ClientKind.SLOW;
        Thread.sleep(usual ? gap(kind) : longer(gap(kind), SLOW_GAP_AFTER_LOSS));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Uses a new connection as this kind of client would, and tells whether it held. */
  private boolean visit(ClientKind kind) {
    double sent = clock.now();
    tally.countSent(kind);
    try (Connection connection = clients.connect(route.address().get())) {
      // A close that the client can see before it sends costs nothing: any pool would notice it.
      while (request(kind, connection) && connection.staysOpenFor(gap(kind)) && !finishing) {
        sent = clock.now();
        tally.countSent(kind);
        tally.countReuse();
      }
      return true;
    } catch (IOException e) {
      // A timeout comes long after whatever caused it, so it is dated by its request.
      double when = e instanceof SocketTimeoutException ? sent : clock.now();
      tally.countLost(new Tally.Loss(kind, causeOf(e), when));
      return false;
    }
  }

  /** Makes one request, and tells whether the connection is to be used again. */
  private boolean request(ClientKind kind, Connection connection) throws IOException {
    Connection.Response response = clients.ask(connection, kind, limits.silence());
    if (kind.accepts(response.status())) {
      tally.countAnswered(kind);
    } else {
      tally.countLost(new Tally.Loss(kind, Tally.Loss.ANSWERED + response.said(), clock.now()));
    }
    return kind == ClientKind.KEEP_ALIVE && response.keepAlive();
  }

  /** Every client pauses after each request, so the pauses alone bound the rate. */
  private Duration gap(ClientKind kind) {
    return longer(kind.gap, Duration.ofSeconds(clients.total()).dividedBy(limits.rate()));
  }

  private static String causeOf(IOException failure) {
    return switch (failure) {
      case ConnectException _, NoRouteToHostException _ -> "refused";
      case SocketTimeoutException _ -> "timed out";
      case UnknownHostException _ -> "not found in DNS";
      default -> "cut off";
    };
  }

  private static Duration longer(Duration one, Duration other) {
    return one.compareTo(other) > 0 ? one : other;
  }
}
