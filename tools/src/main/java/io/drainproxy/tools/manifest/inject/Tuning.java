package io.drainproxy.tools.manifest.inject;

import io.drainproxy.config.Budget;
import io.drainproxy.config.Durations;
import io.drainproxy.config.Settings;
import io.drainproxy.config.UserError;
import io.drainproxy.tools.manifest.model.Route;
import io.drainproxy.tools.manifest.model.SettingsCache;
import io.drainproxy.tools.manifest.model.Workload;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One pod's settings: those that the user gave, and those that follow from its manifest. */
final class Tuning {
  private static final String GRACE_PERIOD = "grace-period";
  private static final String SETTLE_MIN = "settle.min";
  private static final String READY_DELAY = "ready-delay";

  /** Time for an outside balancer's health checks to give up on a node. */
  private static final Duration LOCAL_READY_DELAY = Duration.ofSeconds(15);

  private final Workload workload;
  private final SettingsCache parser;
  private final Notes notes;
  private final Map<String, String> given;
  private final Map<String, String> variables = new LinkedHashMap<>();

  Tuning(Workload workload, Map<String, String> given, SettingsCache parser, Notes notes) {
    this.parser = parser;
    this.workload = workload;
    this.notes = notes;
    this.given = given;
    variables.put(Settings.variableOf("ports"), "");
    variables.put(Settings.variableOf(GRACE_PERIOD), Integer.toString(workload.graceSeconds()));
    variables.putAll(given);
  }

  Map<String, String> variables() {
    return variables;
  }

  void set(String key, Object value) {
    variables.put(Settings.variableOf(key), value.toString());
  }

  /** Returns the user's choice of one of the proxy's own ports, or else the nearest free one. */
  int port(String key, int usual, FreePorts free) {
    String chosen = given.getOrDefault(Settings.variableOf(key), "").strip();
    int wanted = chosen.matches("\\d{1,5}") ? Integer.parseInt(chosen) : usual;
    int port = free.take(wanted);
    if (!isGiven(key) && port != usual) {
      set(key, port);
    } else if (port != wanted) {
      throw workload.error(workload.spec(), "%s %d is in use in this pod".formatted(key, wanted));
    }
    return port;
  }

  /** Fills in the times, lengthening the grace period if they need it, and checks the whole. */
  Settings fit(int replacedSleep) {
    try {
      Duration settleMin = unhurried().settleMin();
      // The sleep was someone's measure of how long routing lags here.
      if (replacedSleep > settleMin.toSeconds() && !isGiven(SETTLE_MIN) && !isGiven("balancer")) {
        settleMin = Duration.ofSeconds(replacedSleep);
        derive(SETTLE_MIN, settleMin, "as long as the sleep was");
      }
      if (workload.routes().stream().anyMatch(Route::isLocal) && !isGiven(READY_DELAY)) {
        Duration delay = Collections.max(List.of(settleMin, LOCAL_READY_DELAY));
        derive(READY_DELAY, delay, "for externalTrafficPolicy: Local");
      }
      return attempt().orElseGet(this::lengthened);
    } catch (UserError e) {
      throw workload.error(workload.resource().root(), String.valueOf(e.getMessage()));
    }
  }

  private void derive(String key, Duration value, String reason) {
    set(key, Durations.format(value));
    notes.add(
        workload,
        "%s is %s, %s; --set %s=... overrides it"
            .formatted(key, Durations.format(value), reason, key));
  }

  private Optional<Settings> attempt() {
    try {
      return Optional.of(parser.load(variables));
    } catch (UserError e) {
      if (isGiven(GRACE_PERIOD)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private Settings lengthened() {
    Budget needs = unhurried();
    Duration settling = Collections.max(List.of(needs.settleMin(), needs.readyDelay()));
    long seconds = Budget.gracePeriodToSettle(settling).toSeconds();
    seconds = Math.max(seconds, workload.graceSeconds());
    set(GRACE_PERIOD, seconds);
    Settings settings = parser.load(variables);
    notes.add(
        workload,
        "raised the grace period from %ds to %ds, to have time to settle for %s"
            .formatted(workload.graceSeconds(), seconds, Durations.format(settling)));
    return settings;
  }

  /** Returns the times that the settings ask for when the grace period is no limit. */
  private Budget unhurried() {
    Map<String, String> relaxed = new HashMap<>(variables);
    relaxed.put(Settings.variableOf(GRACE_PERIOD), "30d");
    return parser.load(relaxed).budget();
  }

  private boolean isGiven(String key) {
    return given.containsKey(Settings.variableOf(key));
  }
}
