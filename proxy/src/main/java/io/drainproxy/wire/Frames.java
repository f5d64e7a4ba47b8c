package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/** Steps through the HTTP/2 frames that one peer sends (RFC 9113, section 4.1). */
final class Frames {
  static final int HEADER_LENGTH = 9;
  static final int HIGHEST_STREAM = Integer.MAX_VALUE;

  static final int DATA = 0;
  static final int HEADERS = 1;
  static final int RST_STREAM = 3;
  static final int SETTINGS = 4;
  static final int PUSH_PROMISE = 5;
  static final int PING = 6;
  static final int GOAWAY = 7;
  static final int CONTINUATION = 9;

  private static final int END_STREAM = 0x1;
  private static final int ACK = 0x1;
  private static final int END_HEADERS = 0x4;
  private static final int PADDED = 0x8;
  private static final int CONTROL_PAYLOAD = 8;

  /** The frame being read. */
  int type;

  int stream;

  private int flags;
  private int length;
  private int remaining;
  private boolean inHeaderBlock;

  /** The stream that the peer's side of ends with this frame or header block, or 0. */
  private int ending;

  /** Whether the range could start with the SETTINGS frame that a server opens with. */
  static boolean mayBeFirstSettings(ByteBuf bytes, int from, int to) {
    for (int i = 0; i < Math.min(HEADER_LENGTH, to - from); i++) {
      if (i != 2 && bytes.getByte(from + i) != (i == 3 ? SETTINGS : 0)) {
        return false;
      }
    }
    return true;
  }

  static byte[] goAway(int lastStream) {
    return control(GOAWAY, (long) lastStream << Integer.SIZE);
  }

  static byte[] ping(long payload) {
    return control(PING, payload);
  }

  private static byte[] control(int type, long payload) {
    return ByteBuffer.allocate(HEADER_LENGTH + CONTROL_PAYLOAD)
        .putInt(CONTROL_PAYLOAD << Byte.SIZE | type)
        .put((byte) 0)
        .putInt(0)
        .putLong(payload)
        .array();
  }

  boolean inFrame() {
    return remaining > 0;
  }

  /** Whether another frame may be put in here: a header block takes none (section 4.3). */
  boolean atBoundary() {
    return remaining == 0 && !inHeaderBlock;
  }

  /** Starts the frame at {@code at}, if its header and the part of it that is looked at are in. */
  boolean begin(ByteBuf bytes, int at, int to) {
    if (to - at < HEADER_LENGTH) {
      return false;
    }
    long header = bytes.getLong(at);
    length = (int) (header >>> 40);
    type = (int) (header >>> 32) & 0xff;
    flags = (int) (header >>> 24) & 0xff;
    boolean lookedAt = type == PING || type == GOAWAY || type == PUSH_PROMISE;
    if (lookedAt && to - at < HEADER_LENGTH + Math.min(length, CONTROL_PAYLOAD)) {
      return false;
    }
    stream = bytes.getInt(at + 5) & HIGHEST_STREAM;
    remaining = HEADER_LENGTH + length;
    if (type == HEADERS || type == PUSH_PROMISE || type == CONTINUATION) {
      inHeaderBlock = (flags & END_HEADERS) == 0;
    }
    if ((type == HEADERS || type == DATA) && (flags & END_STREAM) != 0) {
      ending = stream;
    }
    return true;
  }

  /** Moves over as much of the frame as is in the range, and returns the index after it. */
  int advance(int at, int to) {
    int count = Math.min(remaining, to - at);
    remaining -= count;
    return at + count;
  }

  /** At a boundary, returns the stream whose sending side has just ended, or 0. */
  int takeEndedStream() {
    int ended = ending;
    ending = 0;
    return ended;
  }

  boolean isAckOf(ByteBuf bytes, int at, long payload) {
    return type == PING
        && (flags & ACK) != 0
        && length == CONTROL_PAYLOAD
        && bytes.getLong(at + HEADER_LENGTH) == payload;
  }

  /** Returns the stream that a GOAWAY or PUSH_PROMISE names, or -1 if it is too short. */
  int namedStream(ByteBuf bytes, int at) {
    int offset = type == PUSH_PROMISE && (flags & PADDED) != 0 ? 1 : 0;
    return length < offset + Integer.BYTES
        ? -1
        : bytes.getInt(at + HEADER_LENGTH + offset) & HIGHEST_STREAM;
  }
}
