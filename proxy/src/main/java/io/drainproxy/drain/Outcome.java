package io.drainproxy.drain;

import io.drainproxy.exchange.Labelled;

/** How a drain ended. */
public enum Outcome implements Labelled {
  /** Nothing was lost, and nothing was left in doubt. */
  CLEAN,
  /** Nothing is known to be lost, but something could not be seen. It raises no alarm. */
  UNVERIFIED,
  /** Something was lost, before the deadline. */
  LOSSY,
  /** The same, or background work was left, and the drain ran until its deadline. */
  DEADLINE,
  RESUMED;

  boolean isLoss() {
    return this == LOSSY || this == DEADLINE;
  }
}
