package io.drainproxy.tools.reports;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.tools.Cli;
import io.drainproxy.tools.kube.FakeKubectl;
import io.drainproxy.tools.kube.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportsCommandTest {
  private static final String LOSSY =
      """
      {"event":"drain","outcome":"lossy","seconds":5.25,"results":{"app_failed":1},"advice":["wait\\nlonger"],\
      "lost":[{"result":"app_failed","kind":"request","method":"GET","path":"/\\u001b[2J\\u202e","age_seconds":2}]}\
      """;
  private static final String FIRST_RELEASE =
      "{\"event\":\"drain\",\"outcome\":\"deadline\",\"seconds\":25,\"cut\":{\"request\":2}}";

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private FakeKubectl kubectl;

  @BeforeEach
  void recordEvents(@TempDir Path folder) {
    kubectl =
        new FakeKubectl(folder)
            .answer(
                "source",
                list(reportEvent("web-a", "Pod web-a: lossy. " + LOSSY), reportEvent("x", "{oops")))
            .answer(
                "reason",
                list(
                    hookEvent("web-a", "drain-proxy"),
                    hookEvent("web-b", "drain-proxy"),
                    hookEvent("web-c", "app")));
  }

  @Test
  void eachDrainIsShownOnceAndItsTextStaysText() {
    assertThat(run()).isZero();

    assertThat(out.toString())
        .isEqualTo(
            """
            2030-01-01T10:00:00Z  web-b  its hook failed: the drain was spoiled, or the sidecar was down
            2030-01-01T10:00:01Z  web-a  lossy after 5.3s: app_failed 1
                app_failed: GET /?[2J?, 2.0s old
                advice: wait?longer
            """);
  }

  @Test
  void anUnverifiedDrainIsShownAndDoesNotExplainAFailedHook() {
    String report = LOSSY.replace("lossy", "unverified").replace("app_failed", "unverified");
    kubectl.answer("source", list(reportEvent("web-a", report)));

    assertThat(run()).isZero();

    assertThat(out.toString())
        .contains("web-a  unverified after 5.3s: unverified 1", "web-a  its hook failed");
  }

  @Test
  void jsonHasTheWholeReport() {
    assertThat(run("--json", "-A")).isZero();

    List<Json> lines = out.toString().lines().map(Json::parse).toList();
    assertThat(lines)
        .extracting(line -> line.text("outcome"))
        .containsExactly("hook_failed", "lossy");
    assertThat(lines.getLast().text("workload")).isEqualTo("Deployment/web");
    assertThat(lines.getLast().items("report", "lost").getFirst().text("path"))
        .startsWith("/\033[2J");
    assertThat(kubectl.calls()).anyMatch(call -> call.contains("--raw /api/v1/events?"));
  }

  @Test
  void eventsThatMayNotBeReadAreNotTakenForNone() {
    kubectl.fail("source", "Error from server (Forbidden): events is forbidden: User \"a\"");

    assertThat(run()).isEqualTo(2);
    assertThat(err.toString()).startsWith("drain-proxy: access is denied");
  }

  @Test
  void aWatchReadsPodsTooAndShowsAReportFromBothSourcesOnce() {
    kubectl
        .answer("/pods?", list(endedPod("web-a", LOSSY), endedPod("old", FIRST_RELEASE)))
        .fail("watch=1", "Error from server (Forbidden): that is all");

    assertThat(run("--watch")).isEqualTo(2);

    assertThat(out.toString())
        .containsOnlyOnce("web-a")
        .contains("old  deadline after 25.0s: cut request 2");
  }

  private int run(String... options) {
    String[] line =
        Stream.concat(Stream.of("reports", kubectl.option()), Stream.of(options))
            .toArray(String[]::new);
    return new Cli().run(new PrintWriter(out), new PrintWriter(err), line);
  }

  private static String list(String... items) {
    return "{\"items\":[" + String.join(",", items) + "]}";
  }

  private static String reportEvent(String pod, String message) {
    return """
        {"metadata":{"namespace":"shop"},"lastTimestamp":"2030-01-01T10:00:01Z","message":%s,
         "involvedObject":{"kind":"Deployment","name":"web"},"related":{"name":"%s"}}
        """
        .formatted(new Json(message), pod);
  }

  private static String hookEvent(String pod, String container) {
    return """
        {"metadata":{"namespace":"shop"},"lastTimestamp":"2030-01-01T10:00:00Z",
         "involvedObject":{"name":"%s","fieldPath":"spec.initContainers{%s}"}}
        """
        .formatted(pod, container);
  }

  private static String endedPod(String name, String report) {
    return """
        {"metadata":{"namespace":"shop","name":"%s"},"spec":{"initContainers":[{"name":"drain-proxy"}]},
         "status":{"initContainerStatuses":[{"name":"drain-proxy","state":{"terminated":{"message":%s}}}]}}
        """
        .formatted(name, new Json(report));
  }
}
