package io.drainproxy.drain;

import static io.drainproxy.drain.DrainedApp.Presence.GONE;
import static io.drainproxy.drain.Stage.GET;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.protocol.Tap;
import io.drainproxy.protocol.http1.EventStreamTest;
import io.drainproxy.protocol.websocket.WebSocketTest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** When a drain ends what never finishes by itself. */
class StreamEndScheduleTest {
  private final List<Tap> sockets = new ArrayList<>();

  private void webSocket(Stage stage) {
    sockets.add(stage.connect().client(WebSocketTest.OFFER).app(WebSocketTest.ACCEPT));
  }

  private long ended(Stage stage) {
    return sockets.stream()
        .filter(
            tap -> tap.proxy.equals(stage.proxy) && !tap.toClient().equals(WebSocketTest.ACCEPT))
        .count();
  }

  @Test
  void manyStreamsAreEndedEvenlyOverTheSpreadAndAFewAtOnce() {
    Stage many = new Stage();
    IntStream.range(0, 200).forEach(_ -> webSocket(many));
    assertThat(ended(many.hook().pass("4950ms"))).isZero();
    assertThat(ended(many.pass("2550ms"))).isBetween(95L, 105L);
    assertThat(ended(many.pass("2500ms"))).isEqualTo(200);

    Stage few = new Stage();
    IntStream.range(0, 4).forEach(_ -> webSocket(few));
    assertThat(ended(few.hook().pass("5100ms"))).isEqualTo(4);
  }

  @Test
  void aStreamThatBeganDuringTheDrainIsKeptUntilItCannotComeBack() {
    Stage stage = new Stage().hook().pass("1s");
    webSocket(stage);
    assertThat(ended(stage.arriveEvery("100ms", 100, "10.0.0.1").pass("1900ms"))).isZero();
    assertThat(ended(stage.pass("200ms"))).isOne();
  }

  @Test
  void aListedLongPollIsAnsweredOnceTheListenerHasClosed() {
    Stage stage = new Stage("streams.endless=/poll");
    Tap tap = stage.connect().client("GET /poll/7 HTTP/1.1\r\n\r\n");
    stage.hook().pass("4950ms");
    assertThat(tap.toClient()).isEmpty();
    assertThat(stage.pass("100ms").answers).containsExactly(Outcome.CLEAN);
    assertThat(tap.toClient()).startsWith("HTTP/1.1 503 ").contains("\r\nRetry-After: 0\r\n");
  }

  @Test
  void anUnlistedEventStreamFirstGetsFiveMinutesOldWhereThatFits() {
    Stage stage = new Stage();
    Tap old = stage.connect().client(GET).app(EventStreamTest.CHUNKED).pass("266s");
    Tap young = stage.connect().client(GET).app(EventStreamTest.CHUNKED).pass("22s");
    stage.hook().pass("11900ms");
    assertThat(old.finished()).isFalse();
    stage.pass("8s");
    assertThat(old.finished()).isTrue();
    assertThat(young.finished()).isFalse();
    stage.pass("200ms");
    assertThat(young.finished()).isTrue();
    assertThat(stage.pass("1s").answers).containsExactly(Outcome.CLEAN);
  }

  @Test
  void underALongerDeadlineItGetsAsOldAsThatIsLong() {
    Stage stage = new Stage("grace-period=1000s", "stop.reserve=100s");
    Tap stream = stage.connect().client(GET).app(EventStreamTest.CHUNKED).pass("800s");
    stage.hook().pass("99s");
    assertThat(stream.finished()).isFalse();
    stage.pass("2s");
    assertThat(stream.finished()).isTrue();
  }

  @Test
  void theAdviceNamesThePathOfAStreamThatHeldTheDrain() {
    Stage stage = new Stage();
    stage.connect().client("GET /poll/{}?user=1 HTTP/1.1\r\n\r\n");
    assertThat(stage.hook().pass("25s").appIs(GONE).report().advice())
        .singleElement()
        .asString()
        .contains("if /poll/{} never finishes by itself, add it to streams.endless");
  }

  @Test
  void theAdviceDoesNotOfferToListWhatCouldNotBeEnded() {
    Stage stage = new Stage();
    stage.connect().client(GET).app("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart");
    assertThat(stage.hook().pass("25s").appIs(GONE).report().advice())
        .singleElement()
        .asString()
        .doesNotContain("streams.endless");
  }
}
