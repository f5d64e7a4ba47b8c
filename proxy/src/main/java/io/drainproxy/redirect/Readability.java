package io.drainproxy.redirect;

import java.time.Duration;

/** Judges from the app's first bytes on each connection whether a port is worth relaying. */
public final class Readability {
  private static final int PROOF = 20;

  /** The app may have been replaced since, or the proxy given its key. */
  private static final long RETRY = Duration.ofMinutes(5).toNanos();

  private final boolean marked;
  private boolean anyReadable;
  private int unreadable;
  private long provedAt;

  /** Takes whether the port is marked {@code /tcp}. */
  Readability(boolean marked) {
    this.marked = marked;
  }

  public void heard(boolean readable, long now) {
    anyReadable |= readable;
    if (!readable && unreadable < PROOF && ++unreadable == PROOF) {
      provedAt = now;
    }
  }

  boolean readable(long now) {
    if (unreadable == PROOF && now - provedAt > RETRY) {
      unreadable = 0;
    }
    return !marked && (anyReadable || unreadable < PROOF);
  }
}
