package io.drainproxy.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.drainproxy.ChildJvm;
import io.drainproxy.app.SocketScene.Ends;
import io.drainproxy.drain.DrainedApp.Bypass;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The socket table, read from the real kernel. */
@EnabledOnOs(OS.LINUX)
class ForeignSocketsTest {
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

  /**
   * A shell dials each address from itself, so 3 and 4 are aliases of 20. The second changes the
   * port.
   */
  private static final String REDIRECT =
      """
      set -e; PATH=$PATH:/usr/sbin:/sbin
      ip link set lo up
      for host in 2 3 4 20; do
        ip address add 192.0.2.$host dev lo
        ip address add 2001:db8::$host dev lo nodad
      done
      nft -f - <<END
      table inet redirect_like {
        chain as_client {
          type nat hook postrouting priority 90;
          ip saddr 192.0.2.3 snat ip to 192.0.2.20
          ip6 saddr 2001:db8::3 snat ip6 to 2001:db8::20
          meta l4proto tcp ip saddr 192.0.2.4 snat ip to 192.0.2.20:20000-20999
          meta l4proto tcp ip6 saddr 2001:db8::4 snat ip6 to [2001:db8::20]:20000-20999
        }
      }
      END
      exec "$@"
      """;

  @AutoClose
  private final SocketScene scene =
      new SocketScene(
          ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0), 1000).socket(),
          source -> source);

  ForeignSocketsTest() throws IOException {}

  @Test
  void aRequestIsAwaitedUntilItIsAnswered() throws Exception {
    Ends ends = scene.connect(LOOPBACK, LOOPBACK, 0);
    assertThat(scene.owed()).as("one that has sent nothing").isEmpty();
    ends.request("slow");
    Thread.sleep(200);

    Bypass bypass = scene.awaitOwed(1).getFirst();
    assertThat(bypass.appPort()).isEqualTo(scene.app.getLocalPort());
    assertThat(bypass.client()).isEqualTo("127.0.0.1:" + ends.client().getLocalPort());
    assertThat(bypass.activity().silence())
        .isBetween(Duration.ofMillis(150), Duration.ofMinutes(1));

    ends.answer("done");
    scene.awaitOwed(0);
  }

  @Test
  void pooledConnectionsAreIdleHoweverFastTheirLastExchangeWas() throws Exception {
    for (int pooled = 0; pooled < 40; pooled++) {
      Ends ends = scene.connect(LOOPBACK, LOOPBACK, 0);
      for (int request = 0; request <= pooled; request++) {
        ends.request("get");
        ends.answer("ok");
      }
    }
    Thread.sleep(300); // Longer than an acknowledgement can be delayed.
    assertThat(scene.foreign.find()).hasSize(40);
    assertThat(scene.owed()).isEmpty();
  }

  @Test
  void aRequestRightBehindAnAnswerIsAwaited() throws Exception {
    for (int pooled = 0; pooled < 40; pooled++) {
      Ends ends = scene.connect(LOOPBACK, LOOPBACK, 0);
      for (int request = 0; request <= pooled; request++) {
        ends.request("get");
        ends.answer("ok");
      }
      ends.request("slow");
    }
    Thread.sleep(300);
    assertThat(scene.owed()).hasSize(40);
  }

  @Test
  void anAnswerFlowsUntilTheClientHasItEvenIfTheAppHasClosed() throws Exception {
    Ends ends = scene.connect(LOOPBACK, LOOPBACK, 0);
    ends.request("download");
    try (SocketChannel app = ends.app().getChannel()) {
      app.configureBlocking(false);
      while (app.write(ByteBuffer.allocate(1 << 16)) > 0) {
        Thread.yield();
      }
    }
    scene.awaitOwed(1);
    ends.client().getInputStream().readAllBytes();
    scene.awaitOwed(0);
  }

  @Test
  void aRequestInTheAcceptQueueIsAwaitedUntilItsClientResets() throws Exception {
    try (Socket client = new Socket(LOOPBACK, scene.app.getLocalPort())) {
      client.getOutputStream().write('?');
      client.setSoLinger(true, 0);
      scene.awaitOwed(1);
    }
    scene.awaitOwed(0);
  }

  @Test
  void theProxysOwnConnectionsAreNeverListedHoweverFastItOpensThem() throws Exception {
    scene.tellProxy(
        "for i in {1..500}; do exec {fd}<>/dev/tcp/127.0.0.1/%d; printf x >&$fd; read -t 0.001; done"
            .formatted(scene.app.getLocalPort()));
    for (int batch = 0; batch < 50; batch++) {
      assertThat(scene.owed()).isEmpty();
      for (int i = 0; i < 10; i++) {
        scene.accept();
      }
    }
    scene.connect(LOOPBACK, LOOPBACK, 0).request("x");
    scene.awaitOwed(1);
  }

  @Test
  void aConnectionThatOpensDuringOneScanAndClosesDuringTheNextIsNoBypass() throws Exception {
    TcpSocket appsEnd = accepted(1);
    ForeignSockets foreign = scanning(List.of(List.of(appsEnd), List.of(appsEnd), List.of()));
    assertThat(foreign.find()).isEmpty();
  }

  @Test
  void aBypassThatOneScanMissesStaysListed() throws Exception {
    List<TcpSocket> bypass = List.of(accepted(1));
    List<TcpSocket> withAnother = List.of(accepted(1), accepted(2));
    ForeignSockets foreign = scanning(List.of(bypass, bypass, bypass, withAnother, List.of()));
    assertThat(foreign.find()).isEqualTo(bypass);
    assertThat(foreign.find()).isEqualTo(bypass);
  }

  private static ForeignSockets scanning(List<List<TcpSocket>> scans) {
    Iterator<List<TcpSocket>> next = scans.iterator();
    return new ForeignSockets(
        ProcessHandle.current().pid(),
        Set.of(8080),
        source -> source,
        each -> next.next().forEach(each));
  }

  private static TcpSocket accepted(int serial) {
    TcpSocket.Direction bytes = new TcpSocket.Direction(1, 1, 0, 0);
    return new TcpSocket(
        serial,
        serial,
        TcpSocket.State.OPEN,
        LOOPBACK,
        8080,
        LOOPBACK,
        40_000 + serial,
        bytes,
        bytes,
        0,
        0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"192.0.2.", "2001:db8::"})
  @Tag("extras")
  void underARedirectOnlyTheClientsOwnConnectionIsListed(String network) throws Exception {
    List<String> inside = List.of("unshare", "--map-root-user", "--net", "sh", "-c", REDIRECT, "-");
    List<String> trial = new ArrayList<>(inside);
    trial.add("true");
    assumeTrue(
        new ProcessBuilder(trial).inheritIO().start().waitFor() == 0,
        "needs ip, nft, and permission to make a network namespace");
    assertThat(ChildJvm.run(inside, ForeignSocketsTest.class, network))
        .isEqualTo(new ChildJvm(0, ""));
  }

  /** Runs inside the namespace. */
  public static void main(String[] network) throws Exception {
    InetAddress pod = InetAddress.ofLiteral(network[0] + "2");
    InetAddress client = InetAddress.ofLiteral(network[0] + "20");
    InetAddress keepsPort = InetAddress.ofLiteral(network[0] + "3");
    InetAddress changesPort = InetAddress.ofLiteral(network[0] + "4");
    UnaryOperator<InetAddress> shownAs =
        source -> source.equals(keepsPort) || source.equals(changesPort) ? client : source;
    try (SocketScene scene = new SocketScene(new ServerSocket(8080), shownAs)) {
      Socket samePort = scene.proxyDials(keepsPort, 8080, "one");
      Socket otherPort = scene.proxyDials(changesPort, 8080, "three");
      scene.proxyDials(pod, 8080, "direct");
      assertThat(List.of(samePort, otherPort)).map(Socket::getInetAddress).containsOnly(client);
      assertThat(otherPort.getPort()).isBetween(20_000, 20_999);
      assertThat(scene.foreign.find()).isEmpty();

      Ends bypassing = scene.connect(pod, client, 0);
      bypassing.request("from the same address");
      for (int i = 0; i < 10; i++) {
        scene.proxyDials(changesPort, 8080, "more");
      }
      assertThat(scene.awaitOwed(1).getFirst().client())
          .contains(network[0] + "20")
          .endsWith(":" + bypassing.client().getLocalPort());
      churn(scene, keepsPort, bypassing.client().getLocalPort());
      bypassing.answer("done");
      scene.awaitOwed(0);
    }
  }

  /** A dial whose other end closes during a scan must not be paired with the bypassing socket. */
  private static void churn(SocketScene scene, InetAddress keepsPort, int bypassing)
      throws Exception {
    FutureTask<Boolean> dials =
        new FutureTask<>(
            () -> {
              for (int i = 0; i < 1000; i++) {
                try (Socket app = scene.proxyDials(keepsPort, 8080, "x")) {
                  app.setSoLinger(true, 0);
                }
                scene.tellProxy("exec {fd}>&-");
              }
              return true;
            });
    Thread.ofPlatform().daemon().start(dials);
    while (!dials.isDone()) {
      assertThat(scene.foreign.find()).map(TcpSocket::peerPort).containsExactly(bypassing);
    }
    dials.get();
  }
}
