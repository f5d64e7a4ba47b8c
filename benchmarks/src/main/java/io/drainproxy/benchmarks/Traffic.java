package io.drainproxy.benchmarks;

import java.util.stream.LongStream;

/** The requests of one round. It exists only if all of them succeeded. */
record Traffic(long requests, double p50Micros, double p99Micros) {
  static Traffic of(LongStream latencyNanos) {
    long[] sorted = latencyNanos.sorted().toArray();
    requireSuccess(sorted.length, 0);
    return new Traffic(
        sorted.length, percentile(sorted, 50) / 1000.0, percentile(sorted, 99) / 1000.0);
  }

  static void requireSuccess(long answered, long failed) {
    if (failed > 0 || answered == 0) {
      throw new VoidRun(failed + " requests failed and " + answered + " were answered");
    }
  }

  private static long percentile(long[] sorted, int percent) {
    return sorted[(int) Math.ceilDiv((long) sorted.length * percent, 100) - 1];
  }
}
