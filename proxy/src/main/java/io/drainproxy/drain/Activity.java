package io.drainproxy.drain;

import io.drainproxy.config.Budget;
import java.time.Duration;

/**
 * All that can be seen of a connection whose bytes the proxy does not read, whether it is direct or
 * opaque, and the one rule by which a drain waits for it.
 *
 * @param silence since bytes last moved, either way
 * @param owed whether the client spoke last, or has yet to take what it was sent
 */
public record Activity(Duration silence, boolean owed) {
  /**
   * A client's last word may be only an HTTP/2 acknowledgement, so it is not waited for once it is
   * older than any request that a drain could have seen through.
   */
  boolean holds(Budget budget) {
    return movedWithin(budget, Duration.ZERO) || (owed && silence.compareTo(budget.deadline()) < 0);
  }

  /**
   * Whether a drain of this age has had to wait for it, so that only a guess says that it is done.
   */
  boolean inDoubt(Budget budget, Duration sinceStart) {
    return owed || movedWithin(budget, sinceStart);
  }

  private boolean movedWithin(Budget budget, Duration more) {
    return budget.streamsIdle().map(idle -> silence.compareTo(idle.plus(more)) < 0).orElse(true);
  }
}
