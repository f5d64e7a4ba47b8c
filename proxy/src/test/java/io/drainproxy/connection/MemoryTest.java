package io.drainproxy.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.config.MemoryLimit;
import io.drainproxy.fake.FakeRelay;
import io.drainproxy.fake.FakeSocket;
import io.drainproxy.protocol.http2.Frame;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the relay does as its memory fills, with 4 MiB for all connections. */
class MemoryTest {
  private static final int MIB = 1 << 20;
  private static final String GET = "GET / HTTP/1.1\r\n\r\n";
  private static final String BODY = "x".repeat(200_000);
  private static final String RESPONSE = "HTTP/1.1 200 OK\r\nContent-Length: 200000\r\n\r\n" + BODY;

  private final FakeRelay proxy =
      new FakeRelay(new MemoryLimit(4 * MIB, MIB, 4 * MIB), "ports=8000:8080");

  @Test
  void connectionsThatThereIsNoMemoryForAreRefused() {
    List<FakeSocket> clients = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      clients.add(connect());
    }
    assertThat(clients.subList(0, 170)).noneMatch(client -> client.closed);
    assertThat(clients.subList(170, 200)).allMatch(client -> client.gotReset);
    assertThat(proxy.results()).isEqualTo(Map.of("missed", 30L));
  }

  @Test
  void bytesThatHaveBeenAcknowledgedTakeUpNothing() {
    FakeSocket client = connect();
    for (int i = 0; i < 50; i++) {
      exchange(client, RESPONSE);
    }
    assertThat(proxy.results()).isEqualTo(Map.of("delivered", 50L));
  }

  @Test
  void theLongestStalledAreResetAndCountedWhileOthersAreLeftAlone() {
    FakeSocket idle = connect();
    exchange(idle, RESPONSE);
    FakeSocket waiting = connect();
    exchange(waiting, "");
    List<FakeSocket> stalled = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      proxy.loop.pass(Duration.ofSeconds(1));
      stalled.add(stall(RESPONSE.replace("200000", "900000")));
    }

    int reset = (int) stalled.stream().filter(client -> client.gotReset).count();
    assertThat((40 - reset) * BODY.length()).as("bytes kept").isBetween(3 * MIB, 4 * MIB);
    assertThat(stalled.subList(0, reset)).allMatch(client -> client.gotReset);
    assertThat(List.of(idle, waiting)).noneMatch(client -> client.closed);
    assertThat(proxy.results()).isEqualTo(Map.of("delivered", 1L, "cut", (long) reset));
  }

  @Test
  void closedSocketsLeaveTheKernelOnlySoMuchToSend() {
    List<FakeSocket> clients = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      clients.add(stall(RESPONSE));
      proxy.loop.dialled.getLast().sendFin();
      proxy.loop.pass(Duration.ofSeconds(31));
    }
    assertThat(clients).allMatch(client -> client.closed);
    assertThat(clients).map(client -> client.gotReset).containsExactly(false, true);
    assertThat(proxy.results()).isEqualTo(Map.of("delivered", 1L, "undelivered", 1L));
  }

  @Test
  void streamsThatTheAppHasAnsweredButTheClientKeepsOpenCountToo() {
    List<FakeSocket> clients = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      FakeSocket client = connect();
      FakeSocket app = proxy.loop.dialled.getLast();
      clients.add(client);
      client.send(Frame.PREFACE + Frame.settings());
      proxy.loop.pass(Duration.ofSeconds(1));
      app.send(Frame.settings());
      for (int id = 1; id < 10_000; id += 2) {
        client.send(Frame.headers(id, Frame.REQUEST_BLOCK, false));
        proxy.loop.run();
        app.send(Frame.headers(id, "\u008d", true)); // 404
        proxy.loop.run();
      }
    }
    assertThat(clients).map(client -> client.gotReset).containsExactly(true, false, false, false);
  }

  @Test
  void buffersCannotGrowPastTheAllowanceHoweverManyAsk() {
    GrowthAllowance allowance = new GrowthAllowance(64 * MIB);
    long taken = 0;
    for (int flow = 0; flow < 1000; flow++) {
      long offer = allowance.offer(0);
      assertThat(offer).as("for flow %d", flow).isGreaterThanOrEqualTo(flow < 64 ? 256 * 1024 : 0);
      allowance.take(offer);
      taken += offer;
    }
    assertThat(taken).isLessThanOrEqualTo(64 * MIB);
  }

  private FakeSocket connect() {
    FakeSocket client = proxy.loop.connect("10.0.0.1");
    proxy.loop.run();
    return client;
  }

  private FakeSocket stall(String response) {
    FakeSocket client = connect();
    client.window = 0;
    exchange(client, response);
    return client;
  }

  /** The client must be the one that connected last. */
  private void exchange(FakeSocket client, String response) {
    client.send(GET);
    proxy.loop.run();
    proxy.loop.dialled.getLast().send(response);
    proxy.loop.run();
  }
}
