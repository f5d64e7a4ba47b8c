package io.drainproxy.drain;

import static io.drainproxy.config.Durations.format;

import io.drainproxy.config.Budget;
import io.drainproxy.wire.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Turns what a drain saw into settings to change, each with a value to try. */
final class Advice {
  private static final Duration LEAST_SETTLING = Duration.ofSeconds(5);

  /** Stands for the one grace period that is enough for every line. */
  private static final String GRACE = "grace-period and terminationGracePeriodSeconds to {}";

  private final Budget budget;
  private final List<String> lines = new ArrayList<>();
  private Duration grace;

  Advice(Budget budget) {
    this.budget = budget;
    this.grace = budget.gracePeriod();
  }

  List<String> lines() {
    return lines.stream().map(line -> line.replace("{}", format(grace))).toList();
  }

  void stillArriving() {
    Duration settleMax =
        max(wholeSeconds(budget.settleMax().multipliedBy(3).dividedBy(2)), LEAST_SETTLING);
    Duration needed = Budget.gracePeriodToSettle(settleMax);
    lines.add(
        "requests were still arriving when the listener closed after %s: raise settle.max to %s%s"
            .formatted(
                format(budget.settleMax()),
                format(settleMax),
                needed.compareTo(budget.gracePeriod()) > 0 ? ", and " + gracePeriod(needed) : ""));
  }

  /** Takes how long after the trigger the last request came, and the slowest that completed. */
  void waited(Cut cut, Duration lastArrival, Duration slowest) {
    if (cut.count(Kind.REQUEST) + cut.count(Kind.HTTP2_STREAM) > 0) {
      // How long the cut request needed is unknown, so the value leaves it as long again.
      Duration more = Collections.min(List.of(cut.oldest(), budget.deadline()));
      lines.add(
          "requests were cut at the deadline, the oldest after %s: raise %s"
              .formatted(format(cut.oldest()), gracePeriodFor(budget.deadline().plus(more))));
    } else if (lastArrival.plus(slowest).compareTo(budget.deadline()) > 0) {
      lines.add(
          "a request has taken %s, and one as slow might not finish by the deadline: raise %s"
              .formatted(format(slowest), gracePeriodFor(lastArrival.plus(slowest))));
    }
    if (cut.count(Kind.OPAQUE) > 0 && budget.streamsIdle().isEmpty()) {
      lines.add(
          "opaque connections stayed open until the deadline: if silent ones are safe to close,"
              + " set streams.idle to "
              + format(wholeSeconds(budget.deadline().dividedBy(5))));
    }
  }

  void workLeft() {
    lines.add(
        "background work had not been seen to end by the deadline: mend any check that the log"
            + " reports as failing, or raise "
            + gracePeriodFor(budget.deadline().multipliedBy(2)));
  }

  void killed() {
    Duration reserve = wholeSeconds(budget.reserve().multipliedBy(2));
    lines.add(
        "the app had not exited by the end of the grace period: check that it handles stop.signal,"
            + " or raise stop.reserve to %s, and %s"
                .formatted(format(reserve), gracePeriod(budget.deadline().plus(reserve))));
  }

  private String gracePeriodFor(Duration deadline) {
    return gracePeriod(max(Budget.gracePeriodFor(deadline), deadline.plus(budget.reserve())));
  }

  private String gracePeriod(Duration needed) {
    grace = max(grace, wholeSeconds(needed));
    return GRACE;
  }

  private static Duration max(Duration a, Duration b) {
    return Collections.max(List.of(a, b));
  }

  private static Duration wholeSeconds(Duration duration) {
    return Duration.ofSeconds(Math.ceilDiv(duration.toMillis(), 1000));
  }
}
