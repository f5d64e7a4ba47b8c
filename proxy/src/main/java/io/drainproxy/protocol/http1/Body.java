package io.drainproxy.protocol.http1;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Bytes;
import org.jspecify.annotations.Nullable;

/** Follows an HTTP/1 body to its end (RFC 9112, sections 6 and 7). It holds nothing back. */
final class Body {
  private static final long LARGEST_CHUNK = Long.MAX_VALUE >> 4;

  /** What is read next. */
  private enum Next {
    NOTHING,
    COUNTED_BYTES,
    BYTES_UNTIL_CLOSE,
    SIZE_START,
    SIZE,
    EXTENSION,
    SIZE_LF,
    CHUNK,
    CHUNK_CR,
    CHUNK_LF,
    TRAILER_START,
    TRAILER,
    LAST_LF,
    BROKEN
  }

  private Next next = Next.NOTHING;
  private long remaining;

  void expectLength(long length) {
    remaining = length;
    next = length > 0 ? Next.COUNTED_BYTES : Next.NOTHING;
  }

  void expectChunks() {
    remaining = 0;
    next = Next.SIZE_START;
  }

  void expectUntilClose() {
    remaining = Long.MAX_VALUE;
    next = Next.BYTES_UNTIL_CLOSE;
  }

  /** Whether more of the body is to come. */
  boolean open() {
    return next != Next.NOTHING && next != Next.BROKEN;
  }

  boolean broken() {
    return next == Next.BROKEN;
  }

  boolean endsAtClose() {
    return next == Next.BYTES_UNTIL_CLOSE;
  }

  /**
   * Between two chunks' payloads, returns what is missing of the line end that closes the first;
   * elsewhere null. Jetty sends that line end only with the next chunk.
   */
  @Nullable String owedBetweenChunks() {
    return switch (next) {
      case CHUNK_CR -> "\r\n";
      case CHUNK_LF -> "\n";
      case SIZE_START -> "";
      default -> null;
    };
  }

  /** Returns how many of the next bytes are payload, with no framing among them. */
  long payloadAhead() {
    return next == Next.COUNTED_BYTES || next == Next.CHUNK || next == Next.BYTES_UNTIL_CLOSE
        ? remaining
        : 0;
  }

  /** Returns the index after the last byte of the range that belongs to a well-formed body. */
  int scan(Octets bytes, int from, int to) {
    int at = from;
    while (at < to && open()) {
      int payload = (int) Math.min(payloadAhead(), to - at);
      if (payload > 0) {
        skipPayload(payload);
        at += payload;
      } else if (framing(bytes.getByte(at))) {
        at++;
      }
    }
    return at;
  }

  void skipPayload(int count) {
    remaining -= count;
    if (remaining == 0) {
      next = next == Next.CHUNK ? Next.CHUNK_CR : Next.NOTHING;
    }
  }

  /** Takes one byte of chunk framing, and returns whether it is in order. */
  boolean framing(byte b) {
    next =
        switch (next) {
          case SIZE_START, SIZE -> size(b);
          case EXTENSION -> b == '\r' ? Next.SIZE_LF : b == '\n' ? Next.BROKEN : next;
          case SIZE_LF -> expect(b, '\n', remaining > 0 ? Next.CHUNK : Next.TRAILER_START);
          case CHUNK_CR -> expect(b, '\r', Next.CHUNK_LF);
          case CHUNK_LF -> expect(b, '\n', Next.SIZE_START);
          case TRAILER_START -> b == '\r' ? Next.LAST_LF : b == '\n' ? Next.NOTHING : Next.TRAILER;
          case TRAILER -> b == '\n' ? Next.TRAILER_START : next;
          case LAST_LF -> expect(b, '\n', Next.NOTHING);
          case NOTHING, COUNTED_BYTES, BYTES_UNTIL_CLOSE, CHUNK, BROKEN -> Next.BROKEN;
        };
    return next != Next.BROKEN;
  }

  private Next size(byte b) {
    int digit = b < 0 ? -1 : Character.digit(b, 16);
    if (digit >= 0 && remaining <= LARGEST_CHUNK) {
      remaining = remaining * 16 + digit;
      return Next.SIZE;
    }
    if (next == Next.SIZE_START) {
      return Next.BROKEN;
    }
    return b == ';' || Bytes.isBlank(b) ? Next.EXTENSION : expect(b, '\r', Next.SIZE_LF);
  }

  private static Next expect(byte b, char wanted, Next then) {
    return b == wanted ? then : Next.BROKEN;
  }
}
