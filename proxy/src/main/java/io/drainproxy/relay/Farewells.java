package io.drainproxy.relay;

import io.drainproxy.config.Budget;
import io.drainproxy.wire.Urgency;

/** When, in one drain, each connection is asked to leave, and how firmly. Times are nanoseconds. */
final class Farewells {
  private final long start;
  private final long streamsFrom;
  private final long spread;
  private final long lastCall;
  private long refusingSince;
  private boolean refusing;

  Farewells(Budget budget, long start) {
    this.start = start;
    this.streamsFrom = budget.streamsGrace().toNanos();
    this.spread = budget.streamsSpread().toNanos();
    this.lastCall = budget.deadline().toNanos() / 10 * 9;
  }

  void listenersClosed(long now) {
    refusing = true;
    refusingSince = now - start;
  }

  boolean refusing() {
    return refusing;
  }

  /**
   * Returns the urgency for a connection.
   *
   * @param lastArrival when its latest request came
   * @param turn its place in the spread, from 0 to 1
   */
  Urgency at(long now, long lastArrival, double turn) {
    long elapsed = now - start;
    if (elapsed >= lastCall) {
      return Urgency.LAST_CALL;
    }
    long from = streamsFrom;
    // Routing still led here when this stream began, so ended now it might come straight back.
    if (lastArrival - start > 0) {
      from = refusing ? Math.max(from, refusingSince) : lastCall;
    }
    long due = from + (long) (turn * Math.min(spread, lastCall - from));
    return elapsed >= due ? Urgency.END_STREAM : Urgency.LEAVE;
  }
}
