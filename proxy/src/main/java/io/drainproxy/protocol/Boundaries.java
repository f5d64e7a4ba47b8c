package io.drainproxy.protocol;

import io.drainproxy.bytes.Octets;

/** Follows the payload of a stream of messages, so that it can be ended between two of them. */
public interface Boundaries {
  /**
   * Moves over the range, or with {@code stopBetween} only as far as the end of the next message.
   *
   * @return the index that was reached
   */
  int follow(Octets bytes, int from, int to, boolean stopBetween);

  boolean betweenMessages();
}
