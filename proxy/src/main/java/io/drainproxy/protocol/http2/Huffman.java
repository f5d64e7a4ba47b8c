package io.drainproxy.protocol.http2;

import io.drainproxy.bytes.Octets;
import java.util.Arrays;

/**
 * Decodes one string in HPACK's Huffman code, piece by piece. The code is canonical, so the length
 * of each symbol's code (RFC 7541, appendix B) defines it.
 */
final class Huffman {
  private static final int SHORTEST = 5;
  private static final int LONGEST = 30;
  private static final byte[] LENGTHS = {
    13, 23, 28, 28, 28, 28, 28, 28, 28, 24, 30, 28, 28, 30, 28, 28, 28, 28, 28, 28, 28, 28, 30, 28,
    28, 28, 28, 28, 28, 28, 28, 28, 6, 10, 10, 12, 13, 6, 8, 11, 10, 10, 8, 11, 8, 6, 6, 6, 5, 5, 5,
    6, 6, 6, 6, 6, 6, 6, 7, 8, 15, 6, 12, 10, 13, 6, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7,
    7, 7, 7, 7, 7, 7, 8, 7, 8, 13, 19, 13, 14, 6, 15, 5, 6, 5, 6, 5, 6, 6, 6, 5, 7, 7, 6, 6, 6, 5,
    6, 7, 6, 5, 5, 6, 7, 7, 7, 7, 7, 15, 11, 14, 13, 28, 20, 22, 20, 20, 22, 22, 22, 23, 22, 23, 23,
    23, 23, 23, 24, 23, 24, 24, 22, 23, 24, 23, 23, 23, 23, 21, 22, 23, 22, 23, 23, 24, 22, 21, 20,
    22, 22, 23, 23, 21, 23, 22, 22, 24, 21, 22, 23, 23, 21, 21, 22, 21, 23, 22, 23, 23, 20, 22, 22,
    22, 23, 22, 22, 23, 26, 26, 20, 19, 22, 23, 22, 25, 26, 26, 26, 27, 27, 26, 24, 25, 19, 21, 26,
    27, 27, 26, 27, 24, 21, 21, 26, 26, 28, 27, 27, 27, 20, 24, 20, 21, 22, 21, 21, 23, 22, 22, 25,
    25, 24, 24, 26, 23, 26, 27, 26, 26, 27, 27, 27, 27, 27, 28, 27, 27, 27, 27, 27, 26, 30
  };

  /** The symbols in the order of their codes. */
  private static final byte[] SYMBOLS = new byte[LENGTHS.length];

  /** For each length: the first code past it, and what a code of it adds to find its symbol. */
  private static final int[] LIMITS = new int[LONGEST + 1];

  private static final int[] OFFSETS = new int[LONGEST + 1];

  /** For the usual symbols, whose codes fit in a byte: the length and the symbol. Else 0. */
  private static final int[] BY_FIRST_BYTE = new int[1 << Byte.SIZE];

  static {
    int code = 0;
    int index = 0;
    for (int length = SHORTEST; length <= LONGEST; length++) {
      code <<= 1;
      OFFSETS[length] = index - code;
      for (int symbol = 0; symbol < LENGTHS.length; symbol++) {
        if (LENGTHS[symbol] == length) {
          SYMBOLS[index++] = (byte) symbol;
          if (length <= Byte.SIZE) {
            int spare = Byte.SIZE - length;
            Arrays.fill(
                BY_FIRST_BYTE, code << spare, (code + 1) << spare, length << Byte.SIZE | symbol);
          }
          code++;
        }
      }
      LIMITS[length] = code;
    }
  }

  private long bits;
  private int bitCount;

  /** Returns how many bytes the text takes in this code. */
  static int codedLength(byte[] text) {
    int length = 0;
    for (byte symbol : text) {
      length += LENGTHS[symbol & 0xff];
    }
    return Math.ceilDiv(length, Byte.SIZE);
  }

  void reset() {
    bitCount = 0;
  }

  /**
   * Takes a piece of code, and appends its symbols to the text until that has {@code room} bytes.
   * What is left after the last piece is padding.
   */
  void add(Octets bytes, int from, int to, Text text, int room) {
    byte[] out = text.array;
    int size = text.length;
    long held = bits;
    int count = bitCount;
    int at = from;
    while (size < room) {
      if (count < LONGEST) {
        for (; at < to && count <= Long.SIZE - 2 * Byte.SIZE; at++, count += Byte.SIZE) {
          held = held << Byte.SIZE | bytes.getUnsignedByte(at);
        }
      }
      int next = BY_FIRST_BYTE[(int) (held << Byte.SIZE >>> count) & 0xff];
      next = next == 0 ? longCode(held, count) : next;
      if (next >>> Byte.SIZE > count) {
        break;
      }
      count -= next >>> Byte.SIZE;
      out[size++] = (byte) next;
    }
    bits = held;
    bitCount = count;
    text.length = size;
  }

  /** Returns the length of the next code and its symbol; too great a length if it is not all in. */
  private static int longCode(long held, int count) {
    for (int length = Byte.SIZE + 1; length <= count; length++) {
      int code = (int) (held >>> (count - length)) & ((1 << length) - 1);
      if (code < LIMITS[length]) {
        return length << Byte.SIZE | (SYMBOLS[OFFSETS[length] + code] & 0xff);
      }
    }
    return Long.SIZE << Byte.SIZE;
  }
}
