package io.drainproxy.tools.drill;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import tools.jackson.jr.ob.JSON;

/** A drill's result for programs. */
final class JsonResult {
  private JsonResult() {}

  static String of(Comparison result) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("passed", result.passed());
    json.put("lag_seconds", Stopwatch.secondsOf(result.plan().lag()));
    json.put("grace_period_seconds", Stopwatch.secondsOf(result.settings().budget().gracePeriod()));
    json.put("bare", run(result, result.bare()));
    json.put("protected", run(result, result.proxied()));
    json.put("advice", result.advice());
    return JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES).asString(json);
  }

  private static Map<String, Object> run(Comparison result, Run run) {
    Tally tally = run.tally();
    Map<String, Object> clients = new LinkedHashMap<>();
    for (ClientKind kind : result.plan().paths().keySet()) {
      clients.put(nameOf(kind), counts("sent", tally.sent(kind), tally.lost(kind)));
    }
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("requests", counts("sent", tally.sent(), tally.lost()));
    json.put("clients", clients);
    json.put("causes", tally.causes());
    if (result.hasJobs()) {
      json.put("jobs", counts("accepted", tally.jobsAccepted(), tally.jobsUnfinished()));
    }
    json.put("app", nameOf(run.ending()));
    json.put("app_gone_seconds", rounded(run.appGone()));
    json.put("pod_gone_seconds", rounded(run.podGone()));
    if (run.report().has("outcome")) {
      json.put("report", run.report().map());
    }
    return json;
  }

  private static Map<String, Object> counts(String whole, int total, int lost) {
    Map<String, Object> counts = new LinkedHashMap<>();
    counts.put(whole, total);
    counts.put("lost", lost);
    return counts;
  }

  private static double rounded(double seconds) {
    return Math.round(seconds * 100) / 100.0;
  }

  private static String nameOf(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
