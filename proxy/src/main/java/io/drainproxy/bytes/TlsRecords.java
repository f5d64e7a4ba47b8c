package io.drainproxy.bytes;

import io.netty.buffer.ByteBuf;

/** Follows the headers of one direction's TLS records (RFC 8446, 5.1), and allocates nothing. */
public final class TlsRecords {
  public static final int HEADER = 5;
  public static final int HANDSHAKE = 22;
  public static final int APPLICATION_DATA = 23;
  public static final int NONE = -1;

  private int arrived;
  private int type;
  private int length;

  /** Whether the range, which is not empty, agrees with a handshake record as far as it goes. */
  public static boolean mayBeHandshake(ByteBuf bytes, int from, int to) {
    return bytes.getByte(from) == HANDSHAKE && (to - from == 1 || bytes.getByte(from + 1) == 3);
  }

  /** Reads on to the end of the next header and returns that index, or else {@link #NONE}. */
  public int nextPayload(ByteBuf bytes, int from, int to) {
    int at = from;
    if (arrived >= HEADER) {
      int skipped = Math.min(HEADER + length - arrived, to - from);
      at += skipped;
      arrived = (arrived + skipped) % (HEADER + length);
    }
    while (at < to) {
      int b = bytes.getUnsignedByte(at++);
      type = arrived == 0 ? b : type;
      length = (length << Byte.SIZE | b) & 0xffff;
      if (++arrived == HEADER) {
        return at;
      }
    }
    return NONE;
  }

  public int type() {
    return type;
  }

  public int length() {
    return length;
  }

  /** Returns how much has come of a record that is not yet whole. */
  public int arrived() {
    return arrived;
  }
}
