package io.drainproxy.it.tls;

import static io.drainproxy.it.tls.ScriptedApp.CONTEXT;
import static io.drainproxy.it.tls.ScriptedApp.KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainproxy.it.support.Balancer;
import io.drainproxy.it.support.Certificate;
import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Inside TLS too, every request is served or is in the report. */
class LedgerIT {
  @AutoClose private final ScriptedApp app = new ScriptedApp();
  @AutoClose private Sidecar sidecar;
  private final SidecarSetup setup = KEY.sidecar(app.port()).set("grace-period", "120s");

  /** A socket that can stop in the middle of a write, as a bad link does. */
  private final class Stalling extends Socket {
    final CompletableFuture<Void> resumed = new CompletableFuture<>();
    volatile boolean stalls;

    Stalling() throws IOException {
      connect(new InetSocketAddress(Wire.LOOPBACK, sidecar.port()));
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
      return new FilterOutputStream(super.getOutputStream()) {
        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
          out.write(bytes, from, length / 2);
          if (stalls) {
            resumed.join();
          }
          out.write(bytes, from + length / 2, length - length / 2);
        }
      };
    }
  }

  @Test
  void busyKeepAliveClientsLoseNothingAndDoNotHoldThePod() {
    sidecar = setup.set("settle.min", "2s").start().awaitReady();
    try (ScriptedApp next = new ScriptedApp();
        Balancer service = new Balancer(sidecar.port());
        Load load = new Load()) {
      load.add(
          8,
          () -> 5,
          () -> Load.keepAlive(() -> Certificate.connect(CONTEXT, service.port()), "/"));
      load.awaitMore(200);

      CompletableFuture<Message> hook = sidecar.hook();
      Wait.pause(500);
      service.moveTo(next.port());
      assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
      app.close();

      load.awaitMore(100);
      load.assertNoneLost();
      assertThat(app.targets().size() + next.targets().size()).isEqualTo(load.succeeded());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aClientInTheMiddleOfItsHelloOrOfARecordIsWaitedFor(boolean inHello) throws IOException {
    sidecar = setup.withoutSettling().start();
    try (Stalling socket = new Stalling()) {
      CompletableFuture<Message> response =
          Wait.inBackground(
              () -> {
                socket.stalls = inHello;
                try (Wire client = Certificate.secure(CONTEXT, socket, _ -> {})) {
                  client.exchange(Message.get("/first"));
                  return inHello ? null : stallIn(socket, client);
                }
              });
      Wait.until("it stalls", () -> socket.resumed.getNumberOfDependents() > 0);
      sidecar.awaitInFlight("request", 1);
      CompletableFuture<Message> hook = sidecar.hook();
      sidecar.awaitPhase("draining");
      Wait.pause(2500);
      assertThat(hook).isNotDone();

      socket.resumed.complete(null);

      Wait.result(response);
      assertThat(app.targets()).hasSize(inHello ? 1 : 2);
      assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
    }
  }

  private static Message stallIn(Stalling socket, Wire client) {
    socket.stalls = true;
    return client.exchange(Message.get("/second"));
  }

  @Test
  void aSlowHandshakeIsBoundedLikeAHead() {
    sidecar = setup.set("limits.head-timeout", "1s").start();
    try (Wire client = sidecar.connect().send("\u0016\u0003\u0001\u0002\u0000\u0001")) {
      assertThat(client.readRest()).isEqualTo(new Wire.Rest("", true));
    }
    sidecar.awaitMetric(1, "drain_exchanges_total", "result=rejected");
    sidecar.awaitMetric(0, "drain_connections");
  }

  @Test
  void aHandshakeThatFailsBecauseTheAppIsDownIsRecorded() {
    sidecar = setup.start();
    app.close();

    assertThatThrownBy(() -> Certificate.connect(CONTEXT, sidecar.port()))
        .isInstanceOf(UncheckedIOException.class);
    sidecar.awaitMetric(1, "drain_exchanges_total", "result=app_failed");
  }

  @Test
  void aRequestThatCrossesTheCloseNotifyIsMissed() {
    sidecar = setup.withoutSettling().start();
    try (Wire client = Certificate.connect(CONTEXT, sidecar.port())) {
      client.exchange(Message.get("/first"));
      sidecar.hook();

      assertThat(client.hasMore()).isFalse();
      client.send(Message.request("POST", "/late", "body"));

      sidecar.awaitMetric(1, "drain_exchanges_total", "result=missed");
      assertThat(app.targets()).containsExactly("/first");
    }
  }

  @Test
  void anAnswerCountsOnlyWhenItsRecordsAreAcknowledged() throws IOException {
    Needs.linux();
    sidecar = setup.withoutSettling().set("grace-period", "4s").start();
    Socket tiny = new Socket();
    tiny.setReceiveBufferSize(4096);
    tiny.connect(new InetSocketAddress(Wire.LOOPBACK, sidecar.port()));
    try (Wire client = Certificate.secure(CONTEXT, tiny, _ -> {})) {
      client.send(Message.get("/bytes/100"));
      sidecar.awaitMetric(1, "drain_request_duration_seconds_count");
      sidecar.awaitNothingInFlight();
      // The client's kernel takes a part of this record, which is of no use to it.
      client.send(Message.get("/bytes/15000"));
      sidecar.awaitMetric(2, "drain_request_duration_seconds_count");
      sidecar.awaitInFlight("request", 1);

      assertThat(sidecar.drain()).isEqualTo("drained: unverified");
      assertThat(sidecar.report().text("outcome")).isEqualTo("deadline");
      assertThat(sidecar.report().map("results")).isEqualTo(Map.of("undelivered", 1));
    }
  }
}
