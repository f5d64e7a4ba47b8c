package io.drainproxy.wire;

/** One end of a relayed connection. */
public enum Side {
  CLIENT,
  APP
}
