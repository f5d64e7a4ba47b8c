package io.drainproxy.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.fake.FakeRelay;
import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Connections that one side has left without closing. */
class AbsentPeersTest {
  @Test
  void theAppLearnsOfAClientThatHasAcknowledgedNothingForFiveMinutes() {
    FakeRelay proxy = new FakeRelay();
    List<Tap> taps = List.of(new Tap(proxy), new Tap(proxy));
    for (Tap tap : taps) {
      tap.client.window = 1;
      tap.client("SUBSCRIBE\r\n").app("news\r\n");
    }
    taps.getFirst().client.sinceLastAck = Duration.ofSeconds(301);
    taps.getLast().client.sinceLastAck = Duration.ofSeconds(120); // It answers window probes.

    proxy.loop.pass(Duration.ofSeconds(30));
    proxy.relay.tick();

    assertThat(taps).map(tap -> tap.app.gotReset).containsExactly(true, false);
  }

  @Test
  void oneThatTheAppHasClosedGivesUpItsRoomUnlessItsClientIsStillSending() {
    FakeRelay proxy = new FakeRelay("limits.connections=2");
    Tap sending = new Tap(proxy).client("HELLO\r\n").end(Side.APP).client("more");
    Tap left = new Tap(proxy).client("HELLO\r\n").app("BYE\r\n").end(Side.APP);

    assertThat(new Tap(proxy).client("NEXT\r\n").toApp()).isEqualTo("NEXT\r\n");
    assertThat(left.client.closed).isTrue();
    assertThat(left.client.gotReset).isFalse();
    assertThat(sending.client("!").toApp()).endsWith("more!");
  }
}
