package io.drainproxy.it.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Certificate;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.Wait;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real WebSocket peers, busy with fragmented messages, both see an orderly 1001. */
@Tag("extras")
class WebSocketIT {
  private static final int SOCKETS = 10;

  private String python;
  @AutoClose private Child app;
  @AutoClose private Sidecar sidecar;

  private void start(Optional<Certificate> key) {
    python = Needs.python("websockets");
    int port = Ports.free();
    List<Path> files = key.map(own -> List.of(own.cert(), own.key())).orElse(List.of());
    app = Child.start(python, Project.resource("apps/websocket_app.py"), port, files);
    app.awaitOutput("listening");
    SidecarSetup setup = key.map(own -> own.sidecar(port)).orElseGet(() -> Sidecar.inFrontOf(port));
    sidecar = setup.set("streams.grace", "1s").set("streams.spread", "1s").start();
  }

  @Test
  void pythonWithCompression() {
    start(Optional.empty());
    String script = Project.resource("clients/websocket_client.py");
    try (Child client = Child.start(python, script, sidecar.port(), SOCKETS)) {
      drainAndExpectAtApp("closed 1001 permessage-deflate");

      assertThat(client.awaitSuccess().lines()).hasSize(SOCKETS).containsOnly("closed 1001");
      assertThat(client.stderr()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ws", "wss"})
  void theJdk(String scheme) {
    Optional<Certificate> key =
        Optional.of("localhost").filter(_ -> scheme.equals("wss")).map(Certificate::forName);
    start(key);
    HttpClient.Builder builder = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY);
    key.ifPresent(own -> builder.sslContext(own.context()));
    HttpClient client = builder.build();
    try {
      URI uri = URI.create(scheme + "://127.0.0.1:" + sidecar.port());
      List<Talker> talkers = Stream.generate(Talker::new).limit(SOCKETS).toList();
      talkers.forEach(talker -> Wait.result(client.newWebSocketBuilder().buildAsync(uri, talker)));
      drainAndExpectAtApp("closed 1001");

      assertThat(talkers).extracting(talker -> Wait.result(talker.closeCode)).containsOnly(1001);
    } finally {
      client.shutdownNow();
    }
  }

  private void drainAndExpectAtApp(String line) {
    Wait.until("all are talking", () -> appLines("echoed").size() == SOCKETS);
    sidecar.awaitInFlight("websocket", SOCKETS);
    // These clients never pause, so a last message may cross the Close and get no echo.
    String outcome = sidecar.drain();
    double crossed = sidecar.metric("drain_exchanges_total", "result=unverified");
    assertThat(outcome).isEqualTo(crossed == 0 ? "drained: clean" : "drained: unverified");
    assertThat(sidecar.metric("drain_exchanges_total", "result=ended"))
        .isEqualTo(SOCKETS - crossed);
    Wait.untilAsserted(() -> assertThat(appLines("closed")).hasSize(SOCKETS));
    assertThat(appLines("closed")).containsOnly(line);
    assertThat(app.stderr()).isEmpty();
  }

  private List<String> appLines(String start) {
    return app.stdout().lines().filter(line -> line.startsWith(start)).toList();
  }

  /** Sends a message in two fragments, checks its echo, and does so again. */
  private static final class Talker implements WebSocket.Listener {
    private static final String HALF = "0123456789".repeat(1000);

    final CompletableFuture<Integer> closeCode = new CompletableFuture<>();
    private final StringBuilder echo = new StringBuilder();
    private CompletableFuture<?> sent = CompletableFuture.completedFuture(null);

    @Override
    public void onOpen(WebSocket socket) {
      socket.request(Long.MAX_VALUE);
      talk(socket);
    }

    @Override
    public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
      echo.append(part);
      if (last) {
        assertThat(echo.toString()).isEqualTo(HALF + HALF);
        echo.setLength(0);
        talk(socket);
      }
      return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
      assertThat(echo).as("a message cut short").isEmpty();
      closeCode.complete(code);
      return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable error) {
      closeCode.completeExceptionally(error);
    }

    private void talk(WebSocket socket) {
      sent =
          sent.thenCompose(_ -> socket.sendText(HALF, false))
              .thenCompose(_ -> socket.sendText(HALF, true));
    }
  }
}
