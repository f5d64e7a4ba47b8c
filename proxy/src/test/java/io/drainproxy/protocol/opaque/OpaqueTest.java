package io.drainproxy.protocol.opaque;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OpaqueTest {
  private static final int CHANGE_CIPHER = 20;
  private static final int HANDSHAKE = 22;
  private static final int DATA = 23;

  private static String record(int type, int length) {
    return ""
        + (char) type
        + "\3\3"
        + (char) (length >> 8)
        + (char) (length & 0xff)
        + "x".repeat(length);
  }

  private static Tap tls13() {
    return new Tap()
        .client(record(HANDSHAKE, 300))
        .dribble(Side.APP, record(HANDSHAKE, 122) + record(CHANGE_CIPHER, 1) + record(DATA, 900), 7)
        .client(record(CHANGE_CIPHER, 1) + record(DATA, 53));
  }

  @Test
  void sessionTicketsAreNoAnswerToTheFirstRequest() {
    Tap tap = tls13().client(record(DATA, 90)).app(record(DATA, 250) + record(DATA, 250));
    assertThat(tap.answerOwed()).isTrue();
    assertThat(tap.app(record(DATA, 70)).answerOwed()).isFalse();
    assertThat(tap.client(record(DATA, 90)).answerOwed()).isTrue();
    assertThat(tap.app(record(DATA, 250)).answerOwed()).isFalse();
  }

  @Test
  void aHandshakeAloneOwesNothing() {
    assertThat(tls13().app(record(DATA, 250)).answerOwed()).isFalse();
  }

  @Test
  void inTls12TheServersFinishedIsNoAnswerToAnEarlyRequest() {
    Tap tap = new Tap().client(record(HANDSHAKE, 200)).app(record(HANDSHAKE, 900));
    tap.client(
        record(HANDSHAKE, 37)
            + record(CHANGE_CIPHER, 1)
            + record(HANDSHAKE, 40)
            + record(DATA, 90));
    assertThat(tap.app(record(CHANGE_CIPHER, 1) + record(HANDSHAKE, 40)).answerOwed()).isTrue();
    assertThat(tap.app(record(DATA, 70)).answerOwed()).isFalse();
  }

  @Test
  void anAppThatClosesInOrderHasDeliveredButOneThatResetsOnAQuestionMayNotHave() {
    assertThat(new Tap().client("QUIT\r\n").end(Side.APP).results()).containsOnlyKeys("delivered");
    assertThat(new Tap().client("SAVE\r\n").pass("1s").end(Side.APP).results())
        .containsOnlyKeys("delivered");
    assertThat(new Tap().client("SAVE\r\n").reset(Side.APP).results())
        .containsOnlyKeys("unverified");
  }

  @Test
  void whatIsSentToAnAppThatHasClosedIsUnverifiedSinceItMayBeOnlyAGoodbye() {
    Tap plain = new Tap().client("PING\r\n").app("PONG\r\n").end(Side.APP);
    assertThat(plain.client("PING\r\n").reset(Side.APP).results())
        .isEqualTo(Map.of("delivered", 1L, "unverified", 1L));
    Tap tls = tls13().app(record(DATA, 250)).end(Side.APP);
    assertThat(tls.client(record(DATA, 19)).reset(Side.APP).results())
        .isEqualTo(Map.of("delivered", 1L, "unverified", 1L));
  }
}
