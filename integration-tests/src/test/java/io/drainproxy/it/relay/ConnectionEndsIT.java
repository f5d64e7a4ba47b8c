package io.drainproxy.it.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.protocols.WebSocketFrame;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Link;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.OnEveryRoute;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.drainproxy.it.support.Wire.Rest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However one side ends a connection, the other sees it end in the same way. */
class ConnectionEndsIT extends OnEveryRoute {
  private static final String GET = Message.get("/");

  @Test
  void anAppThatClosesWithoutAnsweringIsNotAskedAgain() {
    Link link = route.open(Message.request("POST", "/", "once"));
    link.app().close();
    assertThat(link.client().readRest()).isEqualTo(Rest.CLOSED);
    expectNothingInFlight();
    assertThat(route.appHeardNothing()).isTrue();
  }

  @Test
  void keepAliveProbesWatchForAClientThatVanishes() {
    Link link = route.open(GET).down(Message.OK);
    String filter = "dport = :" + link.client().socket().getLocalPort();
    route.ifProxied(
        _ ->
            Wait.untilAsserted(
                () ->
                    assertThat(Child.run(Needs.program("ss"), "-tno", filter))
                        .contains("keepalive")));
  }

  @Test
  void theAppsIdleCloseIsMirrored() {
    Link link = route.open(GET).down(Message.OK);
    link.app().close();
    assertThat(link.client().readRest()).isEqualTo(Rest.CLOSED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Content-Length: 99\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n63\r\n"})
  void aBodyThatIsCutShortStaysShort(String framing) {
    Link link = route.open(GET).down("HTTP/1.1 200 OK\r\n" + framing + "half");
    link.app().close();
    assertThat(link.client().readRest().text()).isEmpty();
    expectNothingInFlight();
  }

  @Test
  void theAppsResetDoesNotPassForTheEndOfABody() {
    Link link = route.open(GET).down("HTTP/1.1 200 OK\r\n\r\nhalf");
    link.app().reset();
    assertThat(link.client().readRest().reset()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET / HTTP/1.1\r\nHost: app\r\n\r\n", "\0opaque"})
  void theClientsResetReachesTheApp(String firstBytes) {
    Link link = route.open(firstBytes);
    link.client().reset();
    assertThat(link.app().readRest().reset()).isTrue();
    expectNothingInFlight();
  }

  @Test
  void theAppSeesAClientLeaveWhoseLaterBytesWaitBehindAnUpgrade() {
    Wire client = route.connect().send(WebSocketFrame.HANDSHAKE + "early");
    Wire app = route.accept();
    client.close();
    assertThat(app.readRest().text()).startsWith(WebSocketFrame.HANDSHAKE);
  }

  @Test
  void aLargeCloseDelimitedBodyThatEndsInAResetDoesNotLookComplete() {
    Link link = route.open(GET).down("HTTP/1.1 200 OK\r\n\r\n" + "x".repeat(4 << 20));
    link.app().send(new byte[50_000]).reset();
    assertThat(link.client().readRest().reset()).isTrue();
  }

  @Test
  void aClientThatHalfClosesStillGetsItsResponse() {
    Link link = route.open(GET);
    link.client().halfClose();
    assertThat(link.app().readRest()).isEqualTo(Rest.CLOSED);
    expectInFlight("request", 1);
    link.down(Message.response(200, "x".repeat(1 << 20))).app().close();
    assertThat(link.client().readRest()).isEqualTo(Rest.CLOSED);
  }

  @Test
  void aHalfCloseRightAfterConnectingComesAfterTheRequest() {
    route.connect().send(GET).halfClose();
    assertThat(route.accept().readRest()).isEqualTo(new Rest(GET, false));
  }

  @Test
  void anAppThatHalfClosesStillHearsItsClient() {
    Link link = route.open("\0opaque");
    link.app().halfClose();
    assertThat(link.client().readRest()).isEqualTo(Rest.CLOSED);
    link.up("x".repeat(1 << 20)).client().close();
    assertThat(link.app().readRest()).isEqualTo(Rest.CLOSED);
  }

  @Test
  void aSlowClientGetsAllThatTheAppWroteBeforeClosing() {
    String body = "x".repeat(6 << 20);
    Link link = route.open(GET);
    Thread.startVirtualThread(() -> link.app().send(Message.response(200, body)).close());
    Wait.pause(500);
    assertThat(link.client().read().body()).hasSameSizeAs(body);
    assertThat(link.client().readRest()).isEqualTo(Rest.CLOSED);
  }

  @Test
  void anEarlyAnswerSurvivesTheResetThatAnUnreadUploadCauses() {
    for (int round = 0; round < 20; round++) {
      Link link = route.open(Message.upload("/", 1 << 30));
      Wait.inBackground(() -> link.client().send(new byte[4 << 20]));
      link.app().read(100_000);
      link.app().send(Message.response(413, "too large")).close();
      assertThat(link.client().read().status()).isEqualTo(413);
      link.client().close();
    }
  }
}
