package io.drainproxy.it.protocols;

import static io.drainproxy.it.protocols.Http2Frame.ACK;
import static io.drainproxy.it.protocols.Http2Frame.CONTINUATION;
import static io.drainproxy.it.protocols.Http2Frame.DATA;
import static io.drainproxy.it.protocols.Http2Frame.END_HEADERS;
import static io.drainproxy.it.protocols.Http2Frame.END_STREAM;
import static io.drainproxy.it.protocols.Http2Frame.GET_ROOT;
import static io.drainproxy.it.protocols.Http2Frame.HEADERS;
import static io.drainproxy.it.protocols.Http2Frame.PADDED;
import static io.drainproxy.it.protocols.Http2Frame.PING;
import static io.drainproxy.it.protocols.Http2Frame.PREFACE;
import static io.drainproxy.it.protocols.Http2Frame.PUSH_PROMISE;
import static io.drainproxy.it.protocols.Http2Frame.SETTINGS;
import static io.drainproxy.it.protocols.Http2Frame.STATUS_200;
import static io.drainproxy.it.protocols.Http2Frame.cancel;
import static io.drainproxy.it.protocols.Http2Frame.frame;
import static io.drainproxy.it.protocols.Http2Frame.goAway;
import static io.drainproxy.it.protocols.Http2Frame.int32;
import static io.drainproxy.it.protocols.Http2Frame.request;
import static io.drainproxy.it.protocols.Http2Frame.response;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Link;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.OnEveryRoute;
import io.drainproxy.it.support.Wire;
import org.junit.jupiter.api.Test;

/** HTTP/2 passes byte for byte, and its streams are counted from the frame headers alone. */
class Http2IT extends OnEveryRoute {
  private static final String STREAM = "http2_stream";
  private static final String GRPC_STATUS = "\0\13grpc-status\0015";
  private static final String UPGRADE =
      Message.get("/", "Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: ");

  @Test
  void aStreamEndsWithItsTrailers() {
    Link link = open().up(request(1) + request(3));
    String message = frame(DATA, 0, 1, "\0\0\0\0\2hi");
    link.down(frame(HEADERS, END_HEADERS, 1, STATUS_200) + message + message);
    expectInFlight(STREAM, 2);
    link.down(frame(HEADERS, END_HEADERS | END_STREAM, 1, GRPC_STATUS));
    expectInFlight(STREAM, 1);
    link.down(frame(HEADERS, END_HEADERS | END_STREAM, 3, STATUS_200 + GRPC_STATUS));
    expectNothingInFlight();
  }

  @Test
  void aStreamEndsOnlyAfterItsLastContinuationOrPadding() {
    Link link = open().up(frame(HEADERS, END_STREAM, 1, ""));
    link.up(frame(CONTINUATION, END_HEADERS, 1, GET_ROOT)).down(frame(HEADERS, END_STREAM, 1, ""));
    expectInFlight(STREAM, 1);
    link.down(frame(CONTINUATION, END_HEADERS, 1, STATUS_200));
    expectNothingInFlight();

    String last = frame(DATA, PADDED | END_STREAM, 3, "\3data\0\0\0");
    link.up(request(3)).down(frame(HEADERS, END_HEADERS, 3, STATUS_200));
    link.down(last.substring(0, last.length() - 1));
    expectInFlight(STREAM, 1);
    link.down("\0");
    expectNothingInFlight();
  }

  @Test
  void eitherSideMayResetAStream() {
    Link link = open().up(request(1) + request(3) + request(5));
    link.up(cancel(1)).down(cancel(3) + response(1) + cancel(3));
    expectInFlight(STREAM, 1);
    link.down(response(5));
    expectNothingInFlight();
  }

  @Test
  void aPushIsInFlightUntilItEnds() {
    Link link = open().up(request(1));
    link.down(frame(PUSH_PROMISE, END_HEADERS, 1, int32(2) + GET_ROOT) + response(1));
    expectInFlight(STREAM, 1);
    link.down(response(2));
    expectNothingInFlight();
  }

  @Test
  void theAppsOwnGoAwayEndsTheStreamsThatItRefuses() {
    Link link = open().up(request(1) + request(3) + request(5)).down(goAway(1));
    expectInFlight(STREAM, 1);
    link.down(response(1));
    expectNothingInFlight();
  }

  @Test
  void pingsAndUnknownFramesPass() {
    Link link = open().down(frame(PING, 0, 0, "12345678")).up(frame(PING, ACK, 0, "12345678"));
    link.up(frame(0x42, 0xff, 7, "new")).down(frame(0x42, 0xff, 7, "new"));
    expectNothingInFlight();
  }

  @Test
  void anAcceptedUpgradeMakesTheRequestStreamOne() {
    Link link = route.open(UPGRADE);
    link.down("HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\n\r\n" + SETTINGS).up(PREFACE);
    expectInFlight(STREAM, 1);
    link.down(response(1));
    expectNothingInFlight();
  }

  @Test
  void aDeclinedUpgradeStaysHttp1() {
    Link link = route.open(UPGRADE).down(Message.OK).up(UPGRADE);
    expectInFlight("request", 1);
    link.down(Message.OK);
    expectNothingInFlight();
  }

  @Test
  void anAppMaySendItsSettingsBeforeTheClientSpeaks() {
    route.greetWith(SETTINGS);
    Wire client = route.connect();
    assertThat(client.read(SETTINGS.length())).isEqualTo(SETTINGS);
    client.send(PREFACE + request(1));
    Wire app = route.accept();
    expectInFlight(STREAM, 1);
    app.send(response(1));
    expectNothingInFlight();
  }

  private Link open() {
    return route.open(PREFACE).down(SETTINGS);
  }
}
