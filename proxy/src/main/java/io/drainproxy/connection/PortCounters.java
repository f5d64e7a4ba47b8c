package io.drainproxy.connection;

import io.drainproxy.protocol.Refusal;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * One port's running totals that are not results. They are plain fields, written and read on the
 * relay's loop.
 */
public final class PortCounters {
  /** The upper bounds of the duration buckets, in seconds; one more bucket takes the rest. */
  public static final List<Double> BUCKETS =
      List.of(0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 30.0, 120.0);

  private static final long[] BOUNDS = BUCKETS.stream().mapToLong(s -> (long) (s * 1e9)).toArray();

  /**
   * The totals at one moment.
   *
   * @param durations how many responses fell in each bucket
   * @param overlong requests that took longer than the deadline
   * @param overLimit connections that were refused for {@code limits.connections}
   */
  public record Totals(
      long requests,
      List<Long> durations,
      double durationSeconds,
      Map<Refusal, Long> refusals,
      long overlong,
      long overLimit,
      long connectErrors) {}

  private final long[] durations = new long[BOUNDS.length + 1];
  private final Map<Refusal, Long> refusals = new EnumMap<>(Refusal.class);
  private long requests;
  private double durationNanos;
  private long overlong;
  private long overLimit;
  private long connectErrors;

  PortCounters() {}

  void requested() {
    requests++;
  }

  void answered(long nanos) {
    int bucket = 0;
    while (bucket < BOUNDS.length && nanos > BOUNDS[bucket]) {
      bucket++;
    }
    durations[bucket]++;
    durationNanos += (double) nanos;
  }

  /** Returns whether it is the first. */
  boolean overlong() {
    return ++overlong == 1;
  }

  void refused(Refusal refusal) {
    refusals.merge(refusal, 1L, Long::sum);
  }

  void overLimit() {
    overLimit++;
  }

  void connectFailed() {
    connectErrors++;
  }

  Totals totals() {
    return new Totals(
        requests,
        Arrays.stream(durations).boxed().toList(),
        durationNanos / 1e9,
        Map.copyOf(refusals),
        overlong,
        overLimit,
        connectErrors);
  }
}
