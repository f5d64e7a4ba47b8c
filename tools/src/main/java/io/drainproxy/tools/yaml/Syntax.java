package io.drainproxy.tools.yaml;

import java.util.List;
import org.snakeyaml.engine.v2.common.ScalarStyle;

/** A value as it was written. Offsets count chars; a value's span includes its anchor and tag. */
sealed interface Syntax {
  int start();

  int end();

  Place place();

  /**
   * A single value.
   *
   * @param string false for a number, a boolean or null
   */
  record Scalar(int start, int end, Place place, String text, boolean string, ScalarStyle style)
      implements Syntax {}

  record Alias(int start, int end, Place place, Syntax target) implements Syntax {}

  record Mapping(int start, int end, Place place, boolean flow, List<Entry> entries)
      implements Syntax {}

  record Sequence(int start, int end, Place place, boolean flow, List<Syntax> items)
      implements Syntax {}

  record Entry(Scalar key, Syntax value) {
    /** Whether this is {@code <<}, which brings in the entries of other mappings. */
    boolean merges() {
      return key.style() == ScalarStyle.PLAIN && key.text().equals("<<");
    }

    int end() {
      return Math.max(key.end(), value.end());
    }
  }
}
