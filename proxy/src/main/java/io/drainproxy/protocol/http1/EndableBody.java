package io.drainproxy.protocol.http1;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Boundaries;
import io.drainproxy.protocol.Bytes;
import io.drainproxy.protocol.Output;

/**
 * Follows the body of a stream of server-sent events, so that it can be ended between two of them.
 * An app's chunks need not end where its events do, so once an end is wanted the payload is sent in
 * chunks of the proxy's own.
 */
final class EndableBody {
  private static final byte[] CRLF = Bytes.of("\r\n");
  private static final byte[] LAST_CHUNK = Bytes.of("0\r\n\r\n");

  private final Body body;
  private final Boundaries events;
  private final Output out;
  private final boolean chunked;

  private boolean rechunking;
  private boolean ended;

  EndableBody(Body body, boolean chunked, Boundaries events, Output out) {
    this.events = events;
    this.body = body;
    this.chunked = chunked;
    this.out = out;
  }

  /** Whether the proxy has ended the stream. */
  boolean ended() {
    return ended;
  }

  /** Forwards from the range until it, or the stream, ends; returns the index that was reached. */
  int forward(Octets bytes, int from, int to, boolean endWanted) {
    int at = from;
    while (body.open() && !(endWanted && tryEnd()) && at < to) {
      int payload = (int) Math.min(body.payloadAhead(), to - at);
      if (payload > 0) {
        at = payload(bytes, at, at + payload, endWanted);
      } else if (body.framing(bytes.getByte(at))) {
        if (!rechunking) {
          out.forward(bytes, at, at + 1);
        } else if (!body.open()) {
          out.inject(LAST_CHUNK);
        }
        at++;
      }
    }
    return at;
  }

  /** Ends the stream if it is at a clean point. */
  boolean tryEnd() {
    String owed = rechunking ? null : body.owedBetweenChunks();
    if (owed != null) {
      rechunking = true;
      out.inject(Bytes.of(owed));
    }
    if (!ended && canStop() && events.betweenMessages()) {
      ended = true;
      if (chunked) {
        out.inject(LAST_CHUNK);
      }
    }
    return ended;
  }

  private int payload(Octets bytes, int from, int to, boolean endWanted) {
    int end = events.follow(bytes, from, to, endWanted && canStop());
    body.skipPayload(end - from);
    if (rechunking) {
      out.inject(Bytes.of(Integer.toHexString(end - from) + "\r\n"));
    }
    out.forward(bytes, from, end);
    if (rechunking) {
      out.inject(CRLF);
    }
    return end;
  }

  /** Whether the framing lets the body stop at any byte. */
  private boolean canStop() {
    return rechunking || !chunked;
  }
}
