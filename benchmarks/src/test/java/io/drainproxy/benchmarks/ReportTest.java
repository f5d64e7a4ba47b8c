package io.drainproxy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

class ReportTest {
  @Test
  void showsTheMedianAndComparesItWithTheCheaperPeer() {
    Result result =
        new Result(
            Workload.COOKIES,
            Map.of(
                Proxy.DRAIN_PROXY, rounds(30, 10, 9),
                Proxy.NGINX, rounds(12),
                Proxy.HAPROXY, rounds(14, 16)));

    assertThat(markdown(result))
        .contains("| 8 KB of cookies | 10 (9-30) | 12 | 15 (14-16) |")
        .contains("| 8 KB of cookies | 1.2 |");
  }

  @Test
  void aPeerThatPoolsOrReadsNoHttpIsBesideTheRatioAndNotInIt() {
    Result result =
        new Result(
            Workload.NEW_CONNECTION,
            Map.of(
                Proxy.DRAIN_PROXY, rounds(10),
                Proxy.LAUNCHER, rounds(5),
                Proxy.NGINX, rounds(20),
                Proxy.NGINX_POOLED, rounds(5),
                Proxy.HAPROXY_POOLED, rounds(6),
                Proxy.HAPROXY_TCP, rounds(4)));

    assertThat(markdown(result, cheaperBy(Workload.COOKIES, 2)))
        .contains("**2 times**", "The worst row is **2**")
        .contains(
            "| Ratio | If peers may pool or translate | For drain-proxy, launcher | Against HAProxy, TCP mode |")
        .contains("| A new connection per request | 2 | 0.5 | 4 | 0.4 |")
        .contains("| 8 KB of cookies | 10 |  | 20 |  |  |  |")
        .contains("| Geometric mean | 2 | 1 |");
  }

  @Test
  void theHeadlineTakesInEveryRowAndTheWorstStandsBesideIt() {
    assertThat(
            markdown(
                cheaperBy(Workload.KEEP_ALIVE, 1),
                cheaperBy(Workload.H2_STREAMS, 16),
                cheaperBy(Workload.COOKIES, 0.5)))
        .contains("Over only 3 of the 19 rows", "**2 times**")
        .contains("The worst row is **0.5**: 8 KB of cookies.");
    assertThat(
            markdown(
                Stream.of(Workload.values()).map(row -> cheaperBy(row, 3)).toArray(Result[]::new)))
        .contains("Over all 19 rows", "**3 times**");
  }

  @Test
  void aVoidRowIsNamedAndTheOthersAreKept() {
    Map<Workload, String> voided = Map.of(Workload.COOKIES, "3 requests failed");

    assertThat(new Report(List.of(cheaperBy(Workload.UPLOAD, 2)), voided).markdown())
        .contains(
            "**Void: 8 KB of cookies.** 3 requests failed", "| 1 MiB uploads, 8 connections | 2 |");
    assertThat(new Report(List.of(), voided).markdown()).contains("Void").doesNotContain("times");
  }

  @Test
  void addedLatencyIsWhatADirectCallDoesNotTake() {
    Result result =
        new Result(
            Workload.LOW_RATE,
            Map.of(
                Proxy.DRAIN_PROXY, List.of(new Sample(10, 50, 0.25, 1, 50)),
                Proxy.NONE, List.of(new Sample(0, 50, 0.125, 0.25, 0))));

    assertThat(markdown(result)).contains("| 50 requests a second | 0.125 / 0.75 |");
  }

  @Test
  void everyRowHasAPeerInItsRatioAndVariantsOnlyWhereTheyDiffer() {
    assertThat(Workload.values()).allMatch(Proxy.HAPROXY::runsIn);
    assertThat(Stream.of(Workload.values()).filter(row -> !Proxy.NGINX.runsIn(row)))
        .containsExactly(Workload.IDLE);
    assertThat(Stream.of(Workload.values()).filter(Proxy.NGINX_POOLED::runsIn))
        .containsExactly(
            Workload.H2_STREAMS,
            Workload.H2_CONNECTIONS,
            Workload.NEW_CONNECTION,
            Workload.TLS_NEW_CONNECTION,
            Workload.IDLE);
  }

  @Test
  void theChartDrawsBarsInProportion() throws Exception {
    String svg = Chart.of(List.of(cheaperBy(Workload.KEEP_ALIVE, 2)));

    Document chart =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(svg)));
    assertThat(barWidth(chart, 2)).isEqualTo(2 * barWidth(chart, 1));
  }

  private static double barWidth(Document chart, int bar) {
    return Double.parseDouble(
        chart
            .getElementsByTagName("rect")
            .item(bar)
            .getAttributes()
            .getNamedItem("width")
            .getNodeValue());
  }

  private static String markdown(Result... results) {
    return new Report(List.of(results), Map.of()).markdown();
  }

  private static Result cheaperBy(Workload workload, double factor) {
    return new Result(
        workload, Map.of(Proxy.DRAIN_PROXY, rounds(10), Proxy.NGINX, rounds(10 * factor)));
  }

  private static List<Sample> rounds(double... cpuMicros) {
    return Arrays.stream(cpuMicros).mapToObj(cpu -> new Sample(cpu, 1000, 1, 2, 50)).toList();
  }
}
