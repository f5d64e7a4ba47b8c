package io.drainproxy.it.relay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Link;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.OnEveryRoute;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.drainproxy.it.support.Wire.Rest;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** HTTP/1 passes byte for byte, and is in flight from its first byte to its response's last. */
class Http1IT extends OnEveryRoute {
  private static final String GET = Message.get("/");
  private static final String EXPECT =
      Message.request("PUT", "/", "", "Expect: 100-continue", "Content-Length: 4");
  private static final String PROXY_V1 = "PROXY TCP4 192.0.2.1 192.0.2.2 4000 80\r\n";
  private static final String PROXY_V2 =
      "\r\n\r\n\0\r\nQUIT\n!\u0011\0\u000c\u00c0\0\2\1\u00c0\0\2\2\u000f\u00a0\0P";

  @Test
  void oddHeadersAreUntouched() {
    String odd = "x-MiXed_Case: a\r\nRepeated: 1\r\nrepeated:2\r\nEmpty:\r\nPad:   \u00e9 \t\r\n";
    String cookies = "Set-Cookie: a=1\r\nset-cookie: b=2\r\nSET-COOKIE: c=3\r\n";
    route
        .open("GET /a%2Fb//../c?x=%zz HTTP/1.1\r\nhOsT: app\r\n" + odd + "\r\n")
        .down("HTTP/1.1 299 \r\n" + odd + cookies + "content-length: 2\r\n\r\nok");
    expectNothingInFlight();
  }

  @Test
  void largeHeadsPassByDefault() {
    route
        .open(Message.get("/" + "u".repeat(16_000), "Cookie: " + "c".repeat(60_000)))
        .down("HTTP/1.1 204 No Content\r\nBig: " + "h".repeat(32_000) + "\r\n\r\n");
    expectNothingInFlight();
  }

  @Test
  void chunkExtensionsAndTrailersAreUntouched() {
    String chunks = "3;ext=\"a;b\"\r\nabc\r\n00A\r\n0123456789\r\n0\r\nChecksum: 1\r\n";
    Link link = route.open(Message.request("PUT", "/", "", "Transfer-Encoding: chunked"));
    link.up(chunks + "\r\n").down(Message.CHUNKED + chunks);
    expectInFlight("request", 1);
    link.down("\r\n");
    expectNothingInFlight();
  }

  @Test
  void responsesWithoutABodyEndAtTheirHead() {
    String head = Message.request("HEAD", "/", "");
    Link link = route.open(head).down("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n");
    expectNothingInFlight();
    link.up(head).down(Message.CHUNKED);
    expectNothingInFlight();
    link.up(GET).down("HTTP/1.1 204 No Content\r\n\r\n");
    expectNothingInFlight();
    link.up(GET).down("HTTP/1.1 304 Not Modified\r\nContent-Length: 99\r\n\r\n");
    expectNothingInFlight();
    link.up(GET).down(Message.OK);
    expectNothingInFlight();
  }

  @Test
  void anInterimResponseDoesNotEndTheRequest() {
    Link link = route.open(EXPECT).down("HTTP/1.1 100 Continue\r\n\r\n").up("body");
    link.down("HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n");
    expectInFlight("request", 1);
    link.down(Message.OK);
    expectNothingInFlight();
  }

  @Test
  void anExpectationMayBeRefusedBeforeTheBody() {
    Link link = route.open(EXPECT);
    link.app().send(Message.response(401, "who?"));
    Message refusal = link.client().read();
    assertThat(refusal.body()).isEqualTo("who?");
    route.ifProxied(_ -> assertThat(refusal.saysClose()).isTrue());
    expectNothingInFlight();
  }

  @Test
  void anExpectationMayBeIgnored() {
    route.open(EXPECT).up("body").down(Message.OK);
    expectNothingInFlight();
  }

  @Test
  void aResponseMayEndBeforeItsUpload() {
    Link link = route.open(Message.upload("/", 10) + "01234").down(Message.response(413, "no"));
    link.up("56789").up(GET).down(Message.OK);
    expectNothingInFlight();
  }

  @Test
  void pipelinedRequestsAreCountedOneByOne() {
    Link link = route.open(GET + Message.request("HEAD", "/", "") + GET);
    expectInFlight("request", 3);
    link.down(Message.OK + "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n");
    expectInFlight("request", 1);
    link.down(Message.OK);
    expectNothingInFlight();
  }

