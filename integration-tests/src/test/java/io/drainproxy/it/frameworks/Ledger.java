package io.drainproxy.it.frameworks;

import io.drainproxy.it.support.Child;

/** The lines by which an app tells of its work: {@code job accepted 7}, {@code job finished 7}. */
record Ledger(Child app) {
  long accepted(String kind) {
    return count(kind + " accepted ");
  }

  long unfinished(String kind) {
    return accepted(kind) - count(kind + " finished ");
  }

  private long count(String event) {
    return app.stdout().lines().filter(line -> line.contains(event)).count();
  }
}
