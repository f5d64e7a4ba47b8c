package io.drainproxy.drain;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * What has happened in a drain, so far or in all.
 *
 * @param outcome empty while the drain is still waiting
 * @param lateRequests arrivals after the trigger
 * @param lastArrival when the last of those came, from the trigger
 */
public record Report(
    Trigger trigger,
    Optional<Outcome> outcome,
    Map<Phase, Duration> phases,
    long lateRequests,
    Duration lastArrival,
    Cut cut,
    Map<String, OptionalDouble> pendingWork,
    AppFate app,
    List<String> advice) {

  /** What became of the app. */
  public enum AppFate implements Labelled {
    GONE,
    RUNNING,
    KILLED
  }

  public Duration total() {
    return phases.values().stream().reduce(Duration.ZERO, Duration::plus);
  }
}
