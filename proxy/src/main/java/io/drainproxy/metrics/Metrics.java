package io.drainproxy.metrics;

import io.drainproxy.config.Durations;
import io.drainproxy.config.Settings;
import io.drainproxy.config.WorkCheck;
import io.drainproxy.connection.Load;
import io.drainproxy.connection.PortCounters;
import io.drainproxy.drain.Outcome;
import io.drainproxy.drain.Phase;
import io.drainproxy.exchange.Kind;
import io.drainproxy.exchange.Result;
import io.drainproxy.log.ProcessLog;
import io.drainproxy.protocol.Refusal;
import io.drainproxy.redirect.Unrouted;
import io.drainproxy.report.DrainReport;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** The meters. None is touched by a request: each reads the figures that a scrape brings. */
public final class Metrics {
  /** The media type of {@link #scrape}'s text. */
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private Figures figures;

  /** Registers every series, so that each counter is seen at zero before it first rises. */
  public Metrics(Figures first, Settings settings, Build build) {
    this.figures = first;
    for (int index = 0; index < first.load().ports().size(); index++) {
      registerPort(index);
    }
    registerRejections();
    registerDrains();
    counter(
        "drain_log_dropped_lines",
        "Log lines dropped because standard output was not being read.",
        _ -> ProcessLog.droppedLines());
    gauge(
        "drain_deadline_seconds",
        "How long a drain waits before the app is signalled.",
        _ -> Durations.seconds(settings.budget().deadline()));
    gauge(
        "drain_start_time_seconds",
        "When the sidecar started, since the Unix epoch.",
        _ -> build.startedAt().getEpochSecond());
    // Micrometer drops "_info" from a name, and adds it for ".info".
    gauge("drain_build.info", "1, with the sidecar's version.", _ -> 1, "version", build.version());
    for (String check : settings.work().checks().stream().map(WorkCheck::name).toList()) {
      gauge(
          "drain_pending_work",
          "Background work that a check last reported in this drain; NaN without an answer.",
          f -> pendingWork(f, check),
          "check",
          check);
    }
    // Micrometer has no histogram that reads its buckets from elsewhere.
    registry.getPrometheusRegistry().register(this::durations);
  }

  public synchronized String scrape(Figures now) {
    figures = now;
    return registry.scrape(CONTENT_TYPE);
  }

  private void registerPort(int index) {
    String port = Integer.toString(port(figures, index).ledger().port());
    for (Kind kind : Kind.values()) {
      gauge(
          "drain_in_flight",
          "Requests, streams and opaque connections in flight.",
          f -> port(f, index).ledger().inFlight().getOrDefault(kind, 0),
          "port",
          port,
          "kind",
          kind.label());
    }
    for (Result result : Result.values()) {
      counter(
          "drain_exchanges",
          "Requests, streams and opaque connections that have ended, by their result.",
          f -> port(f, index).ledger().results().getOrDefault(result, 0L),
          "port",
          port,
          "result",
          result.label());
    }
    gauge(
        "drain_routed",
        "1 while new connections pass through the proxy.",
        f -> port(f, index).unrouted() == null ? 1 : 0,
        "port",
        port);
    for (Unrouted reason : Unrouted.values()) {
      gauge(
          "drain_unrouted",
          "1 for the reason why new connections do not pass through the proxy.",
          f -> port(f, index).unrouted() == reason ? 1 : 0,
          "port",
          port,
          "reason",
          reason.label());
    }
    gauge(
        "drain_connections",
        "Open client connections.",
        f -> port(f, index).ledger().connections(),
        "port",
        port);
    counter(
        "drain_requests",
        "HTTP/1 requests and HTTP/2 streams taken.",
        f -> port(f, index).counters().requests(),
        "port",
        port);
    counter(
        "drain_overlong_requests",
        "Requests that took longer than a drain waits.",
        f -> port(f, index).counters().overlong(),
        "port",
        port);
    counter(
        "drain_app_connect_errors",
        "Clients for which no connection to the app could be made.",
        f -> port(f, index).counters().connectErrors(),
        "port",
        port);
  }

