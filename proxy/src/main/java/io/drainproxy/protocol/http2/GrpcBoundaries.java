package io.drainproxy.protocol.http2;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Boundaries;

/** A gRPC message is a flag byte, a length of four bytes, and that many bytes. */
final class GrpcBoundaries implements Boundaries {
  private static final int PREFIX_LENGTH = 5;

  private int prefixBytes;
  private int length;
  private long remaining;

  @Override
  public int follow(Octets bytes, int from, int to, boolean stopBetween) {
    int at = from;
    while (at < to) {
      if (remaining > 0) {
        int skipped = (int) Math.min(remaining, to - at);
        remaining -= skipped;
        at += skipped;
      } else {
        length = length << Byte.SIZE | bytes.getUnsignedByte(at++);
        prefixBytes = (prefixBytes + 1) % PREFIX_LENGTH;
        remaining = prefixBytes == 0 ? Integer.toUnsignedLong(length) : 0;
      }
      if (stopBetween && betweenMessages()) {
        break;
      }
    }
    return at;
  }

  @Override
  public boolean betweenMessages() {
    return prefixBytes == 0 && remaining == 0;
  }
}
