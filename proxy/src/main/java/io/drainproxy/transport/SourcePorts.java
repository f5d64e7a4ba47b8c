package io.drainproxy.transport;

import java.io.IOException;
import java.net.BindException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Chooses the ports from which one address dials. Linux takes a port that the dialler names even
 * while its last connection is in TIME_WAIT, so a high rate of connections never runs out of them.
 * They lie below the range that clients, and the app's own calls, are given.
 */
public final class SourcePorts {
  public static final int FIRST = 1024;
  public static final int LAST = 32767;
  public static final int COUNT = LAST - FIRST + 1;

  private final IntPredicate avoided;
  private final Set<Integer> taken = new HashSet<>(2);

  /** It starts by the clock, away from whatever an earlier process has left behind. */
  private int cursor = Math.floorMod(System.nanoTime() / 1000, COUNT);

  public SourcePorts(IntPredicate avoided) {
    this.avoided = avoided;
  }

  /** Takes the free port that has rested longest. */
  public int take() throws IOException {
    for (int tried = 0; tried < COUNT; tried++) {
      cursor = (cursor + 1) % COUNT;
      if (!avoided.test(FIRST + cursor) && taken.add(FIRST + cursor)) {
        return FIRST + cursor;
      }
    }
    throw new BindException("one address has " + taken.size() + " connections, and no port left");
  }

  public void giveBack(int port) {
    taken.remove(port);
  }

  public boolean anyTaken() {
    return !taken.isEmpty();
  }
}
