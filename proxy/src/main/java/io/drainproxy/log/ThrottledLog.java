package io.drainproxy.log;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A warning that clients can provoke, logged at most once a second. Use it from one thread. */
public final class ThrottledLog {
  private static final Logger LOG = LoggerFactory.getLogger(ThrottledLog.class);
  private static final long INTERVAL = Duration.ofSeconds(1).toNanos();

  private long next = System.nanoTime();
  private long skipped;

  public void warn(String format, @Nullable Object... arguments) {
    long now = System.nanoTime();
    if (now - next < 0) {
      skipped++;
      return;
    }
    LOG.warn(skipped == 0 ? format : format + " (and " + skipped + " more like it)", arguments);
    next = now + INTERVAL;
    skipped = 0;
  }
}