  private void registerRejections() {
    for (Refusal refusal : Refusal.values()) {
      if (refusal != Refusal.APP_UNREACHABLE) {
        rejected(
            refusal.label(), f -> sum(f, totals -> totals.refusals().getOrDefault(refusal, 0L)));
      }
    }
    rejected("connection_limit", f -> sum(f, PortCounters.Totals::overLimit));
    rejected("untrusted", Figures::untrusted);
  }

  private void rejected(String reason, ToLongFunction<Figures> value) {
    counter(
        "drain_rejected",
        "Requests and connections that the proxy refused.",
        value,
        "reason",
        reason);
  }

  private void registerDrains() {
    for (Phase phase : Phase.values()) {
      gauge(
          "drain_phase",
          "1 for the current phase.",
          f -> f.progress().phase() == phase ? 1 : 0,
          "phase",
          phase.label());
    }
    for (Phase phase : List.of(Phase.SETTLING, Phase.DRAINING, Phase.STOPPING)) {
      gauge(
          "drain_phase_duration_seconds",
          "Time spent in each phase of the current or last drain.",
          f -> f.progress().latest().map(r -> r.phaseSeconds().get(phase.label())).orElse(0.0),
          "phase",
          phase.label());
    }
    for (Outcome outcome : Outcome.values()) {
      counter(
          "drain_drains",
          "Drains, by how their waiting ended.",
          f -> f.progress().outcomes().getOrDefault(outcome, 0L),
          "outcome",
          outcome.label());
    }
    for (Kind kind : Kind.values()) {
      counter(
          "drain_cut",
          "Requests and streams that a drain cut short.",
          f -> f.progress().cut().getOrDefault(kind, 0L),
          "kind",
          kind.label());
    }
    counter(
        "drain_late_requests",
        "Requests that arrived after a drain had started.",
        f -> f.progress().lateRequests());
    gauge(
        "drain_last_arrival_seconds",
        "How long after the start of the current or last drain its last request arrived.",
        f -> f.progress().latest().map(DrainReport::lastArrivalSeconds).orElse(0.0));
  }

  private HistogramSnapshot durations() {
    List<Double> bounds = new ArrayList<>(PortCounters.BUCKETS);
    bounds.add(Double.POSITIVE_INFINITY);
    HistogramSnapshot.Builder histogram =
        HistogramSnapshot.builder()
            .name("drain_request_duration_seconds")
            .help("Time from a request's first byte to the end of its response.");
    for (Load.OfPort port : figures.load().ports()) {
      histogram.dataPoint(
          HistogramSnapshot.HistogramDataPointSnapshot.builder()
              .labels(Labels.of("port", Integer.toString(port.ledger().port())))
              .classicHistogramBuckets(
                  ClassicHistogramBuckets.of(bounds, port.counters().durations()))
              .sum(port.counters().durationSeconds())
              .build());
    }
    return histogram.build();
  }

  private void gauge(String name, String help, ToDoubleFunction<Figures> value, String... tags) {
    Gauge.builder(name, this, self -> value.applyAsDouble(self.figures))
        .description(help)
        .tags(tags)
        .register(registry);
  }

  private void counter(String name, String help, ToLongFunction<Figures> value, String... tags) {
    FunctionCounter.builder(name, this, self -> (double) value.applyAsLong(self.figures))
        .description(help)
        .tags(tags)
        .register(registry);
  }

  private static Load.OfPort port(Figures figures, int index) {
    return figures.load().ports().get(index);
  }

  private static long sum(Figures figures, ToLongFunction<PortCounters.Totals> value) {
    return figures.load().ports().stream().map(Load.OfPort::counters).mapToLong(value).sum();
  }

  private static double pendingWork(Figures figures, String check) {
    return figures
        .progress()
        .current()
        .map(current -> current.report().pendingWork().get(check))
        .map(Number::doubleValue)
        .orElse(Double.NaN);
  }
}
