package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;

/**
 * A sink that lets bytes go out before they are scanned. Detection needs that: it may hold back
 * nothing, yet the protocol it picks has to see the conversation from its first byte.
 */
final class Output {
  private final Sink sink;
  private int ahead;

  Output(Sink sink) {
    this.sink = sink;
  }

  /** Sends what is new in a range of input that is left unconsumed, and will come again. */
  void forwardAhead(ByteBuf bytes, int from, int to) {
    if (from + ahead < to) {
      sink.forward(bytes, from + ahead, to);
      ahead = to - from;
    }
  }

  void forward(ByteBuf bytes, int from, int to) {
    int sent = Math.min(ahead, to - from);
    ahead -= sent;
    if (from + sent < to) {
      sink.forward(bytes, from + sent, to);
    }
  }

  void inject(byte[] bytes) {
    sink.inject(bytes);
  }
}
