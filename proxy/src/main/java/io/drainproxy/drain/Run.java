package io.drainproxy.drain;

import io.drainproxy.config.Budget;
import io.drainproxy.config.Durations;
import io.drainproxy.exchange.DrainPage;
import io.drainproxy.exchange.Result;
import io.drainproxy.report.DrainReport;
import java.net.InetAddress;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The record of one drain, from its trigger until the proxy serves again or exits. */
final class Run {
  /** A drain is looked at many times a second, so a longer gap means that the proxy stood still. */
  private static final long PAUSE = Duration.ofMillis(300).toNanos();

  /** After a pause, this long is given to reading what came meanwhile. */
  private static final long CATCHING_UP = Duration.ofMillis(100).toNanos();

  final long start;
  final AppWatch app;
  final DrainPage page;
  final ConnectionPolicy connections;
  final Advice advice;
  final Comeback comeback = new Comeback();
  Phase phase = Phase.SETTLING;
  long phaseStart;
  @Nullable Outcome outcome;
  long countedAt;
  AppFate fate = AppFate.RUNNING;

  /** The latest trigger, from which the kubelet counts the grace period of whatever it stops. */
  long lastTrigger;

  /** Whether something that is no exchange was lost or left undone, such as late arrivals. */
  boolean failed;

  /** Whether something that is no exchange could not be seen. */
  boolean unseen;

  boolean reachedDeadline;

  /** Whether anyone has waited on this drain, and whether they have been answered. */
  boolean awaited;

  boolean released;

  /**
   * Whether the sidecar is being stopped too, by its own hook or a signal, and not just the app.
   */
  boolean wholePod;

  /** Whether the app has been seen gone since it was last due to stop. */
  boolean appLeft;

  /** How often the kubelet has found the pod not ready since the whole of it began to stop. */
  int failedProbes;

  private final Trigger trigger;
  private final Budget budget;
  private final Arrivals arrivals;
  private final long arrivalsBefore;
  private final Map<Phase, Duration> phases = new EnumMap<>(Phase.class);
  private long lastLook;
  private long caughtUp;

  Run(Trigger trigger, long start, Budget budget, Drain.Parts parts) {
    this.trigger = trigger;
    this.start = start;
    this.phaseStart = start;
    this.lastLook = start;
    this.caughtUp = start;
    this.budget = budget;
    this.arrivals = parts.arrivals();
    this.arrivalsBefore = arrivals.count();
    this.app = parts.app().get();
    this.page = parts.ledger().startPage();
    this.connections = new ConnectionPolicy(budget, parts.traffic(), start);
    this.advice = new Advice(budget);
  }

  void enter(Phase next, long now) {
    phases.putAll(phasesAt(now));
    phase = next;
    phaseStart = now;
  }

  /** Whether this much time has passed since the first trigger. */
  boolean past(Duration offset, long now) {
    return now - start >= offset.toNanos();
  }

  /**
   * Notes the time, so that a pause of the proxy's own is not taken for its clients' silence, and
   * the clients that have come directly.
   */
  void look(long now) {
    if (now - lastLook > PAUSE) {
      arrivals.deaf(lastLook, now);
      caughtUp = now + CATCHING_UP;
    }
    lastLook = now;
    for (InetAddress client; (client = app.nextBypassingArrival()) != null; ) {
      arrivals.record(arrivals.source(client), now);
    }
  }

  /** Whether requests that came during a pause may still be unread, and there is time for them. */
  boolean catchingUp(long now) {
    return now - caughtUp < 0 && !past(budget.deadline(), now);
  }

  /** Whether no connection, relayed or direct, is worth waiting for. */
  boolean requestsOver(long now) {
    return connections.allDone(now)
        && app.bypassing().stream().noneMatch(each -> each.activity().holds(budget));
  }

  boolean inDoubt(Activity activity, long now) {
    return activity.inDoubt(budget, Duration.ofNanos(now - start));
  }

  /** Returns the outcome that fits what has happened so far. */
  Outcome verdict() {
    long unverified = page.count(Result.UNVERIFIED);
    if (failed || page.losses() > unverified) {
      return reachedDeadline ? Outcome.DEADLINE : Outcome.LOSSY;
    }
    return unseen || unverified > 0 ? Outcome.UNVERIFIED : Outcome.CLEAN;
  }

  long lateRequests() {
    return arrivals.count() - arrivalsBefore;
  }

  Duration lastArrival() {
    return Duration.ofNanos(lateRequests() == 0 ? 0 : Math.max(0, arrivals.last() - start));
  }

  DrainReport report(long now) {
    Map<Phase, Duration> times = phasesAt(now);
    Map<String, Double> phaseSeconds = new LinkedHashMap<>();
    times.forEach((each, time) -> phaseSeconds.put(each.label(), Durations.seconds(time)));
    return new DrainReport(
        DrainReport.EVENT,
        trigger.label(),
        outcome == null ? null : outcome.label(),
        Durations.seconds(times.values().stream().reduce(Duration.ZERO, Duration::plus)),
        phaseSeconds,
        lateRequests(),
        Durations.seconds(lastArrival()),
        ReportFields.results(page),
        ReportFields.lost(page),
        ReportFields.labelled(page.cut()),
        ReportFields.pendingWork(app.pendingWork()),
        fate.label(),
        advice.lines());
  }

  Progress.Current current(long now) {
    Duration elapsed = Duration.ofNanos(now - start);
    Duration left = budget.deadline().minus(elapsed);
    return new Progress.Current(report(now), elapsed, left.isNegative() ? Duration.ZERO : left);
  }

  private Map<Phase, Duration> phasesAt(long now) {
    Map<Phase, Duration> times = new EnumMap<>(phases);
    if (phase != Phase.STOPPED) {
      times.put(phase, Duration.ofNanos(now - phaseStart));
    }
    return times;
  }
}
