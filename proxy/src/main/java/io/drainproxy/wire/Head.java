package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * Finds the end of an HTTP/1 head, and notes the few fields that matter to a relay. It can be given
 * the same head again as more of it comes, and looks at each byte once. Offsets count from the
 * head's first byte.
 */
final class Head {
  static final long NO_LENGTH = -1;

  private static final int LONGEST_DECIMAL = 18;
  private static final byte[] CONTENT_LENGTH = Bytes.of("content-length");
  private static final byte[] TRANSFER_ENCODING = Bytes.of("transfer-encoding");
  private static final byte[] CONNECTION = Bytes.of("connection");
  private static final byte[] USER_AGENT = Bytes.of("user-agent");
  private static final byte[] UPGRADE = Bytes.of("upgrade");
  private static final byte[] CONTENT_TYPE = Bytes.of("content-type");
  private static final byte[] CONTENT_ENCODING = Bytes.of("content-encoding");
  private static final byte[] FORWARDED_FOR = Bytes.of("x-forwarded-for");
  private static final byte[] CHUNKED = Bytes.of("chunked");
  private static final byte[] CLOSE = Bytes.of("close");
  private static final byte[] IDENTITY = Bytes.of("identity");
  private static final byte[] EVENT_STREAM = Bytes.of("text/event-stream");
  private static final byte[] WEBSOCKET = Bytes.of("websocket");
  private static final byte[] H2C = Bytes.of("h2c");

  enum Progress {
    PARTIAL,
    WHOLE,
    MALFORMED
  }

  enum Upgrade {
    NONE,
    WEBSOCKET,
    H2C,
    OTHER
  }

  /** Once whole: the length with the blank line, and where that line starts. */
  int length;

  int fieldsEnd;
  int startLineEnd;

  /** Where the value of the last X-Forwarded-For ends, or 0. */
  int forwardedForEnd;

  long contentLength = NO_LENGTH;
  boolean transferEncoded;

  /** Whether chunked is the last transfer coding. */
  boolean chunked;

  /** Whether the payload has a coding, such as gzip, that hides its text. */
  boolean compressed;

  boolean close;
  boolean eventStream;
  boolean probe;
  Upgrade upgrade = Upgrade.NONE;

  /** What is wrong with the head's syntax, or with its framing fields. */
  @Nullable String fault;

  private final Rules rules;
  private int lineStart;
  private int scanned;

  Head(Rules rules) {
    this.rules = rules;
  }

  void reset() {
    lineStart = 0;
    scanned = 0;
    forwardedForEnd = 0;
    contentLength = NO_LENGTH;
    transferEncoded = false;
    chunked = false;
    compressed = false;
    close = false;
    eventStream = false;
    probe = false;
    upgrade = Upgrade.NONE;
    fault = null;
  }

  /** Goes on scanning the head that starts at {@code from}. */
  Progress scan(ByteBuf bytes, int from, int to) {
    int at = from + scanned;
    while ((at = Bytes.findControl(bytes, at, to)) < to) {
      byte control = bytes.getByte(at);
      if (control == '\r' && at + 1 == to) {
        break;
      }
      if (control == 0 || (control == '\r' && bytes.getByte(at + 1) != '\n')) {
        return malformed("a NUL or a bare CR in the head");
      }
      int end = at;
      at += control == '\r' ? 2 : 1;
      if (control != '\r' && control != '\n') {
        continue;
      }
      if (lineStart == 0) {
        startLineEnd = end - from;
      } else if (end == from + lineStart) {
        return whole(at - from);
      } else if (!field(bytes, from, from + lineStart, end)) {
        return Progress.MALFORMED;
      }
      lineStart = at - from;
    }
    scanned = at - from;
    return Progress.PARTIAL;
  }

  /** Returns why the scanned head cannot be forwarded as a request, or null. */
  @Nullable String faultAsRequest(ByteBuf bytes, int from) {
    if (fault != null) {
      return fault;
    }
    if (!StartLine.isRequest(bytes, from, from + startLineEnd)) {
      return "an invalid request line";
    }
    if (transferEncoded && !chunked) {
      return "a Transfer-Encoding that does not end in chunked"; // RFC 9112, 6.3
    }
    if (transferEncoded && StartLine.isHttp10Request(bytes, from + startLineEnd)) {
      return "Transfer-Encoding in HTTP/1.0"; // RFC 9112, 6.1
    }
    return null;
  }

