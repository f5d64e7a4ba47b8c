package io.drainproxy.drain;

import static io.drainproxy.config.Durations.format;

import io.drainproxy.config.Budget;
import io.drainproxy.exchange.DrainPage;
import io.drainproxy.exchange.Entry;
import io.drainproxy.exchange.Kind;
import io.drainproxy.exchange.Result;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns what a drain saw into changes that would have helped, each with a value to try. */
final class Advice {
  private static final Duration LEAST_SETTLING = Duration.ofSeconds(5);

  private static final int MOST_PATHS = 2;
  private static final int MOST_LINES = 4;

  /**
   * The NUL, which no path holds, stands for the one grace period that is enough for every line.
   */
  private static final String GRACE = "grace-period and terminationGracePeriodSeconds to \0";

  private final Budget budget;
  private final Set<String> lines = new LinkedHashSet<>();
  private Duration grace;
  private boolean appLeftEarly;

  Advice(Budget budget) {
    this.budget = budget;
    this.grace = budget.gracePeriod();
  }

  List<String> lines() {
    return lines.stream().map(line -> line.replace("\0", format(grace))).toList();
  }

  void stillArriving() {
    Duration settleMax =
        max(wholeSeconds(budget.settleMax().multipliedBy(3).dividedBy(2)), LEAST_SETTLING);
    lines.add(
        "requests were still arriving when the listener closed after %s: if they are health checks, add them to settle.ignore; otherwise raise settle.max to %s%s"
            .formatted(format(budget.settleMax()), format(settleMax), roomToSettle(settleMax)));
  }

  /** Takes the requests and streams that were cut, oldest first. */
  void cut(List<Entry> cut) {
    Duration oldest = cut.getFirst().age();
    // How long they needed is unknown, so the value leaves the oldest as long again.
    Duration more = Collections.min(List.of(oldest, budget.deadline()));
    String raise = "raise " + gracePeriodFor(budget.deadline().plus(more));
    String paths = paths(cut.stream().filter(Entry::listable));
    String remedy =
        paths.isEmpty()
            ? raise
            : "if %s never finishes by itself, add it to streams.endless; otherwise %s"
                .formatted(paths, raise);
    lines.add(
        "requests were cut at the deadline, the oldest after %s: %s"
            .formatted(format(oldest), remedy));
  }

  /** Takes the endless exchanges that were cut for want of a proper end. No more time would do. */
  void unendable(List<Entry> cut) {
    if (!cut.isEmpty()) {
      String paths = paths(cut.stream());
      lines.add(
          "the proxy has no proper end for the endless response to %s: have the app end it, or send"
                  .formatted(paths.isEmpty() ? "a request" : paths)
              + " it as uncompressed events");
    }
  }

  private static String paths(Stream<Entry> entries) {
    return entries
        .map(Entry::path)
        .filter(Objects::nonNull)
        .distinct()
        .limit(MOST_PATHS)
        .collect(Collectors.joining(" or "));
  }

  /** Takes how long after the trigger the last request came, and the slowest that completed. */
  void slowest(Duration lastArrival, Duration slowest) {
    if (lastArrival.plus(slowest).compareTo(budget.deadline()) > 0) {
      lines.add(
          "a request has taken %s, and one as slow might not finish by the deadline: raise %s"
              .formatted(format(slowest), gracePeriodFor(lastArrival.plus(slowest))));
    }
  }

  void unreadTls(int port) {
    addFew(
        "port %d carries TLS, inside which the proxy sees no requests: give it the app's key, and mark the port /tls"
            .formatted(port));
  }

  void bypassed(int appPort, boolean redirected) {
    addFew(
        redirected
            ? "clients were using connections that were made while port %d was direct, and the log says why it was; if it carries TLS, give the proxy the app's key, and mark the port /tls"
                .formatted(appPort)
            : "clients were using port %d without passing the proxy: inject with --routing redirect"
                .formatted(appPort));
  }

  void arrivalsHidden(String why) {
    addFew("new connections could not be counted, because " + why);
  }

  /** Takes the drain's results, and its start. What was cut has had its advice already. */
  void losses(DrainPage page, long start) {
    if (page.anyTurnedAway()) {
      addFew(
          "clients were turned away for want of room: raise the sidecar's memory limit, and"
              + " limits.connections if that was reached");
    }
    if (page.count(Result.UNDELIVERED) > 0) {
      addFew(
          "clients had not received their answers by the deadline: if they were only slow, raise "
              + gracePeriodFor(budget.deadline().multipliedBy(2)));
    }
    if (appLeftEarly) {
      return; // That explains the rest.
    }
    if (page.count(Result.APP_FAILED) > 0) {
      addFew(
          "the app refused or dropped requests while it was running: look in its log, and make its"
              + " keep-alive time longer than its clients'");
    }
    page.lastMissedAt().ifPresent(time -> missed(Duration.ofNanos(time - start)));
    if (page.anyUnverified(Kind.WEBSOCKET)) {
      addFew(
          "WebSockets were closed while a reply may have been owed: have clients repeat what was"
              + " unanswered at close code 1001, or have the app stop them when work.notify calls it");
    }
  }

  /** Idle connections are kept while settling. The value leaves as long again for another pool. */
  private void missed(Duration last) {
    Duration settleMin = wholeSeconds(max(last, budget.settleMin()).multipliedBy(2));
    addFew(
        "requests came on connections that had been closed, the last after %s: raise settle.min to %s%s"
            .formatted(format(last), format(settleMin), roomToSettle(settleMin)));
  }

  /** Returns the end of a line: the grace period for settling this long, if it needs a longer. */
  private String roomToSettle(Duration settling) {
    Duration needed = neededFor(Budget.deadlineToSettle(settling));
    return needed.compareTo(budget.gracePeriod()) > 0 ? ", and " + gracePeriod(needed) : "";
  }

  void appLeftEarly() {
    appLeftEarly = true;
    lines.add(
        "the app stopped before the drain had ended: look in its log for a crash, and check that"
            + " its container has the preStop hook");
  }

  /** The report is also the termination message, which has room for only so many lines. */
  private void addFew(String line) {
    if (lines.size() < MOST_LINES) {
      lines.add(line);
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
    return gracePeriod(neededFor(deadline));
  }

  /** It has to do whether the reserve was given, or follows the grace period. */
  private Duration neededFor(Duration deadline) {
    return max(Budget.gracePeriodFor(deadline), deadline.plus(budget.reserve()));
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
