package io.drainproxy.it.relay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.HttpApp;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Pod;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sidecar finds the app wherever it listens, and never passes a remote caller off as local. */
class AppAddressIT {
  private static final List<String> HOSTS =
      List.of("127.0.0.1", "::1", Pod.ADDRESS, Pod.ADDRESS_V6, "0.0.0.0", "::");

  @ParameterizedTest(name = "nio: {0}")
  @ValueSource(booleans = {false, true})
  void remoteCallersReachEveryAppAndNeverAsLoopback(boolean nio) {
    SidecarSetup setup = Sidecar.inFrontOf(8080).javaOption("-Dio.netty.transport.noNative=" + nio);
    // The namespace is private, so fixed ports are free.
    setup.set("ports", "8000:8080");
    IntStream.range(1, HOSTS.size()).forEach(i -> setup.alsoForward(8000 + i, 8080 + i));
    try (Pod pod = new Pod();
        Sidecar _ = pod.start(setup)) {
      for (int i = 0; i < HOSTS.size(); i++) {
        try (Child _ = pod.startApp(HOSTS.get(i), 8080 + i)) {
          for (String client : List.of(Pod.OTHER_POD, Pod.OTHER_POD_V6)) {
            assertThat(pod.getFrom(client, 8000 + i, "/"))
                .as("from %s to an app on %s", client, HOSTS.get(i))
                .matches("((::ffff:)?%s|%s) 200".formatted(Pod.ADDRESS, Pod.ADDRESS_V6));
          }
        }
      }
    }
  }

  @Test
  void readinessFollowsTheAppAndLivenessDoesNot() {
    int appPort = Ports.free();
    try (Sidecar sidecar = Sidecar.inFrontOf(appPort).start()) {
      assertThat(sidecar.probe("/live")).isEqualTo(200);
      assertThat(sidecar.probe("/ready")).isEqualTo(503);
      assertThat(sidecar.get("/").status()).isEqualTo(502);
      sidecar.awaitMetric(1, "drain_app_connect_errors_total", "port=" + sidecar.port());

      try (HttpApp _ = new HttpApp(Wire.LOOPBACK, appPort)) {
        assertThat(sidecar.get("/").status()).isEqualTo(200);
        sidecar.awaitReady();
      }

      Wait.until("not ready", () -> sidecar.probe("/ready") == 503);
      assertThat(sidecar.probe("/live")).isEqualTo(200);
      assertThat(sidecar.get("/").status()).isEqualTo(502);
      sidecar.awaitNothingInFlight();
    }
  }

  @Test
  void anAppThatComesBackOnAnotherAddressIsFoundAgain() {
    try (Pod pod = new Pod();
        Sidecar sidecar = pod.start(Sidecar.inFrontOf(8080))) {
      for (String host : List.of("::1", Pod.ADDRESS, Wire.LOOPBACK)) {
        try (Child _ = pod.startApp(host, 8080)) {
          assertThat(pod.getFrom(Pod.OTHER_POD, sidecar.port(), "/")).as(host).endsWith(" 200");
        }
      }
    }
  }

  @Test
  void appHostNamesAnAddressThatWouldNotBeTried() {
    Needs.linux();
    try (HttpApp app = new HttpApp("127.0.0.9", Ports.free());
        Sidecar sidecar = Sidecar.inFrontOf(app.port()).set("app.host", "127.0.0.9").start()) {
      assertThat(sidecar.awaitReady().get("/").body()).isEqualTo("ok");
    }
  }

  @ParameterizedTest(name = "nio: {0}")
  @ValueSource(booleans = {false, true})
  void anAppMayListenOnAUnixSocket(boolean nio, @TempDir Path directory) throws IOException {
    Path path = directory.resolve("app.sock");
    SidecarSetup setup =
        Sidecar.inFrontOf("unix:" + path).javaOption("-Dio.netty.transport.noNative=" + nio);
    try (ServerSocketChannel app = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        Sidecar sidecar = setup.start()) {
      assertThat(sidecar.get("/").status()).isEqualTo(502);
      app.bind(UnixDomainSocketAddress.of(path));
      Wait.inBackground(() -> echo(app));

      String body = "0123456789".repeat(300_000);
      assertThat(Wire.call(sidecar.port(), Message.request("POST", "/", body)).body())
          .isEqualTo(body);
      sidecar.awaitReady();
      assertThat(sidecar.drain()).isEqualTo("drained: clean");
    }
  }

  private static Void echo(ServerSocketChannel app) throws IOException {
    while (true) {
      SocketChannel channel = app.accept();
      Wait.inBackground(
          () -> {
            try (channel) {
              String body = Message.read(Channels.newInputStream(channel)).body();
              Channels.newOutputStream(channel)
                  .write(Message.response(200, body).getBytes(ISO_8859_1));
              return body;
            }
          });
    }
  }
}
