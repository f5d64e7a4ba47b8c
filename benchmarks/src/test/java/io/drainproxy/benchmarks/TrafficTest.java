package io.drainproxy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrafficTest {
  @Test
  void percentilesComeFromTheLogOfRequests() {
    Stream<String> log =
        IntStream.rangeClosed(1, 200).mapToObj(i -> "1700000000\t200\t" + (201 - i));

    assertThat(H2load.parse("200 done, 200 succeeded, 0 failed, 0 errored", log))
        .isEqualTo(new Traffic(200, 100, 198));
  }

  @Test
  void oneFailedResponseVoidsTheRun() {
    assertThatThrownBy(() -> Wrk.parse("result 50000 1 900 2000"))
        .hasMessageContaining("1 requests failed");
    assertThatThrownBy(() -> H2load.parse("200 done, 199 succeeded, 1 failed", Stream.empty()))
        .hasMessageContaining("1 requests failed");
  }

  @Test
  void aRoundWithNoAnswersVoidsTheRun() {
    assertThatThrownBy(() -> Wrk.parse("result 0 0 0 0")).isInstanceOf(VoidRun.class);
  }

  @Test
  void aStallCountsAgainstThePacedRequestsThatItHoldsUp() {
    assertThat(PacedLoad.withWaits(new long[] {1, 35, 1, 1, 1, 1}, 10))
        .containsExactly(1L, 35L, 26L, 17L, 8L, 1L);
  }

  @Test
  void theMachinesTimeTakesInInterruptsAndNotIdleOrStolenTime() {
    assertThat(CpuClock.busyNanos("cpu  1 2 4 8 16 32 64 128 0 0")).isEqualTo(1_030_000_000);
  }
}
