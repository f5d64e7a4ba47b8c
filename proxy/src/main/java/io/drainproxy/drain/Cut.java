package io.drainproxy.drain;

import io.drainproxy.wire.Kind;
import java.time.Duration;
import java.util.Map;

/**
 * What was still in flight at the deadline.
 *
 * @param oldest how long the oldest of it had been running
 */
public record Cut(Map<Kind, Integer> counts, Duration oldest) {
  static final Cut NOTHING = new Cut(Map.of(), Duration.ZERO);

  public int count(Kind kind) {
    return counts.getOrDefault(kind, 0);
  }
}
