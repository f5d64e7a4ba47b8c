package io.drainproxy.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** The Spring Boot app, alone or with a sidecar in front of it. */
final class SpringPod implements AutoCloseable {
  private static final Path JAR =
      Project.ROOT.resolve("integration-tests/spring-app/target/spring-app.jar");

  // A start keeps a core busy for seconds, and the tests that are already running need one too.
  private static final Semaphore STARTING = new Semaphore(1, true);

  private final int appPort = Ports.free();
  private final SidecarSetup setup = Sidecar.inFrontOf(appPort).set("grace-period", "60s");
  private Sidecar sidecar;
  private Child app;

  /** Returns the command that starts the app. */
  static List<String> command(int port) {
    Needs.that(Files.exists(JAR), "the module integration-tests/spring-app to be built");
    return Project.command(
        Project.JAVA_HOME.resolve("bin/java"),
        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", JAR),
        List.of("--server.address=127.0.0.1", "--server.port=" + port));
  }

  /** Starts the app with these properties, and no sidecar. */
  SpringPod start(List<String> properties) {
    STARTING.acquireUninterruptibly();
    try {
      app = Child.start(command(appPort), properties.stream().map(each -> "--" + each).toList());
      app.awaitOutput("Started SampleApp");
      assertThat(Wire.get(appPort, "/").status()).isEqualTo(200);
      return this;
    } finally {
      STARTING.release();
    }
  }

  /** Puts a sidecar with these settings in front of the running app. */
  SpringPod protect(Map<String, Object> settings) {
    settings.forEach(setup::set);
    sidecar = setup.start().awaitReady();
    return this;
  }

  Child app() {
    return app;
  }

  Sidecar sidecar() {
    return sidecar;
  }

  Ledger ledger() {
    return new Ledger(app);
  }

  void post(String target) {
    assertThat(Wire.call(port(), Message.request("POST", target, "")).status()).isBetween(200, 202);
  }

  /** Starts a GET, and waits until the app has taken up this kind of work for it. */
  CompletableFuture<Message> begin(String kind, String target) {
    CompletableFuture<Message> response = Wait.inBackground(() -> Wire.get(port(), target));
    awaitAccepted(kind);
    return response;
  }

  void awaitAccepted(String kind) {
    app.awaitOutput(kind + " accepted");
  }

  /** Does as the kubelet does: the hook, if there is a sidecar, then SIGTERM. */
  void delete() {
    if (sidecar != null) {
      assertThat(sidecar.drain()).as(sidecar.log()).isEqualTo("drained: clean");
    }
    app.terminate();
    app.awaitExit();
  }

  @Override
  public void close() {
    try (Child _ = app;
        Sidecar _ = sidecar) {
      // Closes those that were started.
    }
  }

  private int port() {
    return sidecar == null ? appPort : sidecar.port();
  }
}
