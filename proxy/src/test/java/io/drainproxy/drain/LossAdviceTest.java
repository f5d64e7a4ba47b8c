package io.drainproxy.drain;

import static io.drainproxy.drain.DrainedApp.Presence.GONE;
import static io.drainproxy.drain.Stage.GET;
import static io.drainproxy.drain.Stage.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.Test;

/** Each kind of loss comes with one line on what would have prevented it. */
class LossAdviceTest {
  private static AbstractStringAssert<?> assertAdvice(Stage stage) {
    return assertThat(stage.appIs(GONE).report().advice()).singleElement().asString();
  }

  /** A pooled connection is used again 5.5 s into the drain. */
  private static Stage lateRequest(String... settings) {
    Stage stage = new Stage(settings);
    Tap tap = stage.connect().client(GET).app(OK);
    stage.hook().pass("5500ms");
    tap.client(GET).app(OK).end(Side.CLIENT);
    return stage.pass("20s");
  }

  @Test
  void aMissedRequestGetsASettlingTimeThatWouldHaveServedIt() {
    assertAdvice(lateRequest()).endsWith("raise settle.min to 11s");
    assertThat(lateRequest("settle.min=11s").answers).containsExactly(Outcome.CLEAN);
  }

  @Test
  void andAGracePeriodIfThatDoesNotFit() {
    assertAdvice(lateRequest("grace-period=12")).contains("settle.min to 11s, and grace-period");
  }

  @Test
  void aConnectionThatThereWasNoRoomForGetsTheLimits() {
    Stage stage = new Stage("limits.connections=1").hook();
    stage.connect().proxy.loop.connect("10.0.0.8");
    assertAdvice(stage.pass("7s")).contains("limits.connections").doesNotContain("settle.min");
  }

  @Test
  void anUndeliveredAnswerGetsMoreTime() {
    Stage stage = new Stage();
    Tap tap = stage.connect();
    tap.client.window = 4;
    tap.client(GET).app(OK);
    assertAdvice(stage.hook().pass("29s")).contains("only slow").endsWith("to 60s");
  }

  @Test
  void anAppThatStaysUpAndDropsARequestGetsItsKeepAliveTimeNamed() {
    Stage stage = new Stage().hook();
    stage.connect().client(GET).end(Side.APP).end(Side.CLIENT);
    assertAdvice(stage.pass("6s")).contains("keep-alive time");
  }
}
