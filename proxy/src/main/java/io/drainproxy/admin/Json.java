package io.drainproxy.admin;

import static io.drainproxy.config.Durations.seconds;

import io.drainproxy.drain.Outcome;
import io.drainproxy.drain.Progress;
import io.drainproxy.drain.Report;
import io.drainproxy.relay.Load;
import io.drainproxy.wire.Kind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/** The status page and the report, as JSON. */
public final class Json {
  private static final JSON WRITER = JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES);

  private Json() {}

  /** Returns the report on one line. */
  public static String report(Report report) {
    return WRITER.asString(fields(report));
  }

  static String status(
      Progress progress, Load load, List<Load.Holder> holders, List<String> checks) {
    Map<String, Object> status = new LinkedHashMap<>();
    status.put("phase", progress.phase().label());
    Map<String, OptionalDouble> work = new LinkedHashMap<>();
    checks.forEach(check -> work.put(check, OptionalDouble.empty()));
    progress
        .current()
        .ifPresent(
            current -> {
              status.put("trigger", current.report().trigger().label());
              status.put("elapsed_seconds", seconds(current.elapsed()));
              status.put("time_left_seconds", seconds(current.timeLeft()));
              work.putAll(current.report().pendingWork());
            });
    status.put("connections", load.connections());
    Map<String, Integer> inFlight = new LinkedHashMap<>();
    for (Kind kind : Kind.values()) {
      inFlight.put(kind.label(), load.inFlight(kind));
    }
    status.put("in_flight", inFlight);
    status.put("holding", holders.stream().map(Json::fields).toList());
    status.put("pending_work", counts(work));
    progress.last().ifPresent(last -> status.put("last_drain", fields(last)));
    return WRITER.asString(status);
  }

  private static Map<String, Object> fields(Load.Holder holder) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("kind", holder.kind().label());
    fields.put("port", holder.port());
    if (holder.method() != null && holder.path() != null) {
      fields.put("method", holder.method());
      fields.put("path", holder.path());
    }
    fields.put("age_seconds", seconds(holder.age()));
    fields.put("client", holder.client());
    return fields;
  }

  private static Map<String, Object> fields(Report report) {
    Map<String, Double> phases = new LinkedHashMap<>();
    report.phases().forEach((phase, time) -> phases.put(phase.label(), seconds(time)));
    Map<String, Integer> cut = new LinkedHashMap<>();
    report.cut().counts().forEach((kind, count) -> cut.put(kind.label(), count));

    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("event", "drain");
    fields.put("trigger", report.trigger().label());
    report.outcome().map(Outcome::label).ifPresent(outcome -> fields.put("outcome", outcome));
    fields.put("seconds", seconds(report.total()));
    fields.put("phase_seconds", phases);
    fields.put("late_requests", report.lateRequests());
    fields.put("last_arrival_seconds", seconds(report.lastArrival()));
    fields.put("cut", cut);
    fields.put("pending_work", counts(report.pendingWork()));
    fields.put("app", report.app().label());
    fields.put("advice", report.advice());
    return fields;
  }

  private static Map<String, @Nullable Number> counts(Map<String, OptionalDouble> work) {
    Map<String, @Nullable Number> counts = new LinkedHashMap<>();
    work.forEach(
        (check, count) -> counts.put(check, count.isEmpty() ? null : plain(count.getAsDouble())));
    return counts;
  }

  /** Writes 2 for 2.0. */
  private static Number plain(double value) {
    if (value == (double) (long) value) {
      return (long) value;
    }
    return value;
  }
}
