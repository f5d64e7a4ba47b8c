package io.drainproxy.wire;

import java.util.Locale;

/** What can be in flight. */
public enum Kind {
  REQUEST,
  HTTP2_STREAM,
  WEBSOCKET,
  EVENT_STREAM,
  OPAQUE;

  /** Returns the name in metrics, status and reports. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
