package io.drainproxy.tools.drill;

import java.time.Duration;
import java.util.Locale;

/** Seconds from a chosen moment, such as the pod's deletion; before it they are negative. */
record Stopwatch(long zeroNanos) {
  static Stopwatch zeroIn(Duration wait) {
    return new Stopwatch(System.nanoTime() + wait.toNanos());
  }

  static double secondsOf(Duration duration) {
    return duration.toNanos() / 1e9;
  }

  static String format(double seconds) {
    return String.format(Locale.ROOT, "%.1fs", seconds);
  }

  double now() {
    return (System.nanoTime() - zeroNanos) / 1e9;
  }

  /** Returns the time left until a moment, or zero once it has passed. */
  Duration until(Duration moment) {
    return Duration.ofNanos(Math.max(0, zeroNanos + moment.toNanos() - System.nanoTime()));
  }
}
