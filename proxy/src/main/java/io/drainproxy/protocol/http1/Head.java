package io.drainproxy.protocol.http1;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Bytes;
import io.drainproxy.protocol.Rules;
import io.drainproxy.protocol.Signatures;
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
  private static final byte[] ACCEPT = Bytes.of("accept");
  private static final byte[] EXPECT = Bytes.of("expect");
  private static final byte[] CHUNKED = Bytes.of("chunked");
  private static final byte[] CLOSE = Bytes.of("close");
  private static final byte[] WEBSOCKET = Bytes.of("websocket");
  private static final byte[] H2C = Bytes.of("h2c");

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

  /** Whether it has, or asks for, the type of server-sent events. */
  boolean eventStream;

  boolean expects;
  boolean probe;
  Upgrade upgrade = Upgrade.NONE;

  /** What is wrong with a line. The scan goes on past it, and the fields may then be misread. */
  @Nullable String syntaxFault;

  /** What is wrong with the fields that say where the body ends. */
  @Nullable String framingFault;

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
    expects = false;
    probe = false;
    upgrade = Upgrade.NONE;
    syntaxFault = null;
    framingFault = null;
  }

  /** Whether part of a head has been scanned. */
  boolean begun() {
    return scanned > 0;
  }

  /** Goes on scanning the head that starts at {@code from}, and returns whether it is whole. */
  boolean scan(Octets bytes, int from, int to) {
    int at = from + scanned;
    while ((at = Bytes.findControl(bytes, at, to)) < to) {
      byte control = bytes.getByte(at);
      if (control == '\r' && at + 1 == to) {
        break;
      }
      int end = at;
      boolean crLf = control == '\r' && bytes.getByte(at + 1) == '\n';
      at += crLf ? 2 : 1;
      if (!crLf && control != '\n') {
        if (control == 0 || control == '\r') {
          syntaxFault = "a NUL or a bare CR in the head";
        }
        continue;
      }
      if (lineStart == 0) {
        startLineEnd = end - from;
      } else if (end == from + lineStart) {
        fieldsEnd = lineStart;
        length = at - from;
        return true;
      } else {
        field(bytes, from, from + lineStart, end);
      }
      lineStart = at - from;
    }
    scanned = at - from;
    return false;
  }

  /** Returns why the scanned head cannot be forwarded as a request, or null. */
  @Nullable String faultAsRequest(Octets bytes, int from) {
    if (syntaxFault != null || framingFault != null) {
      return syntaxFault != null ? syntaxFault : framingFault;
    }
    if (transferEncoded && contentLength != NO_LENGTH) {
      return "both Content-Length and Transfer-Encoding"; // RFC 9112, 6.3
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

  /**
   * Reads the fields of a whole head again as a tolerant client would: with folded lines joined,
   * and stray controls and blanks before a colon dropped (RFC 9112, sections 2.2, 5.1 and 5.2).
   */
  void rescanLeniently(Octets bytes, int from) {
    int wholeLength = length;
    int blankLine = fieldsEnd;
    int firstLineEnd = startLineEnd;
    String mended =
        Bytes.text(bytes, from, from + length)
            .replaceAll("\\x00|\\r(?!\\n)", " ")
            .replaceFirst("\\A([^\\n]*+\\n)[ \\t]++", "$1")
            .replaceAll("\\r?\\n[ \\t]++", " ")
            .replaceAll("(?md)^([^: \\t\\n]++)[ \\t]++:", "$1:");
    reset();
    scan(Octets.of(Bytes.of(mended)), 0, mended.length());
    length = wholeLength;
    fieldsEnd = blankLine;
    startLineEnd = firstLineEnd;
  }

  private void field(Octets bytes, int head, int from, int to) {
    int colon = Bytes.find(bytes, from, to, ':');
    if (bytes.getUnsignedByte(from) <= ' ') {
      syntaxFault = "a folded header line"; // RFC 9112, 5.2
    } else if (colon == to || colon == from) {
      syntaxFault = "a header line without a name and a colon";
    } else if (bytes.getUnsignedByte(colon - 1) <= ' ') {
      syntaxFault = "white space before a header's colon"; // RFC 9112, 5.1
    } else {
      note(bytes, head, from, colon, to);
    }
  }

  @SuppressWarnings({"ReferenceEquality", "ArrayEquals"}) // The candidate is one of the constants.
  private void note(Octets bytes, int head, int from, int colon, int lineEnd) {
    byte[] name = candidate(colon - from, bytes.getByte(from));
    if (name == null || !Bytes.startsWithLower(bytes, from, colon, name)) {
      return;
    }
    int value = Bytes.skipBlanks(bytes, colon + 1, lineEnd);
    int end = Bytes.trimBlanks(bytes, value, lineEnd);
    if (name == USER_AGENT) {
      probe = rules.isProbeAgent(bytes, value, end);
    } else if (name == EXPECT) {
      expects = true;
    } else if (name == CONTENT_TYPE || name == ACCEPT) {
      eventStream |= Signatures.isEventStream(bytes, value, end);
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
      case 6 -> (first | 0x20) == 'a' ? ACCEPT : EXPECT;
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
  private void noteItem(byte[] name, Octets bytes, int from, int to) {
    if (name == CONTENT_LENGTH) {
      long value = decimal(bytes, from, to);
      if (value < 0 || (contentLength != NO_LENGTH && contentLength != value)) {
        framingFault = "an invalid or conflicting Content-Length"; // RFC 9112, 6.3
      }
      contentLength = value;
    } else if (name == TRANSFER_ENCODING) {
      transferEncoded = true;
      if (from < to) {
        if (chunked) {
          framingFault = "a transfer coding after chunked"; // RFC 9112, 6.1
        }
        chunked = Bytes.equalsLower(bytes, from, to, CHUNKED);
        compressed |= !chunked;
      }
    } else if (name == CONNECTION) {
      close |= Bytes.equalsLower(bytes, from, to, CLOSE);
    } else if (name == CONTENT_ENCODING) {
      compressed |= Signatures.isCompression(bytes, from, to);
    } else if (upgrade != Upgrade.NONE) {
      upgrade = Upgrade.OTHER;
    } else if (Bytes.equalsLower(bytes, from, to, WEBSOCKET)) {
      upgrade = Upgrade.WEBSOCKET;
    } else {
      upgrade = Bytes.equalsLower(bytes, from, to, H2C) ? Upgrade.H2C : Upgrade.OTHER;
    }
  }

  /** Returns the number that the range spells, or a negative one. */
  static long decimal(Octets bytes, int from, int to) {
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
