package io.drainproxy.it.relay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.HttpApp;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SocketApp;
import io.drainproxy.it.support.Wire;
import java.util.HexFormat;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the app learns of its client in each {@code client-address} mode. */
class ClientAddressIT {
  private static final String CLIENT = "127.0.0.7";

  @Test
  void forwardedForEndsWithTheRealCallerOnEveryRequest() {
    try (HttpApp app = new HttpApp();
        Sidecar sidecar =
            Sidecar.inFrontOf(app.port()).set("client-address", "forwarded-for").start();
        Wire client = Wire.from(CLIENT, sidecar.port())) {
      client.send(Message.get("/a") + Message.get("/b", "x-forwarded-for: 192.0.2.1"));
      client.read();
      client.read();
      String body = "X-Forwarded-For: body\r\n\r\n";
      assertThat(client.exchange(Message.request("POST", "/c", body)).body()).isEqualTo(body);

      assertThat(app.received())
          .extracting(request -> request.header("X-Forwarded-For"))
          .containsExactly(CLIENT, "192.0.2.1, " + CLIENT, CLIENT);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/tcp"})
  void proxyV2ComesFirstAndNamesBothEnds(String mode) {
    BlockingQueue<String> prefixes = new LinkedBlockingQueue<>();
    SocketApp.Script script =
        wire -> {
          String start = wire.read(16);
          String prefix = start + wire.read(start.charAt(15));
          wire.read();
          prefixes.add(HexFormat.of().formatHex(prefix.getBytes(ISO_8859_1)));
          wire.send(Message.OK);
        };
    try (SocketApp app = new SocketApp(script);
        Sidecar sidecar =
            Sidecar.inFrontOf(app.port() + mode).set("client-address", "proxy-v2").start();
        Wire client = Wire.from(CLIENT, sidecar.port())) {
      assertThat(client.exchange(Message.get("/")).status()).isEqualTo(200);

      String signature = "0d0a0d0a000d0a515549540a";
      String ports = "%04x%04x".formatted(client.socket().getLocalPort(), sidecar.port());
      assertThat(prefixes)
          .containsExactly(signature + "2111000c" + "7f000007" + "7f000001" + ports);
    }
  }
}
