package io.drainproxy.protocol;

/** How firmly a client is asked to leave. Each step includes those before it. */
public enum Urgency {
  NONE,
  /** Tell it only where that costs it no more than a new connection, as in HTTP/1. */
  LEAVE_IF_HARMLESS,
  /** Tell it to make its next request elsewhere. */
  LEAVE,
  /** The deadline is near: stop waiting for it to reach a clean point. */
  LAST_CALL;

  @SuppressWarnings("EnumOrdinal")
  public boolean reaches(Urgency step) {
    return ordinal() >= step.ordinal();
  }
}
