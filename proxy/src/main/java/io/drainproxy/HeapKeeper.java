package io.drainproxy;

import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/**
 * Keeps the heap near what is in use. The serial collector would rather grow the old generation to
 * its maximum than collect it, and the maximum has to be large enough for the most connections. Run
 * it every second or few.
 */
final class HeapKeeper implements Runnable {
  private static final long SMALL_HEAP = 12 << 20;

  private final IntSupplier connections;
  private final LongSupplier heapBytes;
  private final Runnable collect;
  private long heapAfterCollection;
  private int mostConnections;

  HeapKeeper(IntSupplier connections, LongSupplier heapBytes, Runnable collect) {
    this.heapBytes = heapBytes;
    this.collect = collect;
    this.connections = connections;
  }

  @Override
  public void run() {
    long heap = heapBytes.getAsLong();
    int open = connections.getAsInt();
    mostConnections = Math.max(mostConnections, open);
    boolean grown = heap > heapAfterCollection + heapAfterCollection / 2;
    if (heap > SMALL_HEAP && (grown || open < mostConnections / 4)) {
      collect.run();
      heapAfterCollection = heapBytes.getAsLong();
      mostConnections = open;
    }
  }
}