  private Progress whole(int headLength) {
    fieldsEnd = lineStart;
    length = headLength;
    if (transferEncoded && contentLength != NO_LENGTH) {
      fault = "both Content-Length and Transfer-Encoding"; // RFC 9112, 6.3
    }
    return Progress.WHOLE;
  }

  private Progress malformed(String cause) {
    fault = cause;
    return Progress.MALFORMED;
  }

  private boolean field(ByteBuf bytes, int head, int from, int to) {
    int colon = Bytes.find(bytes, from, to, ':');
    if (bytes.getUnsignedByte(from) <= ' ') {
      fault = "a folded header line"; // RFC 9112, 5.2
    } else if (colon == to || colon == from) {
      fault = "a header line without a name and a colon";
    } else if (bytes.getUnsignedByte(colon - 1) <= ' ') {
      fault = "white space before a header's colon"; // RFC 9112, 5.1
    } else {
      note(bytes, head, from, colon, to);
      return true;
    }
    return false;
  }

  @SuppressWarnings({"ReferenceEquality", "ArrayEquals"}) // The candidate is one of the constants.
  private void note(ByteBuf bytes, int head, int from, int colon, int lineEnd) {
    byte[] name = candidate(colon - from, bytes.getByte(from));
    if (name == null || !Bytes.startsWithLower(bytes, from, colon, name)) {
      return;
    }
    int value = Bytes.skipBlanks(bytes, colon + 1, lineEnd);
    int end = Bytes.trimBlanks(bytes, value, lineEnd);
    if (name == USER_AGENT) {
      probe = rules.isProbeAgent(bytes, value, end);
    } else if (name == CONTENT_TYPE) {
      eventStream = Bytes.startsWithLower(bytes, value, end, EVENT_STREAM);
    } else if (name == FORWARDED_FOR) {
      forwardedForEnd = value < end ? end - head : forwardedForEnd;
    } else {
      for (int item = value; item <= end; ) {
        int comma = Bytes.find(bytes, item, end, ',');
        int start = Bytes.skipBlanks(bytes, item, comma);
        noteItem(name, bytes, start, Bytes.trimBlanks(bytes, start, comma));
        item = comma + 1;
      }
    }
  }

  private static byte @Nullable [] candidate(int nameLength, byte first) {
    return switch (nameLength) {
      case 7 -> UPGRADE;
      case 10 -> (first | 0x20) == 'u' ? USER_AGENT : CONNECTION;
      case 12 -> CONTENT_TYPE;
      case 14 -> CONTENT_LENGTH;
      case 15 -> FORWARDED_FOR;
      case 16 -> CONTENT_ENCODING;
      case 17 -> TRANSFER_ENCODING;
      default -> null;
    };
  }

  /** Notes one item of a field whose value is a list. */
  @SuppressWarnings({"ReferenceEquality", "ArrayEquals"})
  private void noteItem(byte[] name, ByteBuf bytes, int from, int to) {
    if (name == CONTENT_LENGTH) {
      long value = decimal(bytes, from, to);
      if (value < 0 || (contentLength != NO_LENGTH && contentLength != value)) {
        fault = "an invalid or conflicting Content-Length"; // RFC 9112, 6.3
      }
      contentLength = value;
    } else if (name == TRANSFER_ENCODING) {
      transferEncoded = true;
      if (from < to) {
        if (chunked) {
          fault = "a transfer coding after chunked"; // RFC 9112, 6.1
        }
        chunked = Bytes.equalsLower(bytes, from, to, CHUNKED);
        compressed |= !chunked;
      }
    } else if (name == CONNECTION) {
      close |= Bytes.equalsLower(bytes, from, to, CLOSE);
    } else if (name == CONTENT_ENCODING) {
      compressed |= from < to && !Bytes.equalsLower(bytes, from, to, IDENTITY);
    } else if (upgrade != Upgrade.NONE) {
      upgrade = Upgrade.OTHER;
    } else if (Bytes.equalsLower(bytes, from, to, WEBSOCKET)) {
      upgrade = Upgrade.WEBSOCKET;
    } else {
      upgrade = Bytes.equalsLower(bytes, from, to, H2C) ? Upgrade.H2C : Upgrade.OTHER;
    }
  }

  /** Returns the number that the range spells, or a negative one. */
  static long decimal(ByteBuf bytes, int from, int to) {
    if (from == to) {
      return -1;
    }
    long value = 0;
    for (int at = from; at < to; at++) {
      int digit = bytes.getByte(at) - '0';
      if (digit < 0 || digit > 9 || (value > 0 && to - at >= LONGEST_DECIMAL)) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }
}
