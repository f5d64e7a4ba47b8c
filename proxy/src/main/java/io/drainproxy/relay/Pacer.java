package io.drainproxy.relay;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Spaces the loop's turns under heavy load, as a network card spaces its interrupts. Being woken
 * for each small message costs more than relaying it, and a turn that finds many moves them
 * together. Turns are spaced only while that gathers several responses, and by a small part of what
 * even the fastest of them takes; so light traffic and quick exchanges never wait. Times are
 * nanoseconds.
 */
public final class Pacer {
  private static final long LONGEST_GAP = 400_000;
  static final long WINDOW = Duration.ofMillis(10).toNanos();

  /** Linux may let a sleep run this much over, so a shorter one cannot be had. */
  private static final long SHORTEST_SLEEP = 50_000;

  private static final int PARTS_OF_RESPONSE = 5;
  private static final int LEAST_GATHERED = 4;

  private long windowStart;
  private long responses;
  private double speeds;
  private long gap;
  private long turnStart;

  /** Notes a response that took this long. */
  void answered(long now, long duration) {
    responses++;
    speeds += 1.0 / Math.max(1, duration);
    if (now - windowStart >= WINDOW || now - windowStart < 0) {
      // The harmonic mean, in which quick responses weigh most.
      long longest = Math.min(LONGEST_GAP, Math.round(responses / speeds / PARTS_OF_RESPONSE));
      gap = responses * longest / LEAST_GATHERED >= Math.abs(now - windowStart) ? longest : 0;
      windowStart = now;
      responses = 0;
      speeds = 0;
    }
  }

  /** Call this on the loop, before it looks for events. */
  public void beforeTurn() {
    if (pacing()) {
      LockSupport.parkNanos(sleep(System.nanoTime()));
    }
  }

  boolean pacing() {
    return gap > 0;
  }

  /** Returns how long to sleep before the next turn. */
  long sleep(long now) {
    if (now - windowStart > 2 * WINDOW) {
      gap = 0; // The load has gone.
    }
    long left = Math.min(gap, turnStart + gap - now);
    long sleep = left < SHORTEST_SLEEP ? 0 : left;
    turnStart = now + sleep;
    return sleep;
  }
}
