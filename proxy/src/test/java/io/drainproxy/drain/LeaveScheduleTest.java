package io.drainproxy.drain;

import static io.drainproxy.drain.Stage.GET;
import static io.drainproxy.drain.Stage.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.protocol.Tap;
import io.drainproxy.protocol.http2.Frame;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How often a client that keeps coming back is told to leave. */
class LeaveScheduleTest {
  private static Tap http2(Stage stage) {
    return stage
        .connect()
        .client(Frame.PREFACE + Frame.settings() + Frame.request(1))
        .app(Frame.settings());
  }

  private static boolean told(Tap tap) {
    return tap.toClient().contains(Frame.goAway(Integer.MAX_VALUE));
  }

  @Test
  void aBusyHttp2ClientIsNotToldUntilRoutingShouldHaveMoved() {
    Stage stage = new Stage();
    Tap busy = http2(stage);
    stage.hook();
    for (int call = 1; call <= 45; call++) {
      busy.client(Frame.request(2 * call + 1)).pass("100ms");
    }
    assertThat(told(busy)).isFalse();
    assertThat(told(busy.client(Frame.request(101) + Frame.request(103)))).isTrue();
  }

  @Test
  void anIdleOneIsToldThenTooAndLeftInPeaceIfItComesBack() {
    Stage stage = new Stage();
    Tap first = http2(stage).app(Frame.response(1));
    String before = first.toClient();
    stage.hook().arriveEvery("100ms", 44, "10.0.0.1");
    assertThat(first.toClient()).isEqualTo(before);
    assertThat(told(first.pass("100ms").client(Frame.acks(first.toClient())))).isTrue();

    Tap second = http2(stage).app(Frame.response(1));
    stage.arriveEvery("100ms", 49, "10.0.0.1");
    assertThat(second.toClient()).isEqualTo(before);
    assertThat(told(second.pass("100ms").client(Frame.acks(second.toClient())))).isTrue();
  }

  @Test
  void nobodyIsSparedNearTheEndOfSettling() {
    Stage stage = new Stage();
    Tap late = http2(stage.hook().arriveEvery("100ms", 171, "10.0.0.1"));
    assertThat(told(late.client(Frame.request(3) + Frame.request(5)))).isTrue();
  }

  @Test
  void anHttp1ClientIsSparedOnlyWhenItReturnsWithoutAPause() {
    Stage stage = new Stage().hook();
    List<Tap> taps = Stream.generate(() -> stage.connect().client(GET).app(OK)).limit(51).toList();
    assertThat(taps).filteredOn(Tap::finished).hasSize(50);
    assertThat(taps.getLast().pass("3500ms").client(GET).app(OK).finished()).isTrue();
  }
}
