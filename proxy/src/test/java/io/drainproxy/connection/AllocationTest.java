package io.drainproxy.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.drainproxy.app.AppAddresses;
import io.drainproxy.config.MemoryLimit;
import io.drainproxy.config.Settings;
import io.drainproxy.drain.Arrivals;
import io.drainproxy.exchange.Ledger;
import io.drainproxy.exchange.Result;
import io.drainproxy.protocol.http2.Frame;
import io.drainproxy.transport.NettyLoop;
import io.drainproxy.transport.Transport;
import io.netty.channel.IoEventLoop;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The relay's thread allocates nothing for a request, on real sockets. */
@EnabledOnOs(OS.LINUX)
class AllocationTest {
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
  private static final int ROUNDS = 500;

  /** Less than the smallest object for each round, and enough to ask the thread for its count. */
  private static final long MOST_BYTES = 4 * ROUNDS;

  private static final int DATA = 0;

  private interface Round {
    void run(int number) throws IOException;
  }

  private final Transport transport = Transport.best();
  private final IoEventLoop loop = transport.newLoop("relay");
  private Relay relay;
  private Socket client;
  private Socket app;

  @BeforeEach
  void connect() throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
      int port;
      try (ServerSocket free = new ServerSocket(0)) {
        port = free.getLocalPort();
      }
      Settings settings =
          Settings.load(Map.of("DRAIN_PORTS", port + ":" + listener.getLocalPort()), null);
      MemoryBudget memory = new MemoryBudget(MemoryLimit.current());
      relay =
          new Relay(
              settings,
              new NettyLoop(transport, loop),
              new AppAddresses(settings),
              null,
              new Ledger(List.of(port), memory.sharedExchanges()),
              new Arrivals(settings.budget()),
              memory);
      loop.submit(relay::start).get();
      client = new Socket(LOOPBACK, port);
      app = listener.accept();
    }
    for (Socket each : List.of(client, app)) {
      each.setTcpNoDelay(true);
      each.setSoTimeout(60_000);
    }
  }

  @AfterEach
  void close() throws Exception {
    client.close();
    app.close();
    loop.submit(relay::closeListeners).get();
    loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).get();
  }

  @Test
  void http1KeepAlive() throws Exception {
    assertNothingIsAllocated(
        2,
        number -> {
          pass(
              "GET /items/" + number + "?q=1 HTTP/1.1\r\nHost: a\r\nUser-Agent: b\r\n\r\n",
              client,
              app);
          pass("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok", app, client);
          pass("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi", client, app);
          pass(
              "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nTransfer-Encoding: chunked\r\n\r\n",
              app,
              client);
          pass("2\r\nok\r\n0\r\n\r\n", app, client);
        });
  }

  @Test
  void http1Pipelined() throws Exception {
    assertNothingIsAllocated(
        4,
        _ -> {
          pass("GET / HTTP/1.1\r\nHost: a\r\n\r\n".repeat(4), client, app);
          pass("HTTP/1.1 204 No Content\r\n\r\n".repeat(4), app, client);
        });
  }

  @Test
  void http2WithSeveralStreamsAtOnce() throws Exception {
    int streams = 8;
    pass(Frame.PREFACE + Frame.settings(), client, app);
    pass(Frame.settings(), app, client);
    // POST and http from HPACK's static table, and a path that enters the dynamic one.
    String request = "\u0083\u0086\u0044\u0009/pkg/Call";
    String response = "\u0088\u005f\u0010application/grpc";
    assertNothingIsAllocated(
        streams,
        number -> {
          StringBuilder requests = new StringBuilder();
          StringBuilder responses = new StringBuilder();
          for (int i = 0; i < streams; i++) {
            int id = 2 * (number * streams + i) + 1;
            requests.append(Frame.headers(id, request, false));
            requests.append(Frame.of(DATA, Frame.END_STREAM, id, "\0\0\0\0\2hi"));
            responses.append(Frame.headers(id, response, false));
            responses.append(Frame.of(DATA, Frame.END_STREAM, id, "\0\0\0\0\2ok"));
          }
          pass(requests.toString(), client, app);
          pass(responses.toString(), app, client);
        });
  }

  /** The first half of the rounds loads classes and fills the spare objects. */
  private void assertNothingIsAllocated(int requestsEach, Round round) throws Exception {
    long before = 0;
    for (int number = 0; number < 2 * ROUNDS; number++) {
      before = number == 0 || number == ROUNDS ? allocated() : before;
      round.run(number);
    }
    assertThat(allocated() - before).as("bytes in %d rounds", ROUNDS).isLessThan(MOST_BYTES);
    Load.OfPort figures = loop.submit(relay::load).get().ports().getFirst();
    assertThat(figures.counters().requests()).isEqualTo(2L * ROUNDS * requestsEach);
    assertThat(figures.ledger().results().get(Result.DELIVERED))
        .isGreaterThanOrEqualTo((2L * ROUNDS - 1) * requestsEach);
  }

  private long allocated() throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    return loop.submit(threads::getCurrentThreadAllocatedBytes).get();
  }

  private static void pass(String text, Socket from, Socket to) throws IOException {
    byte[] bytes = text.getBytes(ISO_8859_1);
    from.getOutputStream().write(bytes);
    assertThat(to.getInputStream().readNBytes(bytes.length)).isEqualTo(bytes);
  }
}
