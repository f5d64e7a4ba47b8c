package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** The body of the HTTP/1 response that is being forwarded, which may be an endless stream. */
final class Download {
  final Body body = new Body();

  private final Output out;
  private boolean endless;

  /** Follows an endless stream, unless it is compressed and its events cannot be seen. */
  private @Nullable EventStream events;

  Download(Output out) {
    this.out = out;
  }

  /** Expects the body that the head announces; {@code repeatable} if its client can ask again. */
  void begin(Head head, boolean repeatable) {
    if (head.contentLength != Head.NO_LENGTH) {
      body.expectLength(head.contentLength);
      return;
    }
    if (head.chunked) {
      body.expectChunks();
    } else {
      body.expectUntilClose();
    }
    endless = head.eventStream && repeatable;
    if (endless && !head.compressed) {
      events = new EventStream(body, head.chunked, out);
    }
  }

  /** Forwards the part of the range that is this body's, and returns the index after it. */
  int forward(ByteBuf bytes, int from, int to, boolean endWanted) {
    if (events != null) {
      return events.forward(bytes, from, to, endWanted);
    }
    int end = body.scan(bytes, from, to);
    out.forward(bytes, from, end);
    return end;
  }

  /** Ends an endless stream if it is at a clean point, and returns whether it has been ended. */
  boolean tryEnd() {
    return events != null && events.tryEnd();
  }

  boolean endedByProxy() {
    return events != null && events.ended();
  }

  long unseen() {
    return events == null ? body.payloadAhead() : 0;
  }

  Kind kind() {
    return endless ? Kind.EVENT_STREAM : Kind.REQUEST;
  }

  void reset() {
    endless = false;
    events = null;
  }
}
