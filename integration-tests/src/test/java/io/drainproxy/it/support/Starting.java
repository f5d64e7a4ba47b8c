package io.drainproxy.it.support;

import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;

/**
 * JVMs that start all together would starve the tests that are already running, so they take turns.
 */
public final class Starting {
  private static final Semaphore TURNS =
      new Semaphore(Runtime.getRuntime().availableProcessors(), true);

  private Starting() {}

  public static <T> T inTurn(Callable<T> start) {
    TURNS.acquireUninterruptibly();
    try {
      return Unchecked.get(start);
    } finally {
      TURNS.release();
    }
  }
}
