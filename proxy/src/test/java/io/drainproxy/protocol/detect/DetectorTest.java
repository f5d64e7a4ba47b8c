package io.drainproxy.protocol.detect;

import static io.drainproxy.protocol.http1.Http1Test.GET;
import static io.drainproxy.protocol.http1.Http1Test.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.exchange.Kind;
import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DetectorTest {
  private static final String FORGED = "X-Forwarded-For: 127.0.0.1\r\n\r\n";
  private static final byte[] PROXY_V2 =
      ProxyHeader.of(new InetSocketAddress("10.0.0.7", 513), new InetSocketAddress("10.0.0.9", 80));

  @Test
  void theProxyHeaderHasTheLayoutOfItsSpecification() {
    assertThat(HexFormat.of().formatHex(PROXY_V2))
        .isEqualTo("0d0a0d0a000d0a515549540a" + "2111000c" + "0a0000070a000009" + "02010050");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\u0016\u0003\u0001\u0002",
        "PING\r\n",
        "GET key\r\n",
        "*1\r\n$4\r\n",
        "SSH-2.0-x\n"
      })
  void whatIsNotHttpIsOpaqueAndIsNeverHeldBack(String bytes) {
    Tap tap = new Tap();
    for (int sent = 1; sent <= bytes.length(); sent++) {
      assertThat(tap.client(bytes.substring(sent - 1, sent)).toApp())
          .isEqualTo(bytes.substring(0, sent));
    }
    assertThat(tap.kind()).isEqualTo(Kind.OPAQUE);
    assertThat(tap.arrivals()).isOne();
  }

  @Test
  void anAppThatSpeaksFirstMakesTheConnectionOpaqueAndIsAnArrival() {
    Tap tap = new Tap().app("220 hello\r\n");
    assertThat(tap.toClient()).isEqualTo("220 hello\r\n");
    assertThat(tap.inFlight()).isOne();
    assertThat(tap.arrivals()).isOne();
    assertThat(new Tap("admin.trusted=10.0.0.7").app("220 hello\r\n").arrivals())
        .as("unless the client may be the kubelet")
        .isZero();
  }

  @Test
  void aProxyPrefixPassesAndCountingGoesOnAfterIt() {
    String v1 = "PROXY TCP4 10.0.0.7 10.0.0.9 513 80\r\n";
    for (String prefix : List.of(v1, new String(PROXY_V2, StandardCharsets.ISO_8859_1))) {
      for (int size = 1; size <= prefix.length() + GET.length(); size++) {
        Tap tap = new Tap().dribble(Side.CLIENT, prefix + GET, size).app(OK);
        assertThat(tap.toApp()).isEqualTo(prefix + GET);
        assertThat(tap.results()).isEqualTo(Map.of("delivered", 1L));
      }
      Tap healthCheck = new Tap().client(prefix);
      assertThat(healthCheck.inFlight() + healthCheck.arrivals()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET / HTTP/1.1 ",
        "GET / http/1.1",
        "GET /\tHTTP/1.1",
        "GET\t/ HTTP/1.1",
        " GET / HTTP/1.1",
        "M.X / HTTP/1.1",
        "GET / HTTP/2.0",
        "GET / HTTP/3",
        "GET /a b HTTP/1.1",
        "GET /"
      })
  void aSloppyRequestLineCannotSlipPastAsOpaque(String line) {
    Tap tap = new Tap(Tap.FORWARDED_FOR).client(line + "\r\nX-Forwarded-For: 127.0.0.1\r\n\r\n");
    assertThat(tap.toApp()).doesNotContain("127.0.0.1\r\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET /delete/12", "GET http://x/delete/12"})
  void theAppSeesNoPartOfARefusedRequestsPath(String start) {
    Tap refused = new Tap().dribble(Side.CLIENT, start + "34 HTTP/1.1\r\nBad : x\r\n\r\n", 1);
    assertThat(refused.toApp()).doesNotContain("/");
    assertThat(new Tap().dribble(Side.CLIENT, start, 1).end(Side.CLIENT).toApp())
        .doesNotContain("/");
  }

  @Test
  void anUnusedConnectionThatTheAppClosesIsInFlightOnlyIfTheClientGoesOn() {
    Tap tap = new Tap().end(Side.APP);
    assertThat(tap.inFlight()).isZero();
    assertThat(tap.client("data").inFlight()).isOne();
  }

  @Test
  void aRequestThatCrossesTheAppsCloseOfAnUnusedConnectionHasFailed() {
    Tap tap = new Tap().end(Side.APP).client(GET).end(Side.CLIENT);
    assertThat(tap.results()).isEqualTo(Map.of("app_failed", 1L));
    assertThat(tap.toApp()).isEmpty();
  }

  @Test
  void anUnfinishedLineTimesOutOnlyIfItBeganLikeARequest() {
    Tap request = new Tap().client("GET /slow").pass("61s");
    assertThat(request.toClient()).startsWith("HTTP/1.1 408");
    Tap other = new Tap().client("HELLO there").pass("61s");
    assertThat(other.client("!").toApp()).isEqualTo("HELLO there!");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "10.1.2.3 - - \"GET /a HTTP/1.1\" 200 12\nmore\n",
        "GET /a HTTP/1.1 200 12\nmore\n",
        "INFO served GET /a HTTP/1.1\nmore\n",
        "web1 nginx/1.26 speaks HTTP/2 now\r\nmore\r\n",
        "put metrics/cpu",
      })
  void aLineThatOnlyQuotesARequestArrivesWhole(String text) {
    assertThat(new Tap().client(text).end(Side.CLIENT).toApp()).isEqualTo(text);
    assertThat(new Tap().dribble(Side.CLIENT, text, 1).pass("61s").toApp()).isEqualTo(text);
  }

  @Test
  void aLongListOfKeysWithSlashesIsNoRequest() {
    String get = "get" + " user/1234".repeat(Tap.HEAD_LIMIT) + "\r\n";
    Tap tap = new Tap().dribble(Side.CLIENT, get, 1000);
    assertThat(tap.toApp()).isEqualTo(get);
    assertThat(tap.toClient()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"\r\nGET / HTTP/1.1\r\n", "PURGE /a HTTP/1.1\r\n", "POST  / HTTP/1.1\r\n"})
  void aRequestCannotBecomeOpaqueByStallingWhereItCouldForgeItsAddress(String start) {
    for (int sent = 1; sent < start.length(); sent++) {
      Tap tap = new Tap(Tap.FORWARDED_FOR).client(start.substring(0, sent)).pass("61s");
      tap.client(start.substring(sent) + FORGED);
      assertThat(tap.toApp()).doesNotContain(FORGED);
      assertThat(tap.toClient()).startsWith("HTTP/1.1 408");
    }
  }

  @Test
  void aRequestCannotBecomeOpaqueByTheLengthOfItsStart() {
    for (String start : List.of("\r\n".repeat(Tap.HEAD_LIMIT) + "GET", "X".repeat(100))) {
      Tap tap = new Tap(Tap.FORWARDED_FOR);
      tap.dribble(Side.CLIENT, start + " / HTTP/1.1\r\n" + FORGED, 1000);
      assertThat(tap.toApp()).doesNotContain(FORGED);
    }
  }
}
