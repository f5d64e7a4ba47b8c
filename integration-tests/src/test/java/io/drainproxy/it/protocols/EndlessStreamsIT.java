package io.drainproxy.it.protocols;

import static io.drainproxy.it.protocols.WebSocketFrame.ACCEPTED;
import static io.drainproxy.it.protocols.WebSocketFrame.CLOSE;
import static io.drainproxy.it.protocols.WebSocketFrame.HANDSHAKE;
import static io.drainproxy.it.protocols.WebSocketFrame.TEXT;
import static io.drainproxy.it.protocols.WebSocketFrame.fromApp;
import static io.drainproxy.it.protocols.WebSocketFrame.fromClient;
import static io.drainproxy.it.protocols.WebSocketFrame.int16;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Link;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.OnEveryRoute;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire.Rest;
import org.junit.jupiter.api.Test;

/** Outside a drain, WebSockets and event streams pass byte for byte and without delay. */
class EndlessStreamsIT extends OnEveryRoute {
  @Test
  void aRefusedHandshakeLeavesPlainHttp() {
    route.open(HANDSHAKE).down(Message.response(401, "")).up(Message.get("/")).down(Message.OK);
    expectNothingInFlight();
  }

  @Test
  void aFrameMayShareAPacketWithTheHandshakeAndCloseCodesAreKept() {
    Link link = route.open(HANDSHAKE).down(ACCEPTED + fromApp(TEXT, "hello"));
    expectInFlight("websocket", 1);
    link.up(fromClient(TEXT, "x".repeat(60_000)));
    link.down(fromApp(CLOSE, int16(4401) + "expired")).up(fromClient(CLOSE, int16(4401)));
    link.app().close();
    assertThat(link.client().readRest()).isEqualTo(Rest.CLOSED);
    expectNothingInFlight();
  }

  @Test
  void anUpgradeToAnUnknownProtocolIsOpaque() {
    Link link = route.open(Message.get("/", "Connection: Upgrade", "Upgrade: SPDY/3.1"));
    link.down("HTTP/1.1 101 Switching Protocols\r\nUpgrade: SPDY/3.1\r\n\r\n\0").up("\1");
    expectInFlight("opaque", 1);
  }

  @Test
  void eventsAreNotBufferedAndTheAppSeesTheClientLeave() {
    Link link = route.open(Message.get("/")).down(EventStreamDrainIT.CHUNKED);
    expectInFlight("event_stream", 1);
    Wait.pause(1000);
    link.down(Message.chunk("data: 1\n\n")).down(Message.chunk(":")).client().close();
    assertThat(link.app().readRest()).isEqualTo(Rest.CLOSED);
    link.app().close();
    expectNothingInFlight();
  }
}
