package io.drainproxy.drain;

/** How a drain's waiting ended. */
public enum Outcome implements Labelled {
  CLEAN,
  /** Something was cut, or background work was left. */
  DEADLINE,
  RESUMED
}
