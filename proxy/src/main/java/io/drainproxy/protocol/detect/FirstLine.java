package io.drainproxy.protocol.detect;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Bytes;
import io.drainproxy.protocol.Methods;
import java.util.regex.Pattern;

/**
 * Judges whether a client's first line could be taken for an HTTP request by any server. A sloppy
 * one has to count, or it would slip past the checks as an opaque connection.
 */
final class FirstLine {
  private static final Pattern VERSION = Pattern.compile("(?i)[\\s\\x00-\\x1f]HTTP/\\d");
  private static final Pattern LAST_VERSION = Pattern.compile(VERSION.pattern() + "[\\d.]*$");
  private static final Pattern THREE_WORDS =
      Pattern.compile("(?i)\\S++\\s++\\S++\\s++HTTP/[\\d.]+");
  private static final byte[] USUAL_VERSION = Bytes.of(" HTTP/1.1\r");

  enum Verdict {
    UNFINISHED,
    WHOLE,
    NOT_HTTP
  }

  /** Which part is read next. */
  private enum Next {
    BLANK_LINES,
    METHOD,
    TARGET,
    /** The rest of a second word that has a slash, which is how a request begins. */
    PATH,
    AFTER_PATH,
    /** What follows a second word without a slash. */
    OTHER
  }

  private final int longestMethod;
  private Next next = Next.BLANK_LINES;
  private int scanned;
  private int start;
  private boolean usualMethod;

  FirstLine(int longestMethod) {
    this.longestMethod = longestMethod;
  }

  /** Goes on scanning the line that the range starts with. */
  Verdict scan(Octets bytes, int from, int to) {
    for (; from + scanned < to; scanned++) {
      byte b = bytes.getByte(from + scanned);
      if (b == '\n' && next.compareTo(Next.TARGET) >= 0) {
        return Verdict.WHOLE;
      }
      if (next == Next.METHOD && Bytes.isBlank(b)) {
        usualMethod = Methods.indexOf(bytes, from + start, from + scanned) != Methods.UNUSUAL;
        next = Next.TARGET;
      } else if (!accepts(b)) {
        return Verdict.NOT_HTTP;
      }
    }
    return Verdict.UNFINISHED;
  }

  private boolean accepts(byte b) {
    if (next == Next.BLANK_LINES) {
      if (b == '\r' || b == '\n' || Bytes.isBlank(b)) {
        return true;
      }
      next = Next.METHOD;
      start = scanned;
    }
    if (next == Next.METHOD) {
      return Bytes.isToken(b) && scanned - start < longestMethod;
    }
    if (next == Next.TARGET && (b == '/' || b == ' ')) {
      next = b == '/' ? Next.PATH : Next.OTHER;
    } else if (next == Next.PATH && b == ' ') {
      next = Next.AFTER_PATH;
    }
    return b < 0 || b >= ' ' || b == '\r' || b == '\t' || usualMethod;
  }

  /** Returns how many bytes have been scanned; once whole, all but the line feed. */
  int length() {
    return scanned;
  }

  /** Whether the line has begun like a request. An app might run any part of that. */
  boolean hasPath() {
    return next == Next.PATH || next == Next.AFTER_PATH;
  }

  /**
   * Whether the whole line is a request line and nothing else: it ends with the version, and has a
   * usual method or just three words. A line of a log may quote one.
   */
  boolean isRequestLine(Octets bytes, int from) {
    int end = from + scanned;
    if (usualMethod && endsUsually(bytes, from)) {
      return true;
    }
    String text = Bytes.text(bytes, from + start, end).strip();
    return usualMethod ? LAST_VERSION.matcher(text).find() : THREE_WORDS.matcher(text).matches();
  }

  private boolean endsUsually(Octets bytes, int from) {
    int end = from + scanned;
    return Bytes.startsWith(bytes, Math.max(from, end - USUAL_VERSION.length), end, USUAL_VERSION);
  }

  /** Whether the whole line names a version of HTTP anywhere, which some servers take. */
  boolean namesHttp(Octets bytes, int from) {
    return endsUsually(bytes, from)
        || VERSION.matcher(Bytes.text(bytes, from + start, from + scanned)).find();
  }

  /** Whether it is like {@code GET /path}, after which some servers read header fields. */
  boolean isRequestWithoutVersion() {
    return usualMethod && hasPath();
  }
}
