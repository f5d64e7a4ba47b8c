package io.drainproxy.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TerminationMessageTest {
  private static final String ADVICE = "raise the grace period ".repeat(8).strip();

  @Test
  void aShortReportIsLeftWhole() {
    DrainReport report = report(List.of(), List.of(ADVICE), 1);
    assertThat(TerminationMessage.of(report)).isEqualTo(Json.write(report));
  }

  @Test
  void aSpoiledOneKeepsItsCountsItsFirstLossAndItsFirstAdvice() {
    DrainReport report = report(lost("/orders"), List.of(ADVICE, ADVICE + "!", ADVICE + "?"), 1);

    DrainReport read = throughTheKubelet(report);

    assertThat(read).usingRecursiveComparison().ignoringFields("lost", "advice").isEqualTo(report);
    assertThat(read.lost()).containsExactly(report.lost().getFirst());
    assertThat(read.advice()).containsExactly(ADVICE);
    assertThat(TerminationMessage.of(report)).contains("\"abridged\":true");
  }

  @Test
  void longAdviceEndsAtAWord() {
    DrainReport read = throughTheKubelet(report(List.of(), List.of("wait ".repeat(200)), 1));
    assertThat(read.advice().getFirst()).startsWith("wait wait").endsWith(" wait...");
  }

  @Test
  void noTextAndNoNumberOfChecksMakesItTooLong() {
    String text = "é\"\u0001".repeat(300);
    DrainReport report = report(lost(text), List.of(text, text), 100);

    DrainReport read = throughTheKubelet(report);

    assertThat(read.outcome()).isEqualTo("deadline");
    assertThat(read.results()).isEqualTo(report.results());
  }

  /** Cuts the message as the kubelet does in a pod of 16 containers. */
  private static DrainReport throughTheKubelet(DrainReport report) {
    byte[] file = (TerminationMessage.of(report) + "\n").getBytes(UTF_8);
    String kept = new String(file, 0, Math.min(file.length, 12 * 1024 / 16), UTF_8);
    return Json.read(kept, DrainReport.class).orElseThrow();
  }

  private static List<ExchangeLine> lost(String path) {
    return Collections.nCopies(5, new ExchangeLine("cut", "request", 8000, "GET", path, 1.5, null));
  }

  private static DrainReport report(List<ExchangeLine> lost, List<String> advice, int checks) {
    return new DrainReport(
        "drain",
        "hook",
        "deadline",
        25.125,
        Map.of("settling", 5.125, "draining", 19.125, "stopping", 0.875),
        300,
        0.5,
        Map.of("delivered", 12_000L, "cut", 5L, "app_failed", 2L),
        lost,
        Map.of("request", 5L),
        IntStream.range(0, checks).boxed().collect(Collectors.toMap(i -> "check-" + i, _ -> 2)),
        "gone",
        advice);
  }
}
