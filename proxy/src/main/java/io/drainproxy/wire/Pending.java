package io.drainproxy.wire;

import org.jspecify.annotations.Nullable;

/**
 * One thing in flight. Only HTTP/1 shows its method and path.
 *
 * @param since the observer's time when it began
 */
public record Pending(Kind kind, long since, @Nullable String method, @Nullable String path) {
  public Pending(Kind kind, long since) {
    this(kind, since, null, null);
  }
}
