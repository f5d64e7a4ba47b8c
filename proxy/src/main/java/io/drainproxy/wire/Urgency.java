package io.drainproxy.wire;

/** How firmly a connection is asked to end. Each step includes those before it. */
public enum Urgency {
  NONE,
  /** Tell the client to make its next request elsewhere. */
  LEAVE,
  /** End an endless stream at its next clean point. */
  END_STREAM,
  /** The deadline is near: stop waiting for the client to reach a clean point. */
  LAST_CALL;

  boolean reaches(Urgency step) {
    return compareTo(step) >= 0;
  }
}
