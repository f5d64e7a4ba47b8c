package io.drainproxy.tools.policy.plan;

import io.drainproxy.config.Budget;
import io.drainproxy.config.Durations;
import io.drainproxy.config.Settings;
import io.drainproxy.config.UserError;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.Choice;
import io.drainproxy.tools.policy.Choices;
import io.drainproxy.tools.policy.Injection;
import io.drainproxy.tools.policy.clues.CloudBalancer;
import io.drainproxy.tools.policy.clues.Lag;
import io.drainproxy.tools.policy.clues.SpotNodes;
import io.drainproxy.tools.yaml.Node;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives {@link Times} a workload's clues, and says what was made of each. */
final class TimePlanner {
  private final Draft draft;
  private final Optional<Lag> seen;
  private final Optional<Node> spot;
  private final Times times;

  TimePlanner(Draft draft, List<Injection.Hook> hooks) {
    Workload workload = draft.workload;
    this.draft = draft;
    this.seen = Lag.longestOf(workload);
    this.spot = SpotNodes.askedBy(workload);
    this.times =
        new Times(
            workload.tree().settings(),
            workload.graceSeconds(),
            hooks.stream().map(hook -> hook.container().sleepSeconds().orElse(0)).toList(),
            Stream.concat(seen.stream(), remembered().stream())
                .max(Comparator.comparingLong(Lag::seconds)),
            spot.isPresent());
  }

  /** Returns the settings with their times, in the order in which a new sidecar lists them. */
  Map<String, String> plan() {
    Map<String, String> filled = times.fill(draft.variables);
    Map<String, String> timed = new LinkedHashMap<>();
    Stream.of(Settings.variableOf("ports"), Times.GRACE_PERIOD, Times.RESERVE)
        .filter(filled::containsKey)
        .forEach(name -> timed.put(name, ""));
    timed.putAll(filled);
    Budget budget = times.parser().load(timed).budget();
    if (budget.gracePeriod().toMillis() % 1000 != 0) {
      throw new UserError("grace-period must be whole seconds, as a pod's is");
    }
    explain(budget, timed);
    return timed;
  }

  /** Adds the lag to the choices that are stored, since its clue may not be in the next input. */
  Choices remember(Choices choices) {
    return times
        .lag()
        .map(lag -> choices.with(Choice.LAG, lag.setting().getValue()))
        .orElse(choices);
  }

  private Optional<Lag> remembered() {
    return draft
        .choices
        .get(Choice.LAG)
        .map(
            text ->
                Stream.of(CloudBalancer.values())
                    .filter(balancer -> balancer.toString().equals(text))
                    .map(balancer -> Lag.of(draft.root(), "", balancer))
                    .findFirst()
                    .orElseGet(
                        () ->
                            Lag.of(
                                "",
                                draft.root(),
                                "",
                                Node.of(text.replace("s", "")).integer().orElse(0))));
  }

  private void explain(Budget budget, Map<String, String> timed) {
    boolean derived = !Times.lagIsSet(draft.variables);
    long settle = budget.settleMin().toSeconds();
    if (derived && seen.isPresent() && settle >= seen.get().seconds()) {
      String preset =
          timed.containsKey(Times.BALANCER)
              ? " (balancer=%s)".formatted(timed.get(Times.BALANCER))
              : "";
      draft.note(
          seen.get().at(),
          "%s, so a drain waits %ds%s, in a grace period of %ds"
              .formatted(seen.get().cause(), settle, preset, budget.gracePeriod().toSeconds()));
    } else if (derived
        && timed.containsKey(Times.SETTLE_MIN)
        && times.sleeps().contains((int) settle)) {
      draft.note(draft.root(), "settle.min is %ds, as long as the sleep was".formatted(settle));
    }
    spot.filter(_ -> budget.deadline().toSeconds() <= SpotNodes.DEADLINE_SECONDS)
        .ifPresent(
            at ->
                draft.note(
                    at,
                    "it asks for spot nodes, which may grant only 15s, so the app is signalled within "
                        + Durations.format(budget.deadline())));
    if (draft.variables.containsKey(Times.GRACE_PERIOD)
        && budget.reserve().toSeconds() < times.forApp()) {
      draft.note(
          draft.root(),
          "this grace-period leaves the app %s to stop, where it had %ds; stop.reserve sets that"
              .formatted(Durations.format(budget.reserve()), times.forApp()));
    }
  }
}
