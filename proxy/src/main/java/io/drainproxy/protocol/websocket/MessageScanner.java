package io.drainproxy.protocol.websocket;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Boundaries;

/** Steps through the WebSocket frames that one peer sends (RFC 6455, section 5.2). */
public final class MessageScanner implements Boundaries {
  private static final int FIN = 0x80;
  private static final int MASKED = 0x80;
  private static final int CLOSE = 0x8;
  private static final int LENGTH_IN_2_BYTES = 126;
  private static final int LENGTH_IN_8_BYTES = 127;
  private static final long LONGEST_FRAME = 1L << 62;

  private static final int LONGEST_HEADER = 10;

  private final byte[] header = new byte[LONGEST_HEADER];
  private int headerLength;
  private long remaining;
  private boolean fragmented;
  private boolean closing;
  private long messages;

  /** Returns how many data messages the peer has sent, or is sending the last frame of. */
  long messages() {
    return messages;
  }

  /**
   * Inside HTTP/2 a frame's header may be split, and cannot be held back, so its bytes are kept.
   */
  @Override
  public int follow(Octets bytes, int from, int to, boolean stopBetween) {
    int at = from;
    while (at < to) {
      if (remaining > 0) {
        at = advance(bytes, at, to);
      } else {
        header[headerLength++] = bytes.getByte(at++);
        headerLength -= advance(Octets.of(header), 0, headerLength);
      }
    }
    return at;
  }

  @Override
  public boolean betweenMessages() {
    return remaining == 0 && !fragmented && headerLength == 0;
  }

  /** Whether the peer has begun to send its Close frame. */
  boolean closing() {
    return closing;
  }

  boolean closed() {
    return closing && remaining == 0;
  }

  /** Moves to the end of a frame or of the range; not at all if just part of a header is in. */
  int advance(Octets bytes, int at, int to) {
    if (remaining == 0 && !begin(bytes, at, to)) {
      return at;
    }
    int count = (int) Math.min(remaining, to - at);
    remaining -= count;
    return at + count;
  }

  private boolean begin(Octets bytes, int at, int to) {
    if (to - at < 2) {
      return false;
    }
    int first = bytes.getUnsignedByte(at);
    int second = bytes.getUnsignedByte(at + 1);
    int shortLength = second & ~MASKED;
    int lengthBytes =
        shortLength == LENGTH_IN_8_BYTES ? 8 : shortLength == LENGTH_IN_2_BYTES ? 2 : 0;
    if (to - at < 2 + lengthBytes) {
      return false;
    }
    long length =
        switch (lengthBytes) {
          case 0 -> shortLength;
          case 2 -> bytes.getUnsignedShort(at + 2);
          default -> bytes.getLong(at + 2);
        };
    int maskBytes = (second & MASKED) == 0 ? 0 : 4;
    remaining =
        2
            + lengthBytes
            + maskBytes
            + (length < 0 ? LONGEST_FRAME : Math.min(length, LONGEST_FRAME));
    int opcode = first & 0xf;
    if (opcode < CLOSE) {
      fragmented = (first & FIN) == 0;
      messages += fragmented ? 0 : 1;
    }
    closing |= opcode == CLOSE;
    return true;
  }
}
