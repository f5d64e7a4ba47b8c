package io.drainproxy.protocol.http1;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Bytes;

/** The first line of an HTTP/1 message (RFC 9112, sections 3 and 4), without its line end. */
final class StartLine {
  static final byte[] PROTOCOL = Bytes.of("HTTP/");

  /** What {@link #status} returns for a line that is no status line. */
  static final int NO_STATUS = -1;

  private static final int VERSION_LENGTH = "HTTP/1.1".length();
  private static final int STATUS_DIGITS = 3;

  private StartLine() {}

  static boolean isRequest(Octets bytes, int from, int to) {
    int version = to - VERSION_LENGTH;
    int methodEnd = Bytes.find(bytes, from, to, ' ');
    return methodEnd > from
        && methodEnd + 2 < version
        && bytes.getByte(version - 1) == ' '
        && isVersion(bytes, version, to);
  }

  static boolean isHttp10Request(Octets bytes, int to) {
    return bytes.getByte(to - 3) == '1' && bytes.getByte(to - 1) == '0';
  }

  /** Returns the end of a request's target, given the end of its line. */
  static int targetEnd(int to) {
    return to - VERSION_LENGTH - 1;
  }

  /** Reads the status as leniently as clients do: after any blanks, and before anything. */
  static int status(Octets bytes, int from, int to) {
    int digits = Bytes.skipBlanks(bytes, Math.min(to, from + VERSION_LENGTH), to);
    int end = digits + STATUS_DIGITS;
    if (end > to
        || !isVersion(bytes, from, to)
        || (end < to && Bytes.isDigit(bytes.getByte(end)))) {
      return NO_STATUS;
    }
    long status = Head.decimal(bytes, digits, end);
    return status < 100 ? NO_STATUS : (int) status;
  }

  /** Any version counts: some servers read {@code GET / HTTP/2.0} as they would HTTP/1.1. */
  private static boolean isVersion(Octets bytes, int from, int to) {
    int major = from + PROTOCOL.length;
    return Bytes.startsWith(bytes, from, to, PROTOCOL)
        && Bytes.isDigit(bytes.getByte(major))
        && bytes.getByte(major + 1) == '.'
        && Bytes.isDigit(bytes.getByte(major + 2));
  }
}
