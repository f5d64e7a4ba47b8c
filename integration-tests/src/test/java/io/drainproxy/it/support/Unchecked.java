package io.drainproxy.it.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;

/** Keeps checked exceptions out of scenarios, which can only fail on them. */
public final class Unchecked {
  /** A step that may throw anything. */
  public interface Step {
    void run() throws Exception;
  }

  private Unchecked() {}

  public static <T> T get(Callable<T> step) {
    try {
      return step.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public static void run(Step step) {
    get(
        () -> {
          step.run();
          return null;
        });
  }
}
