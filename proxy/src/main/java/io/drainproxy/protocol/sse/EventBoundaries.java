package io.drainproxy.protocol.sse;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Boundaries;

/** A line ends in CR, LF or both; an empty one ends the event; a comment starts none. */
public final class EventBoundaries implements Boundaries {
  private boolean inEvent;
  private boolean inLine;
  private boolean afterCr;
  private boolean usesCrLf;

  @Override
  public int follow(Octets bytes, int from, int to, boolean stopBetween) {
    int at = from;
    while (at < to) {
      follow(bytes.getByte(at++));
      if (stopBetween && betweenMessages()) {
        break;
      }
    }
    return at;
  }

  private void follow(byte b) {
    if (b == '\n' && afterCr) {
      usesCrLf = true;
    } else if (b == '\n' || b == '\r') {
      inEvent &= inLine;
      inLine = false;
    } else if (!inLine) {
      inLine = true;
      inEvent |= b != ':';
    }
    afterCr = b == '\r';
  }

  @Override
  public boolean betweenMessages() {
    return !inEvent && !inLine && !(afterCr && usesCrLf);
  }
}
