package io.drainproxy.tools.manifest.plan;

import io.drainproxy.config.Durations;
import io.drainproxy.config.Settings;
import io.drainproxy.config.StopMethod;
import io.drainproxy.config.UserError;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Marker;
import io.drainproxy.tools.manifest.model.SettingsCache;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.plan.LeftAlone.Reason;
import io.drainproxy.tools.manifest.plan.Plan.Note;
import io.drainproxy.tools.manifest.plan.RoutePlanner.Routed;
import io.drainproxy.tools.manifest.yaml.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Decides for one workload that has no sidecar, or whose sidecar has just been taken out. */
public final class Planner {
  public static final int USUAL_METRICS_PORT = 9902;

  private static final String PORTS = Settings.variableOf("ports");

  /** The longest former grace period that can be doubled within what the sidecar's parser takes. */
  public static final Duration LONGEST_GRACE = Duration.ofDays(14);

  private final Workload workload;
  private final InjectOptions options;
  private final Optional<Existing> existing;
  private final SettingsCache parser;
  private final List<Note> notes = new ArrayList<>();

  private Planner(
      Workload workload, InjectOptions options, Optional<Existing> existing, SettingsCache parser) {
    this.workload = workload;
    this.options = options;
    this.existing = existing;
    this.parser = parser;
  }

  /**
   * Decides, and changes nothing.
   *
   * @throws UserError if the workload is malformed, or the settings are not valid
   */
  public static Decision decide(
      Workload workload, InjectOptions options, Optional<Existing> existing, SettingsCache parser) {
    return decide(workload, options, existing, parser, Optional.empty());
  }

  /** The same, with the keys that {@code --tls-secret} gives. */
  public static Decision decide(
      Workload workload,
      InjectOptions options,
      Optional<Existing> existing,
      SettingsCache parser,
      Optional<TlsSecrets> secrets) {
    Optional<LeftAlone> excluded = exclusion(workload);
    if (excluded.isPresent()) {
      return excluded.get();
    }
    try {
      return new Planner(workload, options, existing, parser).plan(secrets);
    } catch (Refusal refusal) {
      return refusal.decision();
    }
  }

  /** Returns the reason to leave a workload alone that no option overrides. */
  public static Optional<LeftAlone> exclusion(Workload workload) {
    Node spec = workload.spec();
    if (Choices.injectIs(workload, false)) {
      return excluded(workload, Reason.OPTED_OUT, Marker.INJECT.key() + " is false");
    }
    if (workload.isOwned()) {
      return excluded(workload, Reason.OWNED, "a controller owns it, and would undo any change");
    }
    if (spec.get("hostNetwork").isTrue()) {
      String why =
          "with hostNetwork the proxy's ports would be the node's, open to every pod on it";
      return excluded(workload, Reason.HOST_NETWORK, why);
    }
    if (spec.get("os", "name").text().equals("windows")
        || spec.get("nodeSelector", "kubernetes.io/os").text().equals("windows")) {
      return excluded(workload, Reason.WINDOWS, "the image runs only on Linux");
    }
    return Optional.empty();
  }

  private static Optional<LeftAlone> excluded(Workload workload, Reason reason, String why) {
    return Optional.of(new LeftAlone(reason, workload.resource().root().place(), why, ""));
  }

  private Plan plan(Optional<TlsSecrets> secrets) {
    FreePorts free = new FreePorts(workload);
    Map<String, String> variables = new LinkedHashMap<>();
    existing.ifPresent(old -> variables.putAll(old.variables()));
    variables.putAll(options.variables());
    ownPort("metrics.port", USUAL_METRICS_PORT, USUAL_METRICS_PORT, variables, free);
    ownPort(
        "admin.port", Container.DEFAULT_ADMIN_PORT, Container.USUAL_ADMIN_PORT, variables, free);
    Routed routed = new RoutePlanner(workload, options, existing, free, notes).plan();
    List<Front> fronts =
        secrets
            .map(tls -> tls.plan(workload, routed.fronts(), variables, notes))
            .orElse(routed.fronts());
    if (existing.isEmpty() || existing.get().isRerouted() || !fronts.equals(routed.fronts())) {
      variables.put(PORTS, fronts.stream().map(Front::toString).collect(Collectors.joining(",")));
    }
    requireFit(fronts, variables);
    HookPlanner.Hooks hooks =
        new HookPlanner(workload, options, existing, notes).plan(fronts, variables);
    Map<String, String> timed = timed(variables, hooks);
    Settings settings = parser.load(timed);
    notes.addAll(Cautions.of(workload, settings));
    return new Plan(
        routed.routing(),
        fronts,
        timed,
        settings,
        hooks.hooks(),
        hooks.keptSide(),
        settings.stop() instanceof StopMethod.BySignal
            ? Optional.of(signalled(fronts))
            : Optional.empty(),
        Sizing.of(workload, options.sizes(), existing.map(Existing::resources), notes),
        Traffic.areAllServed(workload, fronts),
        List.copyOf(notes));
  }

