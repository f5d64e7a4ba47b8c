package io.drainproxy.protocol;

import io.drainproxy.bytes.Octets;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** Searches and comparisons on a range of a buffer. None allocates. */
public final class Bytes {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  /** Times the lowest bit of a byte, this has that byte's number on top, with no branch taken. */
  private static final long BYTE_NUMBERS = 0x0001020304050607L;

  private Bytes() {}

  public static byte[] of(String text) {
    return text.getBytes(StandardCharsets.ISO_8859_1);
  }

  public static byte[] lower(String text) {
    return of(text.toLowerCase(Locale.ROOT));
  }

  public static String text(Octets bytes, int from, int to) {
    return bytes.buffer().toString(from, to - from, StandardCharsets.ISO_8859_1);
  }

  /** Returns the index of the first {@code wanted}, or {@code to}. */
  public static int find(Octets bytes, int from, int to, char wanted) {
    return findBelow(bytes, from, to, wanted, 1);
  }

  /** Returns the index of the first byte from NUL to CR, which takes in LF, or {@code to}. */
  public static int findControl(Octets bytes, int from, int to) {
    return findBelow(bytes, from, to, 0, '\r' + 1);
  }

  /** Finds the first byte that is below {@code bound} once XORed with {@code mask}, 8 at a time. */
  private static int findBelow(Octets bytes, int from, int to, int mask, int bound) {
    long masks = ONES * mask;
    long bounds = ONES * bound;
    int at = from;
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      long word = bytes.getLongLE(at) ^ masks;
      long hits = (word - bounds) & ~word & HIGH_BITS;
      if (hits != 0) {
        return at + (int) ((((hits & -hits) >>> 7) * BYTE_NUMBERS) >>> 56);
      }
    }
    while (at < to && (bytes.getUnsignedByte(at) ^ mask) >= bound) {
      at++;
    }
    return at;
  }

  public static boolean startsWith(Octets bytes, int from, int to, byte[] prefix) {
    return to - from >= prefix.length && mayStartWith(bytes, from, to, prefix);
  }

  /** Whether the range agrees with the prefix for as far as it goes. */
  public static boolean mayStartWith(Octets bytes, int from, int to, byte[] prefix) {
    int length = Math.min(to - from, prefix.length);
    for (int i = 0; i < length; i++) {
      if (bytes.getByte(from + i) != prefix[i]) {
        return false;
      }
    }
    return true;
  }

  /** Compares with a lower-case prefix, ignoring the range's case. */
  public static boolean startsWithLower(Octets bytes, int from, int to, byte[] prefix) {
    if (to - from < prefix.length) {
      return false;
    }
    for (int i = 0; i < prefix.length; i++) {
      int b = bytes.getByte(from + i);
      if ((b >= 'A' && b <= 'Z' ? b | 0x20 : b) != prefix[i]) {
        return false;
      }
    }
    return true;
  }

  public static boolean equalsLower(Octets bytes, int from, int to, byte[] lower) {
    return to - from == lower.length && startsWithLower(bytes, from, to, lower);
  }

  /** Whether the byte may be part of a method or a field name (RFC 9110, 5.6.2). */
  public static boolean isToken(byte b) {
    return (b >= 'A' && b <= 'Z')
        || (b >= 'a' && b <= 'z')
        || isDigit(b)
        || "!#$%&'*+-.^_`|~".indexOf(b) >= 0;
  }

  public static boolean isDigit(byte b) {
    return b >= '0' && b <= '9';
  }

  public static boolean isBlank(byte b) {
    return b == ' ' || b == '\t';
  }

  public static int skipBlanks(Octets bytes, int from, int to) {
    int at = from;
    while (at < to && isBlank(bytes.getByte(at))) {
      at++;
    }
    return at;
  }

  /** Returns the end of the range without its trailing blanks. */
  public static int trimBlanks(Octets bytes, int from, int to) {
    int end = to;
    while (end > from && isBlank(bytes.getByte(end - 1))) {
      end--;
    }
    return end;
  }

  public static int skipLineEnds(Octets bytes, int from, int to) {
    int at = from;
    while (at < to && (bytes.getByte(at) == '\r' || bytes.getByte(at) == '\n')) {
      at++;
    }
    return at;
  }
}
