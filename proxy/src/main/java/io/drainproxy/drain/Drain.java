package io.drainproxy.drain;

import io.drainproxy.config.Budget;
import io.drainproxy.config.PortMapping;
import io.drainproxy.config.Settings;
import io.drainproxy.drain.AppWatch.Presence;
import io.drainproxy.drain.AppWatch.Stop;
import io.drainproxy.exchange.Ledger;
import io.drainproxy.log.Faults;
import io.drainproxy.protocol.Urgency;
import io.drainproxy.report.DrainReport;
import java.net.InetAddress;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The drain's state machine. All triggers join one drain, and the first sets its clock. Use it from
 * one thread, and call {@link #advance} whenever something about the app may have changed.
 */
public final class Drain {
  private static final Duration TICK = Duration.ofMillis(50);

  /** After the grace period the kubelet still gives a container two seconds. */
  private static final Duration KUBELET_EXTRA = Duration.ofSeconds(2);

  /** More than a readiness probe's usual {@code failureThreshold}. */
  private static final int ENOUGH_PROBES = 5;

  /** Hears of a drain's steps. */
  public interface Listener {
    void entered(Phase phase);

    void reported(DrainReport report);

    /** SIGTERM has come and nothing is left to do: the process may exit. */
    void finished();
  }

  /** What a drain works on. Each call of {@code app} starts a new watch. */
  public record Parts(
      Traffic traffic,
      Ledger ledger,
      Arrivals arrivals,
      Scrapers scrapers,
      Supplier<AppWatch> app) {}

  /** A clock in nanoseconds, and a way to run a task once on the drain's thread. */
  public record Time(LongSupplier clock, BiConsumer<Runnable, Duration> timer) {}

  private final Budget budget;
  private final List<PortMapping> ports;
  private final Parts parts;
  private final Time time;
  private final Listener listener;
  private final Set<Consumer<Outcome>> waiters = new LinkedHashSet<>();
  private final History history = new History();
  private @Nullable Run run;
  private boolean terminating;
  private boolean finished;

  public Drain(Settings settings, Parts parts, Time time, Listener listener) {
    this.budget = settings.budget();
    this.ports = settings.ports();
    this.parts = parts;
    this.time = time;
    this.listener = listener;
  }

  /** Starts a drain, unless one is running. After a signal there is no way back. */
  public void trigger(Trigger trigger) {
    terminating |= trigger == Trigger.SIGNAL;
    Run current = run == null ? begin(trigger) : run;
    current.wholePod |= trigger != Trigger.HOOK;
    // A later hook is for another stop of the app, with a grace period of its own.
    current.lastTrigger = now();
    current.appLeft &= current.phase != Phase.STOPPED;
    current.comeback.expectAnother();
    advance();
  }

  private Run begin(Trigger trigger) {
    // Answers that arrived before now are no part of this drain.
    parts.traffic().connections().forEach(OpenConnection::checkDelivery);
    Run started = new Run(trigger, now(), budget, parts);
    run = started;
    time.timer().accept(() -> tick(started), TICK);
    parts
        .traffic()
        .watch(
            new Traffic.Watcher() {
              @Override
              public Urgency accepted(InetAddress source) {
                return started.connections.forNewConnection(source, now());
              }

              @Override
              public void mayBeEmpty() {
                advance();
              }
            });
    listener.entered(Phase.SETTLING);
    attempt(started, () -> started.connections.begin(started.start));
    return started;
  }

  /** The next tick is set first, so that no failure in this one can cancel the deadline. */
  private void tick(Run current) {
    if (current.equals(run)) {
      time.timer().accept(() -> tick(current), TICK);
      current.look(now());
      attempt(current, () -> current.connections.press(now()));
      advance();
    }
  }

  /** A fault in one step must not keep the app waiting, but nothing is proved after it. */
  private static void attempt(Run current, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      current.failed = true;
      Faults.handle(e);
    }
  }

  /** Calls back once the running drain, or else the next one, lets the app's stop go ahead. */
  public void await(Consumer<Outcome> waiter) {
    if (run != null && run.released && run.outcome != null) {
      waiter.accept(run.outcome);
      return;
    }
    waiters.add(waiter);
    if (run != null) {
      run.awaited = true;
    }
  }

  /** Drops a waiter, and returns whether it was still waiting. The drain goes on. */
  public boolean forget(Consumer<Outcome> waiter) {
    return waiters.remove(waiter);
  }

  /** Goes back to serving, and returns whether that was possible. */
  public boolean resume() {
    Run current = run;
    if (terminating || current == null) {
      return !terminating;
    }
    long now = now();
    if (current.outcome == null) {
      conclude(current, Outcome.RESUMED, now);
    }
    if (current.phase != Phase.STOPPED) {
      current.enter(Phase.STOPPED, now);
      report(current, now);
    }
    answer(Outcome.RESUMED);
    current.app.close();
    history.add(current);
    run = null;
    parts.ledger().endPage();
    parts.arrivals().resumed(now);
    parts.traffic().watch(null);
    current.connections.resume();
    listener.entered(Phase.SERVING);
    return true;
  }

  /** Takes every step that is due. */
  public void advance() {
    Phase before = null;
    for (Run current; (current = run) != null && current.phase != before; ) {
      before = current.phase;
      long now = now();
      current.look(now);
      current.comeback.see(current.app.ports(), current.outcome != null);
      switch (current.phase) {
        case SETTLING -> settle(current, now);
        case DRAINING -> drain(current, now);
        case STOPPING -> stop(current, now);
        case STOPPED, SERVING -> rest(current, now);
      }
    }
  }

  private void settle(Run current, long now) {
    boolean outOfTime = current.past(budget.settleMax(), now);
    boolean settled = current.past(budget.leastSettling(), now) && parts.arrivals().quiet(now);
    boolean pointless = ports.isEmpty() || (!outOfTime && appGoneWithAll(current));
    if (!(settled || outOfTime || pointless) || current.catchingUp(now)) {
      return;
    }
    parts
        .traffic()
        .whyArrivalsAreHidden()
        .filter(_ -> !pointless)
        .ifPresent(
            why -> {
              current.unseen = true;
              current.advice.arrivalsHidden(why);
            });
    attempt(current, () -> current.connections.closeListeners(now));
    // Asked only now, since closing takes in the connections that were queued.
    boolean flowing = current.lateRequests() > 0 || (outOfTime && parts.arrivals().hasRhythm());
    if (flowing && parts.arrivals().stillComing(now())) {
      current.failed = true;
      if (outOfTime) {
        current.advice.stillArriving();
      }
    }
    enter(current, Phase.DRAINING, now);
  }

  private boolean appGoneWithAll(Run current) {
    return current.app.presence() == Presence.GONE
        && parts.ledger().inFlight() == 0
        && !current.connections.anyHeldByApp();
  }

  private void drain(Run current, long now) {
    boolean atDeadline = current.past(budget.deadline(), now);
    if (atDeadline || (drained(current, now) && !current.catchingUp(now))) {
      attempt(current, () -> new Reckoning(current, parts, ports).take(now));
      attempt(current, parts.traffic()::handOver);
      current.reachedDeadline = atDeadline;
      conclude(current, current.verdict(), now);
      current.app.stop(budget.lastMoment().minusNanos(now - current.start));
      if (current.app.stopProgress() != Stop.UNDER_WAY) {
        release(current);
      }
      enter(current, Phase.STOPPING, now);
    }
  }

  private boolean drained(Run current, long now) {
    if (current.app.presence() == Presence.GONE) {
      return appGoneWithAll(current);
    }
    return current.requestsOver(now) && current.app.awaitWork();
  }

  private void stop(Run current, long now) {
    Stop progress = current.app.stopProgress();
    current.appLeft |= current.app.presence() == Presence.GONE;
    if (progress == Stop.UNDER_WAY && !current.past(budget.gracePeriod(), now)) {
      return;
    }
    release(current);
    if (progress == Stop.KILLED) {
      current.fate = AppFate.KILLED;
      current.advice.killed();
    } else if (progress == Stop.EXITED || current.appLeft || current.comeback.isComplete()) {
      current.fate = AppFate.GONE;
    } else if (worthWatching(current, now)) {
      return;
    }
    enter(current, Phase.STOPPED, now);
    report(current, now);
  }

  /** Whether the kubelet may yet be seen to stop the app. Without a hook, nothing will stop it. */
  private boolean worthWatching(Run current, long now) {
    boolean visible = current.app.presence() == Presence.UP && current.awaited;
    return (visible || !terminating)
        && now - current.phaseStart < budget.reserve().toNanos()
        && !current.past(budget.lastMoment(), now);
  }

  private void rest(Run current, long now) {
    Presence presence = current.app.presence();
    current.appLeft |= presence == Presence.GONE;
    if (terminating) {
      if (!finished && (current.past(budget.lastMoment(), now) || !owesAnything(current, now))) {
        finished = true;
        listener.finished();
      }
    } else if ((current.appLeft && presence == Presence.UP)
        || current.comeback.isComplete()
        || ((presence != Presence.GONE || current.app.usesNoPort())
            && now - current.lastTrigger >= budget.gracePeriod().plus(KUBELET_EXTRA).toNanos())) {
      resume();
    }
  }

  private boolean owesAnything(Run current, long now) {
    long limit = current.start + budget.lastMoment().toNanos();
    return !current.connections.allSettled(now)
        || parts.scrapers().expected(current.countedAt, now, limit);
  }

  private void enter(Run current, Phase next, long now) {
    current.enter(next, now);
    listener.entered(next);
  }

  private void conclude(Run current, Outcome outcome, long now) {
    current.outcome = outcome;
    if (isFinal(outcome)) {
      count(current, outcome, now);
    }
  }

  /** Without a loss so far, an outcome is final, and is counted, only with the report. */
  private static boolean isFinal(@Nullable Outcome outcome) {
    return outcome != Outcome.CLEAN && outcome != Outcome.UNVERIFIED;
  }

  private void count(Run current, Outcome outcome, long now) {
    current.countedAt = now;
    history.count(outcome);
  }

  private void release(Run current) {
    current.released = true;
    current.awaited |= !waiters.isEmpty();
    if (current.outcome != null) {
      answer(current.outcome);
    }
  }

  private void answer(Outcome outcome) {
    List<Consumer<Outcome>> due = List.copyOf(waiters);
    waiters.clear();
    due.forEach(waiter -> waiter.accept(outcome));
  }

  /** A request can still be missed while the app stops, and the report has the last word. */
  private void report(Run current, long now) {
    if (!isFinal(current.outcome)) {
      current.reachedDeadline = false; // The deadline itself lost nothing.
      Outcome last = current.verdict();
      current.outcome = last;
      count(current, last, now);
    }
    current.advice.losses(current.page, current.start);
    DrainReport report = current.report(now);
    history.reported(report);
    listener.reported(report);
  }

  private long now() {
    return time.clock().getAsLong();
  }

  public Phase phase() {
    return run == null ? Phase.SERVING : run.phase;
  }

  /** Whether the drain's part of readiness holds. */
  public boolean ready() {
    return run == null || (run.phase == Phase.SETTLING && !run.past(budget.readyDelay(), now()));
  }

  /**
   * Whether it holds for the kubelet. A stopping pod leaves its Service whatever its probes say;
   * failing them would only end kube-proxy's fallback to it, which keeps a lone replica reachable.
   */
  public boolean readyForKubelet() {
    return ready() || (run != null && run.wholePod && run.phase == Phase.SETTLING);
  }

  /**
   * Takes note of a failed probe of the kubelet's, and returns whether it tells nothing new while
   * the sidecar's hook is still running. The kubelet records about 25 Warnings for a pod, one for
   * each such probe, and would have none left for the hook of a long drain that is spoiled.
   */
  public boolean probeFailedNeedlessly() {
    return run != null && run.wholePod && !run.released && ++run.failedProbes > ENOUGH_PROBES;
  }

  public Progress progress() {
    return history.progress(run, now());
  }
}
