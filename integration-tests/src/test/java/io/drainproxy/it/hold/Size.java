package io.drainproxy.it.hold;

/** These tests are short by default, and full-size under -Dit.full=true. */
final class Size {
  static final boolean FULL = Boolean.getBoolean("it.full");

  private Size() {}

  static int of(int usually, int inFull) {
    return FULL ? inFull : usually;
  }
}