  @Test
  void aLongPipelineIsServedToItsEndAfterTheClientHalfCloses() {
    Wire client = route.connect().send(GET.repeat(200));
    client.halfClose();
    Wire app = route.accept();
    for (int i = 0; i < 200; i++) {
      assertThat(app.read().head()).isEqualTo(GET);
      app.send(Message.OK);
    }
    assertThat(app.readRest()).isEqualTo(Rest.CLOSED);
    app.close();
    assertThat(client.readRest()).isEqualTo(new Rest(Message.OK.repeat(200), false));
  }

  @Test
  void aRequestIsInFlightFromItsFirstBytes() {
    Link link = route.open(GET).down(Message.OK);
    expectNothingInFlight();
    link.client().send(GET.substring(0, 2));
    expectInFlight("request", 1);
    link.client().dribble(GET.substring(2), 1);
    assertThat(link.app().read(GET.length())).isEqualTo(GET);
  }

  @Test
  void aCloseDelimitedBodyIsInFlightUntilTheClose() {
    Link link = route.open("GET / HTTP/1.0\r\n\r\n").down("HTTP/1.0 200 OK\r\n\r\nsome");
    expectInFlight("request", 1);
    link.app().send("more").close();
    assertThat(link.client().readRest()).isEqualTo(new Rest("more", false));
    expectNothingInFlight();
  }

  @Test
  void largeBodiesArriveIntact() {
    byte[] random = new byte[8 << 20];
    new Random(1).nextBytes(random);
    String body = new String(random, ISO_8859_1);
    route.open(Message.request("POST", "/", body)).down(Message.response(200, body));
    expectNothingInFlight();
  }

  @Test
  void silenceNeitherClosesAConnectionNorHidesItsProtocol() {
    Link used = route.open(GET).down(Message.OK);
    Wire late = route.connect();
    Wait.pause(3000);
    expectNothingInFlight();
    used.up(GET).down(Message.OK);
    late.send(GET);
    assertThat(route.accept().read(GET.length())).isEqualTo(GET);
    expectInFlight("request", 1);
  }

  @ParameterizedTest
  @CsvSource({"1, false", "1, true", "2, false", "2, true"})
  void aProxyProtocolPrefixPassesAndCountingGoesOn(int version, boolean split) {
    String prefix = version == 1 ? PROXY_V1 : PROXY_V2;
    Wire client = route.connect();
    client.dribble(split ? prefix : "", 2).send(split ? GET : prefix + GET);
    Link link = new Link(client, route.accept());
    assertThat(link.app().read((prefix + GET).length())).isEqualTo(prefix + GET);
    expectInFlight("request", 1);
    link.down(Message.OK);
    expectNothingInFlight();
  }

  @Test
  void connectBecomesATunnelOnlyWhenItIsAccepted() {
    String connect = Message.request("CONNECT", "db:5432", "");
    Link link = route.open(connect).down(Message.response(407, ""));
    expectNothingInFlight();
    link.up(connect).down("HTTP/1.1 200 OK\r\n\r\n").up("\0\1 not HTTP").down("\2\3");
    expectInFlight("opaque", 1);
  }

  @Test
  void aResponseThatCannotBeFramedStillPasses() {
    Link link = route.open(GET).down("ICY 200 OK\r\n\r\nwhat").down("ever");
    expectInFlight("request", 1);
    link.app().close();
    expectNothingInFlight();
  }

  @Test
  void anAppThatSpeaksFirstIsHeardAtOnce() {
    route.greetWith("220 ready\r\n");
    Wire client = route.connect();
    assertThat(client.readThrough("\r\n")).isEqualTo("220 ready\r\n");
    client.send("EHLO me\r\n");
    assertThat(route.accept().readThrough("\r\n")).isEqualTo("EHLO me\r\n");
    expectInFlight("opaque", 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"PING\r\n", "GET key\r\n", "*1\r\n$4\r\nPING\r\n", "\0\0\0\b", "get k\r\n"})
  void otherProtocolsAreNotHeldBack(String firstBytes) {
    route.open(firstBytes).down("+PONG\r\n");
    expectInFlight("opaque", 1);
  }
}
