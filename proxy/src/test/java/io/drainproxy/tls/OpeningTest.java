package io.drainproxy.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainproxy.fake.FakeLoop;
import io.drainproxy.protocol.detect.ProxyHeader;
import io.drainproxy.transport.Link;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One connection's handshakes and records, between two of the JDK's engines. */
@EnabledOnOs(OS.LINUX)
class OpeningTest implements Opening.Host {
  private static final int ALL = Integer.MAX_VALUE;
  private static final int MOST_STEPS = 10_000;

  private static SSLContext context;
  private static Tls tls;

  private final ByteBuf plain = Unpooled.directBuffer(1024);
  private final TlsPort port = tls.port(8443);
  private TlsPeer client;
  private TlsPeer app;
  private Opening opening;
  private Opening.Secured links;

  @BeforeAll
  static void loadKey(@TempDir Path folder) throws Exception {
    TestKey key = TestKey.make(folder, "EC");
    context = key.context();
    tls = new Tls(List.of(key.asKeystore()), new FakeLoop(), 1 << 20);
  }

  @BeforeEach
  void connect() {
    client = new TlsPeer(context, true);
    app = new TlsPeer(context, false);
    opening = port.open(client.socket, this);
  }

  @AfterEach
  void release() {
    opening.release();
    if (links != null) {
      links.client().close();
      links.app().close();
    }
    plain.release();
  }

  @ParameterizedTest
  @CsvSource({"TLSv1.3, 1", "TLSv1.3, 100000", "TLSv1.2, 1", "TLSv1.2, 100000"})
  void bothSidesAgreeOnWhatTheClientAskedHoweverTheBytesArrive(String version, int atOnce)
      throws IOException {
    client.engine.setEnabledProtocols(new String[] {version});

    secure(atOnce);

    assertThat(links.http2()).isTrue();
    assertThat(client.engine.getApplicationProtocol()).isEqualTo("h2");
    assertThat(app.engine.getSession().getProtocol()).isEqualTo(version);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aProxyHeaderReachesTheAppBeforeTheHandshake(int version) throws IOException {
    InetSocketAddress address = new InetSocketAddress("10.0.0.7", 513);
    String header =
        version == 1
            ? "PROXY TCP4 10.0.0.7 10.0.0.7 513 513\r\n"
            : new String(ProxyHeader.of(address, address), ISO_8859_1);
    for (char each : header.toCharArray()) {
      client.socket.send(String.valueOf(each));
      assertThat(opening.step()).isNull();
    }
    assertThat(opening.begun()).isFalse();
    client.turn();
    client.deliver(ALL);
    opening.step();
    assertThat(app.socket.received()).startsWith(header);
    app.consumed = header.length();

    secure(ALL);
  }

  @ParameterizedTest
  @ValueSource(strings = {"G", "\u0016\u0001", "\u0016\3\1\0\4\2\0\0\0", "\u0016\3\1\0\4\1\0\0\0"})
  void whatIsNoHelloIsLeftUnreadAndKeptWhole(String bytes) {
    client.socket.send(bytes);

    assertThat(opening.step()).isInstanceOf(Opening.Unread.class);
    assertThat(opening.firstBytes()).asString(ISO_8859_1).isEqualTo(bytes);
    assertThat(app.socket.received()).isEmpty();
  }

  @Test
  void anAppThatWantsAClientCertificateIsLeftToItsClientsFromThenOn() throws IOException {
    app.engine.setWantClientAuth(true);

    assertThat(shakeHands(ALL)).isInstanceOf(Opening.Unread.class);
    assertThat(client.socket.received()).isEmpty();
    assertThat(port.open(client.socket, this)).isNull();
  }

  @Test
  void anAppsAlertLeavesTheClientUnanswered() throws IOException {
    client.turn();
    client.deliver(ALL);
    opening.step();

    app.socket.send("\u0015\3\3\0\2\2(");

    assertThat(opening.step()).isInstanceOf(Opening.Unread.class);
    assertThat(client.socket.received()).isEmpty();
  }

  @Test
  void aClientOfTls11GetsAnAlertThatSaysSo() {
    client.socket.send("\u0016\3\1\0-" + "\1\0\0)\3\2" + "r".repeat(32) + "\0\0\2\0/\1\0");

    assertThat(opening.step()).isEqualTo(new Opening.Failed(false));
    assertThat(client.socket.received()).isEqualTo("\u0015\3\1\0\2\2F");
  }

  @Test
  void aRecordSplitAtAnyByteIsKnownToBeComingAndThenReadWhole() throws IOException {
    secure(ALL);
    for (int split = 1; ; split++) {
      client.say("hello");
      if (split == client.onTheWay.length()) {
        break;
      }
      client.deliver(split);
      assertThat(links.client().read(plain, 1024)).isZero();
      assertThat(links.client().midRecord()).isTrue();

      client.deliver(ALL);
      assertThat(read(links.client())).isEqualTo("hello");
      assertThat(links.client().midRecord()).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEndIsPassedOnWithCloseNotifyOnlyIfItHadOne(boolean notified) throws IOException {
    secure(ALL);
    app.say("bye");
    if (notified) {
      app.engine.closeOutbound();
      app.say("");
    }
    app.deliver(ALL);
    app.socket.sendFin();

    links.client().write(plain, 0, read(links.app()).length());
    assertThat(links.app().read(plain, 1024)).isEqualTo(Link.END);
    links.client().endOutput();
    client.turn();

    assertThat(client.heard).hasToString("bye");
    assertThat(client.engine.isInboundDone()).isEqualTo(notified);
    assertThat(client.socket.gotFin).isTrue();
  }

  @Test
  void aDamagedRecordFailsOnlyAfterWhatCameBeforeIt() throws IOException {
    secure(ALL);
    client.say("good");
    client.say("bad");
    int last = client.onTheWay.length() - 1;
    client.onTheWay.setCharAt(last, (char) (client.onTheWay.charAt(last) ^ 1));
    client.deliver(ALL);

    assertThat(read(links.client())).isEqualTo("good");
    assertThatThrownBy(() -> read(links.client())).isInstanceOf(SSLException.class);
  }

  private String read(TlsLink link) throws IOException {
    return plain.toString(0, link.read(plain, 1024), ISO_8859_1);
  }

  private void secure(int atOnce) throws IOException {
    links = (Opening.Secured) shakeHands(atOnce);
    for (TlsPeer peer : List.of(client, app)) {
      peer.turn();
      peer.deliver(ALL);
    }
    assertThat(read(links.client()) + read(links.app())).isEmpty();
  }

  private Opening.Outcome shakeHands(int atOnce) throws IOException {
    for (int step = 0; step < MOST_STEPS; step++) {
      for (TlsPeer peer : List.of(client, app)) {
        peer.turn();
        peer.deliver(atOnce);
      }
      Opening.Outcome outcome = opening.step();
      if (outcome != null) {
        return outcome;
      }
    }
    throw new AssertionError("the handshakes did not end");
  }

  @Override
  public Link takeApp() {
    return app.socket;
  }

  @Override
  public Link redial(ConnectException failure) {
    return null;
  }

  @Override
  public void wake() {}
}