  /**
   * Takes the user's choice of one of the proxy's own ports, or the one that the pod's sidecar has,
   * or else the first free one from the usual number on.
   */
  private void ownPort(
      String key, int unset, int usual, Map<String, String> variables, FreePorts free) {
    String name = Settings.variableOf(key);
    Optional<Integer> chosen = Node.of(variables.getOrDefault(name, "").strip()).integer();
    if (chosen.isPresent() && !free.claim(chosen.get())) {
      throw new Refusal(
          Reason.DOES_NOT_FIT,
          workload.spec(),
          "%s %d is in use in this pod".formatted(key, chosen.get()),
          "choose another with --set %s=PORT".formatted(key));
    }
    if (!variables.containsKey(name) && !(existing.isPresent() && free.claim(unset))) {
      int port = free.take(usual);
      if (port != unset) {
        variables.put(name, Integer.toString(port));
      }
    }
  }

  private void requireFit(List<Front> fronts, Map<String, String> variables) {
    boolean hasWork =
        variables.keySet().stream()
                .anyMatch(name -> name.matches("DRAIN_(WORK_(CHECKS|NOTIFY)|STOP_(URL|PROCESS))"))
            || variables.keySet().containsAll(List.of("DRAIN_WORK_PRESET", "DRAIN_WORK_PORT"));
    if (fronts.isEmpty() && !hasWork) {
      throw new Refusal(
          Reason.NO_PORT,
          workload.resource().root(),
          "it has no TCP port to front",
          "declare its port or include its Service; for a worker, pass --set work.checks=URL");
    }
    // Its rules are fixed, and under STRICT mTLS they would refuse the sidecar's probes and hook.
    Node meshed = workload.annotation("sidecar.istio.io/status");
    if (existing.isEmpty() && meshed.isPresent()) {
      throw new Refusal(
          Reason.DOES_NOT_FIT,
          meshed,
          "Istio's proxy is written into it already, and would intercept the sidecar's probes",
          "run inject before istioctl kube-inject");
    }
    if (options.ordinary() && workload.runsToCompletion()) {
      throw new Refusal(
          Reason.DOES_NOT_FIT,
          workload.spec(),
          "an ordinary sidecar would keep the pod from ever completing",
          "leave out --ordinary");
    }
    if (workload.graceSeconds() > LONGEST_GRACE.toSeconds()) {
      throw new Refusal(
          Reason.DOES_NOT_FIT,
          workload.spec().get(Workload.GRACE_PERIOD),
          "its grace period is over %d days".formatted(LONGEST_GRACE.toDays()),
          "shorten it");
    }
  }

  /** Returns the settings with their times, in the order in which a new sidecar lists them. */
  private Map<String, String> timed(Map<String, String> variables, HookPlanner.Hooks hooks) {
    Times times = new Times(parser, workload.graceSeconds(), hooks);
    Map<String, String> chosen = new LinkedHashMap<>(variables);
    existing.ifPresent(
        old -> {
          Map<String, String> kept = times.chosenOf(old.variables());
          old.variables().keySet().stream()
              .filter(name -> !kept.containsKey(name) && !options.variables().containsKey(name))
              .forEach(chosen::remove);
        });
    Map<String, String> timed = new LinkedHashMap<>();
    List.of(PORTS, Times.GRACE_PERIOD, Times.RESERVE).forEach(name -> timed.put(name, ""));
    try {
      Map<String, String> filled = times.fill(chosen);
      timed.putAll(filled);
      timed.keySet().retainAll(filled.keySet());
      Settings settings = parser.load(timed);
      if (settings.budget().gracePeriod().toMillis() % 1000 != 0) {
        throw new UserError("grace-period must be whole seconds, as a pod's is");
      }
      Duration reserve = settings.budget().reserve();
      if (options.variables().containsKey(Times.GRACE_PERIOD)
          && reserve.compareTo(times.forApp()) < 0) {
        note(
            "this grace-period leaves the app %s to stop, where it had %s; stop.reserve sets that"
                .formatted(Durations.format(reserve), Durations.format(times.forApp())));
      }
    } catch (UserError e) {
      throw workload.error(workload.resource().root(), String.valueOf(e.getMessage()));
    }
    if (existing.isEmpty()
        && timed.containsKey(Times.SETTLE_MIN) != chosen.containsKey(Times.SETTLE_MIN)) {
      note("settle.min is %s, as long as the sleep was".formatted(timed.get(Times.SETTLE_MIN)));
    }
    return timed;
  }

  /** Signalling a process takes its uid, and finding it by its port takes its gid too. */
  private Container signalled(List<Front> fronts) {
    Optional<Front> first = fronts.stream().findFirst();
    Container app =
        workload
            .ownerOf(first.map(Front::original).orElse(0))
            .or(() -> first.flatMap(front -> workload.ownerOf(front.app())))
            .orElseThrow(
                () ->
                    new Refusal(
                        Reason.DOES_NOT_FIT,
                        workload.spec(),
                        "stop.signal: cannot tell which container is the app",
                        "name the others in --skip-containers"));
    for (String id : List.of("runAsUser", "runAsGroup")) {
      if (!workload.security(app, id).isPresent()) {
        throw new Refusal(
            Reason.DOES_NOT_FIT,
            app.node(),
            "stop.signal needs the proxy to run as the app's user and group",
            "set securityContext.%s of container %s".formatted(id, app.name()));
      }
    }
    return app;
  }

  private void note(String text) {
    notes.add(new Note(workload.resource().root(), text));
  }
}
