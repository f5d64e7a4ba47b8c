package io.drainproxy.it.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.HttpApp;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SidecarSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A sidecar starts and says how, or gives one line that names the fault. */
class StartUpIT {
  @ParameterizedTest
  @CsvSource({
    "DRAIN_SETTLE_MINN, 1, DRAIN_SETTLE_MIN",
    "DRAIN_GRACE_PERIOD, soon, soon",
    "DRAIN_SETTLE_MIN, 28s, does not fit in grace-period 30s",
    "DRAIN_PORTS, 8000:8000, forward to itself",
    "DRAIN_STOP_SIGNAL, TREM, TREM",
    "DRAIN_CONFIG, /no/such/drain.conf, /no/such/drain.conf",
  })
  void aBadSettingIsNamed(String variable, String value, String expected) {
    assertRefused(Sidecar.inFrontOf(Ports.free()).env(variable, value), expected);
  }

  @ParameterizedTest
  @CsvSource({"ports, %d:8080", "admin.port, %d", "metrics.port, %d"})
  void aBusyPortIsNamed(String key, String value) {
    try (HttpApp other = new HttpApp()) {
      SidecarSetup setup = Sidecar.inFrontOf(Ports.free()).set(key, value.formatted(other.port()));
      assertRefused(setup, Integer.toString(other.port()));
    }
  }

  @Test
  void anAppHostThatIsTheSidecarItselfIsRefused() {
    int port = Ports.free();
    assertRefused(
        Sidecar.inFrontOf(port).set("ports", port + ":" + port).set("app.host", "localhost"),
        "forward to itself");
  }

  @Test
  void theTransportIsNativeOnLinux() {
    Needs.linux();
    try (Sidecar sidecar = Sidecar.inFrontOf(Ports.free()).start()) {
      assertThat(sidecar.log()).contains("epoll");
      assertThat(sidecar.process().stderr()).isEmpty();
    }
  }

  @Test
  void theArchiveRunsAnywhereWithAFileOfSettings(@TempDir Path temporary) throws IOException {
    Path home = Project.unpackArchive(Files.createDirectory(temporary.resolve("with space")));
    Path link =
        Files.createSymbolicLink(temporary.resolve("link"), home.resolve("bin/drain-proxy"));
    Path file = Files.writeString(temporary.resolve("a.conf"), "drain.limits.head = 1KiB\r\n");
    try (HttpApp app = new HttpApp();
        Sidecar sidecar =
            Sidecar.inFrontOf(app.port())
                .env("DRAIN_PROXY_PORT", "tcp://192.0.2.1:80")
                .javaOption("-Dio.netty.transport.noNative=true")
                .command(link, "--config", file)
                .start()) {
      assertThat(sidecar.log()).contains("nio");
      assertThat(sidecar.get("/").status()).isEqualTo(200);
      assertThat(sidecar.get("/" + "x".repeat(2000)).status()).isEqualTo(431);
      sidecar.terminate();
      assertThat(sidecar.process().awaitExit()).isZero();
    }
  }

  private static void assertRefused(SidecarSetup setup, String expected) {
    try (Child process = setup.launch()) {
      assertThat(process.awaitExit()).isEqualTo(2);
      assertThat(process.stderr().lines()).singleElement().asString().contains(expected);
      assertThat(process.stdout()).doesNotContain("listening", "Exception");
    }
  }
}
