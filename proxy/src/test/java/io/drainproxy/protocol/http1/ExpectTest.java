package io.drainproxy.protocol.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A client whose {@code Expect} is declined may send its body, or another request. */
class ExpectTest {
  private static final String POST =
      "POST /a HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 4\r\n\r\n";
  private static final String CONTINUE = "HTTP/1.1 100 Continue\r\n\r\n";
  private static final String DECLINED = "HTTP/1.1 401 No\r\nContent-Length: 0\r\n\r\n";

  private final Tap tap = new Tap().client(POST);

  @Test
  void aClientThatIsDeclinedBeforeItsBodyIsToldToClose() {
    assertThat(tap.app(DECLINED).toClient()).contains("Connection: close\r\n");
    assertThat(tap.end(Side.CLIENT).end(Side.APP).results()).isEqualTo(Map.of("delivered", 1L));
  }

  @Test
  void aBodyThatItSendsAllTheSameStillPasses() {
    assertThat(tap.app(DECLINED).client("body").toApp()).isEqualTo(POST + "body");
    assertThat(tap.finished()).isTrue();
  }

  @Test
  void oneThatWasToldToGoOnKeepsItsConnection() {
    assertThat(tap.app(CONTINUE + DECLINED).toClient()).isEqualTo(CONTINUE + DECLINED);
    assertThat(tap.client("body" + POST).toApp()).isEqualTo(POST + "body" + POST);
  }

  @Test
  void soDoesOneThatDidNotWait() {
    assertThat(tap.client("body").app(DECLINED).toClient()).isEqualTo(DECLINED);
  }

  @Test
  void anotherInterimResponseIsNoLeaveToGoOn() {
    assertThat(tap.app("HTTP/1.1 103 Early Hints\r\n\r\n" + DECLINED).toClient())
        .contains("Connection: close\r\n");
  }
}
