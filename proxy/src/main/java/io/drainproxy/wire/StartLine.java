package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.util.Locale;

/** The first line of an HTTP/1 message (RFC 9112, sections 3 and 4), without its line end. */
final class StartLine {
  static final byte[] VERSION = Bytes.of("HTTP/1.");

  /** What {@link #status} returns for a line that is no status line. */
  static final int NO_STATUS = -1;

  private static final int VERSION_LENGTH = VERSION.length + 1;
  private static final int STATUS_DIGITS = 3;

  private StartLine() {}

  static boolean isMethodByte(byte b) {
    return (b >= 'A' && b <= 'Z')
        || (b >= 'a' && b <= 'z')
        || (b >= '0' && b <= '9')
        || "!#$%&'*+-.^_`|~".indexOf(b) >= 0;
  }

  /**
   * Whether any server might take the line for a request. A sloppy one has to count, or it would
   * slip past the checks as an opaque connection.
   */
  static boolean claimsHttp1(ByteBuf bytes, int from, int to) {
    return isRequest(bytes, from, to - 1)
        || Bytes.text(bytes, from, to).toUpperCase(Locale.ROOT).contains("HTTP/1.");
  }

  static boolean isRequest(ByteBuf bytes, int from, int to) {
    int version = to - VERSION_LENGTH;
    int methodEnd = Bytes.find(bytes, from, to, ' ');
    return methodEnd > from
        && methodEnd + 2 < version
        && bytes.getByte(version - 1) == ' '
        && isVersion(bytes, version, to);
  }

  static boolean isHttp10Request(ByteBuf bytes, int to) {
    return bytes.getByte(to - 1) == '0';
  }

  /** Returns the end of a request's path, which leaves out the query. */
  static int pathEnd(ByteBuf bytes, int pathStart, int to) {
    return Bytes.find(bytes, pathStart, to - VERSION_LENGTH - 1, '?');
  }

  static int status(ByteBuf bytes, int from, int to) {
    int digits = from + VERSION_LENGTH + 1;
    int end = digits + STATUS_DIGITS;
    if (end > to
        || !isVersion(bytes, from, to)
        || bytes.getByte(digits - 1) != ' '
        || (end < to && bytes.getByte(end) != ' ')) {
      return NO_STATUS;
    }
    long status = Head.decimal(bytes, digits, end);
    return status < 100 ? NO_STATUS : (int) status;
  }

  private static boolean isVersion(ByteBuf bytes, int from, int to) {
    byte minor = bytes.getByte(from + VERSION.length);
    return Bytes.startsWith(bytes, from, to, VERSION) && minor >= '0' && minor <= '9';
  }
}
