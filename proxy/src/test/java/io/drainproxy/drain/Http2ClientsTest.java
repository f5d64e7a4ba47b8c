package io.drainproxy.drain;

import static io.drainproxy.drain.DrainedApp.Presence.GONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import io.drainproxy.protocol.http2.Frame;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several clients fail their open calls on any GOAWAY, so each kind is told in its own way. */
class Http2ClientsTest {
  private static final int GOAWAY = 7;
  private static final String WARNING = Frame.goAway(Integer.MAX_VALUE);

  private final Stage stage = new Stage();
  private final Tap tap =
      stage
          .connect()
          .client(Frame.PREFACE + Frame.settings() + Frame.request(1))
          .app(Frame.settings());

  private List<String> goAways() {
    return Frame.parse(tap.toClient()).stream()
        .filter(frame -> frame.type() == GOAWAY)
        .map(frame -> Frame.of(GOAWAY, 0, 0, frame.payload()))
        .toList();
  }

  private void answerLastPing() {
    String acks = Frame.acks(tap.toClient());
    tap.client(acks.substring(acks.length() - Frame.of(0, 0, 0, "8 bytes.").length()));
  }

  /** It has three calls open when it is warned. */
  private void keepCalling() {
    stage.hook().pass("4500ms");
    tap.client(Frame.request(3) + Frame.request(5));
    assertThat(goAways()).containsExactly(WARNING);
  }

  @Test
  void oneLongCallIsNeverDisturbed() {
    stage.hook().pass("20s");
    assertThat(tap.app(Frame.response(1)).toClient())
        .isEqualTo(Frame.settings() + Frame.response(1));
    assertThat(stage.pass("3100ms").answers).containsExactly(Outcome.CLEAN);
  }

  @Test
  void norIsASingleCallThatBeginsLate() {
    stage.hook().pass("4500ms");
    tap.client(Frame.request(3)).pass("10s");
    assertThat(goAways()).isEmpty();
  }

  @Test
  void aClientThatReadsOnlyDuringCallsFindsJustTheFinalGoAway() {
    tap.app(Frame.response(1));
    assertThat(stage.hook().pass("7s").answers).containsExactly(Outcome.CLEAN);
    assertThat(goAways()).containsExactly(Frame.goAway(1));
  }

  @Test
  void ifItCallsBeforeThatItsAnswerToThePingDrawsNoGoAway() {
    tap.app(Frame.response(1));
    stage.hook().pass("5s");
    tap.client(Frame.request(3));
    answerLastPing();
    assertThat(stage.pass("6s").answers).isEmpty();
    assertThat(goAways()).isEmpty();
  }

  @Test
  void oneThatAnswersAPingBetweenCallsGetsTheWholeFarewell() {
    tap.app(Frame.response(1));
    stage.hook().pass("4500ms");
    answerLastPing();
    answerLastPing();
    assertThat(goAways()).containsExactly(WARNING, Frame.goAway(1));
    assertThat(tap.toApp()).isEqualTo(Frame.PREFACE + Frame.settings() + Frame.request(1));
    assertThat(stage.pass("500ms").answers).containsExactly(Outcome.CLEAN);
  }

  @Test
  void oneThatMakesACallAtATimeAndReadsOnlyDuringItIsWarnedInItsSecond() {
    tap.app(Frame.response(1));
    stage.hook().pass("4500ms");
    tap.client(Frame.request(3));
    answerLastPing();
    tap.app(Frame.response(3));
    answerLastPing(); // It came in the same read as the response.
    assertThat(goAways()).isEmpty();

    tap.client(Frame.request(5));
    answerLastPing();
    assertThat(goAways()).hasSize(1);
    answerLastPing();
    tap.app(Frame.response(5)).end(Side.CLIENT);
    assertThat(stage.pass("9s").answers).containsExactly(Outcome.CLEAN);
  }

  @Test
  void oneThatFallsSilentOnTheWarningMayHaveDroppedItsAnswers() {
    keepCalling();
    tap.app(Frame.response(1) + Frame.response(3) + Frame.response(5));
    assertThat(stage.pass("10s").answers).containsExactly(Outcome.UNVERIFIED);
  }

  @Test
  void theGoAwayWithWhichAClientAnswersOursIsKeptFromTheApp() {
    keepCalling();
    String before = tap.toApp();
    assertThat(tap.dribble(Side.CLIENT, Frame.goAway(0), 1).toApp()).isEqualTo(before);
    answerLastPing();
    tap.app(Frame.response(1) + Frame.response(3) + Frame.response(5));
    assertThat(stage.pass("3s").appIs(GONE).report().results()).isEqualTo(Map.of("delivered", 3L));
  }

  @Test
  void aGoAwayOfTheClientsOwnPasses() {
    stage.hook().pass("6s");
    assertThat(tap.client(Frame.goAway(0)).toApp()).endsWith(Frame.goAway(0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void callsThatAClientDropsOnOurWarningAreCut(boolean reset) {
    keepCalling();
    (reset ? tap.reset(Side.CLIENT) : tap.end(Side.CLIENT)).end(Side.APP);
    assertThat(stage.pass("3s").appIs(GONE).report().results()).isEqualTo(Map.of("cut", 3L));
    assertThat(stage.answers).containsExactly(Outcome.LOSSY);
  }

  @Test
  void withoutAWarningItHasOnlyLeft() {
    stage.hook().pass("6s");
    tap.reset(Side.CLIENT);
    assertThat(stage.appIs(GONE).report().results()).isEqualTo(Map.of("client_left", 1L));
  }

  @Test
  void anIdleClientThatHasVanishedCostsSecondsAndNoAlarm() {
    tap.app(Frame.response(1)).client.window = tap.toClient().length();
    assertThat(stage.hook().pass("7s").answers).containsExactly(Outcome.CLEAN);
    assertThat(stage.appIs(GONE).sigterm().pass("2s").finished).isTrue();
  }

  @Test
  void aWarnedClientThatOnlyStopsSendingStillGetsItsAnswers() {
    keepCalling();
    tap.end(Side.CLIENT).app(Frame.response(1) + Frame.response(3) + Frame.response(5));
    tap.end(Side.APP);
    assertThat(stage.pass("3s").appIs(GONE).report().results()).isEqualTo(Map.of("delivered", 3L));
  }

  @Test
  void callsThatWaitUnreadBehindAnUploadAtTheDeadlineAreInDoubt() {
    tap.app.window = tap.toApp().length();
    tap.app.sendBuffer = 100;
    tap.app(Frame.response(1)).client(Frame.of(0, 0, 1, "x".repeat(16_000)).repeat(40));
    tap.client(Frame.request(3));
    assertThat(stage.hook().pass("25s").answers).containsExactly(Outcome.UNVERIFIED);
  }
}
