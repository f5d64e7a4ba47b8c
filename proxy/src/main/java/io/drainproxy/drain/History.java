package io.drainproxy.drain;

import io.drainproxy.exchange.Kind;
import io.drainproxy.report.DrainReport;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What is kept of the drains since the process began. */
final class History {
  private final Map<Outcome, Long> outcomes = new EnumMap<>(Outcome.class);
  private final Map<Kind, Long> earlierCut = new EnumMap<>(Kind.class);
  private long earlierLateRequests;
  private OptionalLong countedAt = OptionalLong.empty();
  private @Nullable DrainReport last;

  /** Counts the running drain, unless that has been done. */
  void count(Outcome outcome, long now) {
    if (countedAt.isEmpty()) {
      countedAt = OptionalLong.of(now);
      outcomes.merge(outcome, 1L, Long::sum);
    }
  }

  long countedAt() {
    return countedAt.orElseThrow();
  }

  void reported(DrainReport report, Outcome outcome, long now) {
    count(outcome, now);
    last = report;
  }

  void add(Run over) {
    countedAt = OptionalLong.empty();
    earlierLateRequests += over.lateRequests();
    over.page.cut().forEach((kind, count) -> earlierCut.merge(kind, count, Long::sum));
  }

  Progress progress(@Nullable Run run, long now) {
    Optional<Run> running = Optional.ofNullable(run);
    Map<Kind, Long> cut = new EnumMap<>(earlierCut);
    running.ifPresent(
        r -> r.page.cut().forEach((kind, count) -> cut.merge(kind, count, Long::sum)));
    return new Progress(
        running.map(Run::phase).orElse(Phase.SERVING),
        running.map(current -> current.current(now)),
        Optional.ofNullable(last),
        Map.copyOf(outcomes),
        earlierLateRequests + running.map(Run::lateRequests).orElse(0L),
        cut);
  }
}
