package io.drainproxy.wire;

/**
 * How many streams the HTTP/2 connections of one loop may track beyond their first few. It bounds
 * what many connections together can make the proxy remember.
 */
final class Allowance {
  static final int STREAMS = 1 << 20;

  private int left = STREAMS;

  /** Takes that many, or gives them back if negative. Returns false if they are not there. */
  boolean take(int count) {
    if (count > left) {
      return false;
    }
    left -= count;
    return true;
  }
}
