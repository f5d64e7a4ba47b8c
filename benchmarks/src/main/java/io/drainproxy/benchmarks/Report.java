package io.drainproxy.benchmarks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/**
 * The results as Markdown.
 *
 * @param voided why each workload that has no result failed
 */
record Report(List<Result> results, Map<Workload, String> voided) {
  /** A column of ratios: the cheapest of the rivals, divided by one of our builds. */
  private record Ratio(String heading, Proxy ours, Predicate<Proxy> rivals) {
    OptionalDouble of(Result result) {
      return result.advantage(ours, rivals);
    }
  }

  private static final Ratio LIKE_WITH_LIKE = new Ratio("Ratio", Proxy.DRAIN_PROXY, Proxy::isPeer);

  String markdown() {
    return headline()
        + voided.entrySet().stream()
            .map(row -> "\n**Void: " + row.getKey().title + ".** " + row.getValue() + "\n")
            .collect(Collectors.joining())
        + (results.isEmpty() ? "" : tables());
  }

  /** The mean never stands without the worst row, nor without saying if rows are missing. */
  private String headline() {
    List<Result> rows = results.stream().filter(row -> LIKE_WITH_LIKE.of(row).isPresent()).toList();
    if (rows.isEmpty()) {
      return "";
    }
    Result worst =
        rows.stream()
            .min(Comparator.comparingDouble(row -> LIKE_WITH_LIKE.of(row).orElseThrow()))
            .orElseThrow();
    int all = Workload.values().length;
    return "\nOver %s rows, the better peer spends **%s times** the CPU per request of drain-proxy, as a geometric mean. The worst row is **%s**: %s.\n"
        .formatted(
            rows.size() == all ? "all " + all : "only " + rows.size() + " of the " + all,
            format(mean(LIKE_WITH_LIKE)),
            format(LIKE_WITH_LIKE.of(worst)),
            worst.title());
  }

  private String tables() {
    List<Result> withBaseline =
        results.stream().filter(result -> result.rounds().containsKey(Proxy.NONE)).toList();
    return section(
            "CPU per request, µs: median (least-greatest)",
            byProxy(results, (result, proxy) -> result.spread(proxy, Sample::cpuMicros).toString()))
        + section(
            "The better peer's CPU per request divided by ours: above 1, ours is cheaper", ratios())
        + section(
            "Requests a second",
            byProxy(
                results,
                (result, proxy) -> Spread.format(result.spread(proxy, Sample::perSecond).median())))
        + section(
            "Latency, ms: p50 / p99",
            byProxy(results, (result, proxy) -> latency(result, proxy, false)))
        + (withBaseline.isEmpty()
            ? ""
            : section(
                "Latency added to a direct call, ms: p50 / p99",
                byProxy(withBaseline, (result, proxy) -> latency(result, proxy, true))))
        + section(
            "Peak resident memory, MiB",
            byProxy(
                results,
                (result, proxy) -> Spread.format(result.spread(proxy, Sample::mebibytes).max())));
  }

  private Table ratios() {
    List<Ratio> columns = new ArrayList<>(List.of(LIKE_WITH_LIKE));
    List<Proxy> ran = proxies(results);
    if (ran.stream().anyMatch(Proxy::isBeside)) {
      columns.add(
          new Ratio(
              "If peers may pool or translate",
              Proxy.DRAIN_PROXY,
              proxy -> proxy.isPeer() || proxy.isBeside()));
    }
    for (Proxy proxy : ran) {
      if (proxy == Proxy.HAPROXY_TCP) {
        columns.add(new Ratio("Against " + proxy.title, Proxy.DRAIN_PROXY, proxy::equals));
      } else if (proxy.isOurs() && proxy != Proxy.DRAIN_PROXY) {
        columns.add(new Ratio("For " + proxy.title, proxy, Proxy::isPeer));
      }
    }
    Table table = new Table(Table.cells("Workload", columns, Ratio::heading));
    results.forEach(
        row -> table.row(Table.cells(row.title(), columns, ratio -> format(ratio.of(row)))));
    table.row(Table.cells("Geometric mean", columns, ratio -> format(mean(ratio))));
    table.row(Table.cells("The worst row", columns, ratio -> format(column(ratio).min())));
    return table;
  }

  private OptionalDouble mean(Ratio ratio) {
    return column(ratio).map(Math::log).average().stream().map(Math::exp).findAny();
  }

  private DoubleStream column(Ratio ratio) {
    return results.stream().flatMapToDouble(row -> ratio.of(row).stream());
  }

  private static String latency(Result result, Proxy proxy, boolean added) {
    List<String> percentiles = new ArrayList<>();
    for (ToDoubleFunction<Sample> figure :
        List.<ToDoubleFunction<Sample>>of(Sample::p50Millis, Sample::p99Millis)) {
      double direct = added ? result.spread(Proxy.NONE, figure).median() : 0;
      percentiles.add(Spread.format(result.spread(proxy, figure).median() - direct));
    }
    return String.join(" / ", percentiles);
  }

  private static Table byProxy(List<Result> rows, BiFunction<Result, Proxy, String> cell) {
    List<Proxy> proxies = proxies(rows);
    Table table = new Table(Table.cells("Workload", proxies, proxy -> proxy.title));
    for (Result row : rows) {
      table.row(
          Table.cells(
              row.title(),
              proxies,
              proxy -> row.rounds().containsKey(proxy) ? cell.apply(row, proxy) : ""));
    }
    return table;
  }

  private static List<Proxy> proxies(List<Result> rows) {
    return rows.stream().flatMap(row -> row.proxies().stream()).distinct().sorted().toList();
  }

  private static String format(OptionalDouble value) {
    return value.isPresent() ? Spread.format(value.getAsDouble()) : "";
  }

  static String section(String title, Table table) {
    return "\n### " + title + "\n\n" + table;
  }
}
