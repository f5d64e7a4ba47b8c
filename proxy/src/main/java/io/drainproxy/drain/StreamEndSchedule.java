package io.drainproxy.drain;

import io.drainproxy.config.Budget;
import io.drainproxy.exchange.Exchange;
import io.drainproxy.exchange.Kind;
import java.time.Duration;

/** When, in one drain, each endless exchange is ended. Times are nanoseconds since it began. */
final class StreamEndSchedule {
  /** Each stream widens the spread by this much, so that a few are not kept waiting for nothing. */
  private static final long SPREAD_PER_STREAM = Duration.ofMillis(25).toNanos();

  /** How long a WebSocket is given for a moment at which no reply is owed. */
  private static final long WAIT_FOR_QUIET = Duration.ofSeconds(5).toNanos();

  /** Long answers in events, such as an export's progress, run for minutes. */
  private static final long AGE_OF_A_FEED = Duration.ofMinutes(5).toNanos();

  /** Multiples of it, less their whole part, fill the range from 0 to 1 evenly. */
  private static final double GOLDEN_RATIO = 0.6180339887;

  private final long grace;
  private final long widestSpread;
  private final long deadline;
  private final long lastCall;
  private long listenersClosed;
  private int mostStreams;

  StreamEndSchedule(Budget budget) {
    this.grace = budget.streamsGrace().toNanos();
    this.widestSpread = budget.streamsSpread().toNanos();
    this.deadline = budget.deadline().toNanos();
    this.lastCall = deadline / 10 * 9;
    this.listenersClosed = lastCall;
  }

  /** Returns the time from which no client is waited for to reach a clean point. */
  long lastCall() {
    return lastCall;
  }

  void listenersClosed(long elapsed) {
    listenersClosed = Math.min(elapsed, lastCall);
  }

  /** Takes how many endless exchanges are open. */
  void counted(int streams) {
    mostStreams = Math.max(mostStreams, streams);
  }

  /**
   * Returns what is wanted of an endless exchange by now.
   *
   * @param began negative if it began before the drain
   * @param serial its connection's number, which gives it its place in the spread
   */
  Exchange.EndWanted wanted(Exchange exchange, long began, int serial, long elapsed) {
    long from = Math.min(lastCall, earliest(exchange, began));
    long spread =
        Math.min(Math.min(widestSpread, mostStreams * SPREAD_PER_STREAM), lastCall - from);
    long due = from + (long) (Integer.toUnsignedLong(serial) * GOLDEN_RATIO % 1 * (double) spread);
    if (elapsed >= Math.min(lastCall, due + WAIT_FOR_QUIET)) {
      return Exchange.EndWanted.SOON;
    }
    return elapsed >= due ? Exchange.EndWanted.WHEN_QUIET : Exchange.EndWanted.NO;
  }

  private long earliest(Exchange exchange, long began) {
    if (exchange.listed()) {
      return listenersClosed;
    }
    // Routing still led here when this stream began, so ended now it might come straight back.
    long from = began > 0 ? Math.max(grace, listenersClosed) : grace;
    if (exchange.kind() == Kind.WEBSOCKET) {
      return from;
    }
    // It may be an answer in instalments, for which a proper end would pass for the whole.
    long old = began + Math.max(deadline, AGE_OF_A_FEED);
    return Math.max(from, Math.min(old, deadline / 5 * 4));
  }
}
