package io.drainproxy.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.stream.DoubleStream;

/** The median of some measurements, with the least and the greatest. */
record Spread(double median, double min, double max) {
  static Spread of(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    int last = sorted.length - 1;
    return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
  }

  /** Three significant digits, which is all that a benchmark can claim. */
  static String format(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  @Override
  public String toString() {
    return min == max
        ? format(median)
        : format(median) + " (" + format(min) + "-" + format(max) + ")";
  }
}
