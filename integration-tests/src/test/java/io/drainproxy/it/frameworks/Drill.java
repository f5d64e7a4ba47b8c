package io.drainproxy.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.config.Settings;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Project;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs {@code drain-proxy drill} as a user does. */
final class Drill {
  static final Duration PATIENCE = Duration.ofMinutes(3);

  /** Runs the words that follow below a shell that stays, and passes no signal on. */
  static final List<String> DEAF_SHELL = List.of("sh", "-c", "\"$@\"; true", "sh");

  private final Map<String, String> environment =
      new HashMap<>(Map.of("JAVA_OPTS", "-XX:TieredStopAtLevel=1"));

  /**
   * What a drill printed.
   *
   * @param log the progress, and the output of the app and the sidecar
   */
  record Result(int exitCode, Json json, String log) {
    void assertOnlyTheBareRunLostRequests() {
      assertThat(json.number("bare.requests.lost")).as(log).isPositive();
      assertThat(json.number("protected.requests.lost")).as(json + log).isZero();
      assertThat(json.number("protected.clients.slow.sent")).isPositive();
      assertThat(json.text("protected.report.outcome")).isEqualTo("clean");
      assertThat(exitCode).as(log).isZero();
    }

    void assertOnlyTheBareRunLostJobs() {
      assertThat(json.number("bare.jobs.lost")).as(log).isPositive();
      assertThat(json.number("protected.jobs.accepted")).isPositive();
      assertThat(json.number("protected.jobs.lost")).as(log).isZero();
    }

    void assertOnlyTheProtectedRunPrinted(String text) {
      assertThat(log.substring(0, log.indexOf("Run 2"))).doesNotContain(text);
      assertThat(protectedLog()).contains(text);
    }

    String protectedLog() {
      return log.substring(log.indexOf("Run 2"));
    }
  }

  /** Returns the command that starts the Node app, which has slow requests and jobs. */
  static List<String> nodeApp(int port) {
    return Project.command(Needs.program("node"), Project.resource("frameworks/server.js"), port);
  }

  Drill set(String key, Object value) {
    environment.put(Settings.variableOf(key), value.toString());
    return this;
  }

  Drill inAPod() {
    environment.put("KUBERNETES_SERVICE_HOST", "127.0.0.1");
    return this;
  }

  Child start(Object... arguments) {
    return Child.startWith(environment, Project.LAUNCHER, "drill", Project.command(arguments));
  }

  /** Runs a drill that is expected to reach a verdict. */
  Result run(Object... arguments) {
    try (Child drill = start("--json", "--verbose", Project.command(arguments))) {
      int exitCode = drill.awaitExit(PATIENCE);
      assertThat(exitCode).as(drill.toString()).isIn(0, 1);
      assertThat(drill.stdout()).as(drill.toString()).hasLineCount(1);
      return new Result(exitCode, Json.parse(drill.stdout()), drill.stderr());
    }
  }
}
