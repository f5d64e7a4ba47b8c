package io.drainproxy.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Certificate;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.HttpApp;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Unchecked;
import io.drainproxy.it.support.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DrillIT {
  private final int port = Ports.free();

  @Test
  void onATerminalTheBuiltInAppLosesWorkBareAndNoneBehindTheProxy() {
    Needs.linux();
    var terminal = Map.of("TERM", "xterm", "NO_COLOR", "", "LAUNCHER", Project.LAUNCHER.toString());
    String script = Needs.program("script");
    try (Child drill =
        Child.startWith(terminal, script, "-qec", "\"$LAUNCHER\" drill", "/dev/null")) {
      assertThat(drill.awaitExit(Drill.PATIENCE)).as(drill.toString()).isZero();

      assertThat(drill.stdout()).contains("\r\033[K", "\033[32mPASS", " answered, ");
      assertThat(drill.stdout().replaceAll("\033\\[\\d*[mK]", ""))
          .containsPattern("Short requests +[1-9]\\d* of +\\d+ +0 of +[1-9]")
          .containsPattern("Keep-alive requests +[1-9]\\d* of +\\d+ +0 of +[1-9]")
          .containsPattern("Slow requests +[1-9]\\d* of +\\d+ +0 of +[1-9]")
          .containsPattern("Background jobs +[1-9]\\d* of +\\d+ +0 of +[1-9]")
          .containsSubsequence("Timeline", "settling", "draining", "stopping");
    }
  }

  @Test
  void aGracePeriodThatIsTooShortFailsTheDrillInPlainText() {
    try (Child drill = new Drill().set("grace-period", "3s").start("--lag", "500ms")) {
      assertThat(drill.awaitExit(Drill.PATIENCE)).as(drill.toString()).isEqualTo(1);

      assertThat(drill.stdout())
          .contains("FAIL: behind drain-proxy it lost", "cut off", "Advice: ")
          .doesNotContain("\033", "\r");
    }
  }

  @Test
  void aDrillThatItselfRunsInAPodStillRehearsesADeletionAndNotARestart() {
    new Drill()
        .inAPod()
        .set("settle.min", "1s")
        .run("--port", port, "--path=/slow?seconds=8", "--lag=500ms", "--", Drill.nodeApp(port))
        .assertOnlyTheBareRunLostRequests();
  }

  @Test
  void overHttp2AnAppLosesRequestsBareAndNoneBehindTheProxy() {
    String app = Project.resource("frameworks/protocols.js");

    Drill.Result result =
        new Drill()
            .set("settle.min", "1s")
            .run(
                "--port",
                port,
                "--protocol=http2",
                "--path=/slow",
                "--lag=500ms",
                Needs.program("node"),
                app,
                port);

    result.assertOnlyTheBareRunLostRequests();
    assertThat(result.log()).contains("spoke 2.0");
  }

  @Test
  void givenTheAppsKeyTheSidecarDrainsInsideTls() {
    Certificate key = Certificate.forName("localhost");
    String app = Project.resource("frameworks/protocols.js");

    Drill.Result result =
        new Drill()
            .set("settle.min", "1s")
            .set("tls.cert", key.cert().toString())
            .set("tls.key", key.key().toString())
            .run(
                "--port",
                port,
                "--protocol=http2",
                "--tls",
                "--path=/slow",
                "--lag=500ms",
                Needs.program("node"),
                app,
                port,
                key.cert(),
                key.key());

    result.assertOnlyTheBareRunLostRequests();
  }

  @Test
  void aBusyPortIsRefusedBeforeAnythingIsSentToIt() {
    try (HttpApp other = new HttpApp()) {
      assertThat(errorOf("--port", other.port(), "--", "true")).contains("already in use");
    }
  }

  @Test
  void aCommandThatDoesNotExistIsNamed() {
    assertThat(errorOf("--port", port, "--", "./no-such-app")).contains("no-such-app");
  }

  @Test
  void anAppThatFailsToStartHasItsLastWordsShown() {
    try (Child drill = new Drill().start("--port", port, "sh", "-c", "echo no database; exit 3")) {
      assertThat(drill.awaitExit()).isEqualTo(2);
      assertThat(drill.stderr()).contains("app | no database", "exited with code 3");
    }
  }

  @Test
  void anAppThatNeverListensIsGivenUpOn() {
    assertThat(errorOf("--port", port, "--start-timeout", "1s", "--", "sleep", "600"))
        .contains("did not listen on port " + port);
  }

  @Test
  void anAppThatDetachesIsRefusedAndNotLeftBehind(@TempDir Path dir) {
    Needs.linux();
    Path pid = dir.resolve("pid");

    assertThat(errorOf("--port", port, "sh", "-c", "sleep 600 >/dev/null & echo $! >\"$0\"", pid))
        .contains("must stay in the foreground");
    awaitGone(Long.parseLong(Unchecked.get(() -> Files.readString(pid)).strip()));
  }

  @Test
  void aMistypedPathIsAnErrorAndNotAPass() {
    assertThat(errorOf("--port", port, "--path", "/slwo", "--", Drill.nodeApp(port)))
        .contains("GET /slwo (--path) was answered 404");
  }

  @Test
  void anInterruptLeavesNoProcessAndNoVerdict() {
    Needs.linux();
    try (Child drill = new Drill().start("--lag", "0")) {
      drill.awaitOutput("settling");
      List<ProcessHandle> pod = ProcessHandle.of(drill.pid()).orElseThrow().descendants().toList();
      assertThat(pod).hasSize(2);

      // The JVM treats SIGINT alike, but a build that runs in the background ignores that one.
      drill.terminate();

      assertThat(drill.awaitExit()).isEqualTo(143);
      pod.forEach(process -> awaitGone(process.pid()));
      assertThat(drill.output()).doesNotContain("PASS", "FAIL", "Exception");
    }
  }

  @Test
  void otherMachinesCannotReachTheAppThroughTheSidecar() {
    Needs.linux();
    String ss = Needs.program("ss");
    try (Child drill = new Drill().start("--lag", "0")) {
      drill.awaitOutput("settling");
      List<String> listeners = Child.run(ss, "-Hltnp").lines().toList();

      assertThat(ProcessHandle.of(drill.pid()).orElseThrow().descendants())
          .flatMap(
              pod -> listeners.stream().filter(l -> l.contains("=" + pod.pid() + ",")).toList())
          .hasSizeGreaterThan(1)
          .allSatisfy(listener -> assertThat((String) listener).contains("127.0.0.1"));
    }
  }

  private static String errorOf(Object... arguments) {
    try (Child drill = new Drill().start(arguments)) {
      assertThat(drill.awaitExit()).as(drill.toString()).isEqualTo(2);
      assertThat(drill.stderr()).hasLineCount(1);
      return drill.stderr();
    }
  }

  /** A zombie that nothing reaps still counts as alive, but has no command any more. */
  private static void awaitGone(long pid) {
    Wait.until(
        "process " + pid + " is gone",
        () -> ProcessHandle.of(pid).flatMap(process -> process.info().command()).isEmpty());
  }
}
