package io.drainproxy.drain;

import io.drainproxy.config.Budget;
import io.drainproxy.exchange.CloseReason;
import io.drainproxy.exchange.Exchange;
import io.drainproxy.exchange.Result;
import io.drainproxy.protocol.Urgency;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** What one drain does to each connection: tells it to leave, ends it, or at last cuts it. */
final class ConnectionPolicy {
  /** A client that was not told to leave may send again the moment it has its response. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  /** An HTTP/2 client that has been silent for this long is unlikely to be about to call. */
  private static final Duration LULL = Duration.ofMillis(750);

  private final Budget budget;
  private final Traffic traffic;
  private final long start;
  private final LeaveSchedule leaving;
  private final StreamEndSchedule streams;
  private boolean listenersClosed;
  private int streamsSeen;
  private int newestAtStart = -1;

  ConnectionPolicy(Budget budget, Traffic traffic, long start) {
    this.budget = budget;
    this.traffic = traffic;
    this.start = start;
    this.leaving = new LeaveSchedule(budget);
    this.streams = new StreamEndSchedule(budget);
  }

  void begin(long now) {
    traffic.connections().forEach(open -> newestAtStart = Math.max(newestAtStart, open.serial()));
    press(now);
  }

  Urgency forNewConnection(InetAddress source, long now) {
    return listenersClosed ? Urgency.LEAVE : leaving.forNewConnection(source, now - start);
  }

  void closeListeners(long now) {
    traffic.closeListeners();
    listenersClosed = true;
    streams.listenersClosed(now - start);
    press(now);
  }

  /** Takes every step whose time has come. Call it often. */
  void press(long now) {
    if (now - start >= streams.lastCall()) {
      press(Urgency.LAST_CALL, now);
    } else {
      press(listenersClosed ? Urgency.LEAVE : leaving.takeRound(now - start), now);
    }
  }

  private void press(Urgency least, long now) {
    List<OpenConnection> open = traffic.connections();
    streamsSeen = 0;
    for (OpenConnection connection : open) {
      connection.account().forEachUnanswered(this::countIfEndless);
    }
    streams.counted(streamsSeen);
    for (OpenConnection connection : open) {
      urge(connection, least, now);
      connection.checkDelivery();
      if (listenersClosed) {
        closeIfSilent(connection, now);
      }
    }
  }

  private void countIfEndless(Exchange exchange) {
    streamsSeen += exchange.endless() ? 1 : 0;
  }

  private void urge(OpenConnection connection, Urgency least, long now) {
    boolean[] anyToEnd = {false};
    connection
        .account()
        .forEachUnanswered(
            exchange -> {
              if (exchange.endless()) {
                long began = exchange.since() - start;
                exchange.setEndWanted(
                    streams.wanted(exchange, began, connection.serial(), now - start));
                anyToEnd[0] |= exchange.endWanted() != Exchange.EndWanted.NO;
              }
            });
    Urgency current = connection.urgency();
    Urgency due = anyToEnd[0] || inLull(connection, now) ? Urgency.LEAVE : Urgency.NONE;
    if (due != Urgency.NONE || !current.reaches(least)) {
      connection.urge(Collections.max(List.of(current, least, due)));
    }
  }

  /** A client that has come during the drain would only come back, so it waits for a round. */
  private boolean inLull(OpenConnection connection, long now) {
    return connection.multiplexed()
        && connection.serial() <= newestAtStart
        && !connection.urgency().reaches(Urgency.LEAVE)
        && connection.silentFor(LULL, now);
  }

  private void closeIfSilent(OpenConnection connection, long now) {
    if (connection.idle()
        && connection.unreadable(now).isEmpty()
        && connection.silentFor(PATIENCE, now)) {
      connection.endIdle();
    }
  }

  /** Whether no connection is worth waiting for. */
  boolean allDone(long now) {
    return traffic.connections().stream().noneMatch(open -> holds(open, now));
  }

  /**
   * One that can be read holds while it can bring the app anything, or is about to lose a request.
   */
  private boolean holds(OpenConnection open, long now) {
    Optional<OpenConnection.Unreadable> unreadable = open.unreadable(now);
    if (unreadable.isEmpty()) {
      return open.account().inFlight() > 0
          || open.forwarding()
          || open.closedUnawareWithin(PATIENCE, now);
    }
    return open.account().anyAnswered()
        || unreadable.get().activity().filter(it -> it.holds(budget)).isPresent();
  }

  boolean anyHeldByApp() {
    return traffic.connections().stream().anyMatch(OpenConnection::heldByApp);
  }

  /** Whether the process may exit without taking anything from a client. */
  boolean allSettled(long now) {
    return traffic.connections().stream()
        .allMatch(open -> !open.heldByApp() && open.outputSettled(now));
  }

  /** The wait is over: everything in flight that a drain waits for gets its result. */
  void finish(Advice advice, long now) {
    for (OpenConnection connection : traffic.connections()) {
      connection
          .unreadable(now)
          .ifPresentOrElse(
              seen -> leaveToApp(connection, seen, advice, now), () -> end(connection));
    }
  }

  /** It goes on being relayed, so that an app with a graceful shutdown of its own can finish it. */
  private void leaveToApp(
      OpenConnection connection, OpenConnection.Unreadable seen, Advice advice, long now) {
    Duration sinceStart = Duration.ofNanos(now - start);
    if (connection.account().anyAnswered()
        || seen.activity().filter(it -> it.inDoubt(budget, sinceStart)).isPresent()) {
      connection.writeOff(Result.UNVERIFIED);
      if (seen.tls()) {
        advice.unreadTls(connection.port());
      }
    }
  }

  private static void end(OpenConnection connection) {
    connection.endIdle();
    if (connection.forwarding() && connection.account().anyUnanswered()) {
      connection.close(CloseReason.DEADLINE);
    } else {
      connection.endIdle(); // HTTP/2 takes two steps.
      connection.close(CloseReason.IDLE);
      connection.writeOff(Result.MISSED);
    }
  }

  /** Undoes what can be undone, for serving again. */
  void resume() {
    for (OpenConnection connection : traffic.connections()) {
      connection.account().forEachUnanswered(each -> each.setEndWanted(Exchange.EndWanted.NO));
      connection.urge(Urgency.NONE);
    }
    traffic.openListeners();
  }
}
