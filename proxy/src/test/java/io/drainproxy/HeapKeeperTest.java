package io.drainproxy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapKeeperTest {
  private int connections;
  private long heapMib;
  private long liveMib;
  private final HeapKeeper keeper =
      new HeapKeeper(() -> connections, () -> heapMib << 20, () -> heapMib = liveMib);

  private long heapAfterRun(long heap, long live, int open) {
    heapMib = heap;
    liveMib = live;
    connections = open;
    keeper.run();
    return heapMib;
  }

  @Test
  void garbageIsCollectedOnceTheHeapIsNoLongerSmall() {
    assertThat(heapAfterRun(12, 6, 10)).isEqualTo(12);
    assertThat(heapAfterRun(13, 6, 10)).isEqualTo(6);
    assertThat(heapAfterRun(13, 6, 10)).isEqualTo(6);
  }

  @Test
  void aHeapThatConnectionsNeedIsLeftAloneUntilItGrowsOrTheyGo() {
    assertThat(heapAfterRun(50, 40, 10_000)).isEqualTo(40);
    assertThat(heapAfterRun(55, 40, 9000)).isEqualTo(55);
    assertThat(heapAfterRun(61, 40, 9000)).isEqualTo(40);
    assertThat(heapAfterRun(40, 8, 100)).isEqualTo(8);
  }
}
