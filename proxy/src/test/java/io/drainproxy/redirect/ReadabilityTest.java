package io.drainproxy.redirect;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ReadabilityTest {
  private static final long FIVE_MINUTES = Duration.ofMinutes(5).toNanos();

  private final Readability port = new Readability(false);

  @Test
  void twentyUnreadableAnswersSettleItUntilItIsTriedAgain() {
    hearUnreadable(19, 0);
    assertThat(port.readable(0)).isTrue();
    hearUnreadable(1, 0);
    assertThat(port.readable(FIVE_MINUTES)).isFalse();

    assertThat(port.readable(FIVE_MINUTES + 1)).isTrue();
    hearUnreadable(20, FIVE_MINUTES + 1);
    assertThat(port.readable(2 * FIVE_MINUTES)).isFalse();
  }

  @Test
  void oneReadableAnswerOutweighsAnyNumberUnlessThePortIsMarked() {
    hearUnreadable(100, 0);
    port.heard(true, 0);
    assertThat(port.readable(0)).isTrue();

    Readability marked = new Readability(true);
    marked.heard(true, 0);
    assertThat(marked.readable(0)).isFalse();
  }

  private void hearUnreadable(int count, long now) {
    for (int i = 0; i < count; i++) {
      port.heard(false, now);
    }
  }
}
