package io.drainproxy.protocol;

import io.drainproxy.bytes.Octets;

/**
 * What a protocol sends to one peer. Bytes may go out before they are scanned: detection can hold
 * nothing back, yet the protocol that it picks has to see the connection from its first byte.
 */
public final class Output {
  private final Sink sink;
  private int ahead;
  private boolean muted;

  public Output(Sink sink) {
    this.sink = sink;
  }

  /** Sends what is new in a range of input that is left unconsumed, and will come again. */
  public void forwardAhead(Octets bytes, int from, int to) {
    if (from + ahead < to && !muted) {
      sink.forward(bytes, from + ahead, to);
      ahead = to - from;
    }
  }

  public void forward(Octets bytes, int from, int to) {
    int sent = Math.min(ahead, to - from);
    ahead -= sent;
    if (from + sent < to && !muted) {
      sink.forward(bytes, from + sent, to);
    }
  }

  public void inject(byte[] bytes) {
    if (!muted) {
      sink.inject(bytes);
    }
  }

  /** Drops whatever is sent from now on. */
  public void mute() {
    muted = true;
  }
}
