package io.drainproxy.protocol.http2;

import io.drainproxy.exchange.Exchange;
import io.drainproxy.protocol.Bytes;
import io.drainproxy.protocol.Methods;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * HPACK's static and dynamic tables (RFC 7541, 2.3), reduced to what a relay wants of each entry:
 * its {@link Field}, its facts, and a path's text, packed in a long.
 *
 * <p>Indexes count from the newest entry, and an encoder refers to none that it has evicted. So it
 * is enough to keep the newest ones, and no entry's size need be known.
 */
final class HeaderTable {
  /** An entry of which nothing is known. */
  static final long UNKNOWN = 0;

  /** All that a table of 16 KiB can hold, and in practice a far larger one. */
  private static final int MOST_ENTRIES = 512;

  /** An entry takes at least this much of the table's size (section 4.1). */
  private static final int SMALLEST_ENTRY = 32;

  private static final int USUAL_SIZE = 4096;
  private static final int LAST_STATIC = 61;
  private static final int FIELD_BITS = 4;
  private static final int LENGTH_SHIFT = FIELD_BITS + Field.FACT_BITS;

  private static final long[] STATIC = new long[LAST_STATIC + 1];
  private static final byte[] STATIC_PATHS = Bytes.of("/index.html");
  private static final long IS_STATIC_PATH = 1L << (Integer.SIZE - 1);

  static {
    STATIC[2] = entry(Field.METHOD, Field.methodFact(Methods.indexOf("GET")));
    STATIC[3] = entry(Field.METHOD, Field.methodFact(Methods.indexOf("POST")));
    STATIC[4] = entry(Field.PATH, 0) | IS_STATIC_PATH | 1L << LENGTH_SHIFT;
    STATIC[5] = entry(Field.PATH, 0) | IS_STATIC_PATH | 11L << LENGTH_SHIFT;
    Arrays.fill(STATIC, 9, 11, entry(Field.STATUS, 0));
    Arrays.fill(STATIC, 11, 15, entry(Field.STATUS, Field.DECLINED));
    STATIC[8] = entry(Field.STATUS, Field.OK);
    STATIC[19] = entry(Field.ACCEPT, 0);
    STATIC[26] = entry(Field.CONTENT_ENCODING, 0);
    STATIC[28] = entry(Field.CONTENT_LENGTH, Field.HAS_LENGTH);
    STATIC[31] = entry(Field.CONTENT_TYPE, 0);
    STATIC[58] = entry(Field.USER_AGENT, 0);
  }

  /** A ring, which grows until it holds as many entries as the encoder's table can. */
  private long[] entries = new long[8];

  private int mostEntries = USUAL_SIZE / SMALLEST_ENTRY;
  private int next;
  private int count;

  /** A ring of the paths' text, and how many bytes have ever been put in it. */
  private @Nullable ByteBuf paths;

  private int pathBytes;

  static long entry(Field field, int facts) {
    return field.ordinal() | (long) facts << FIELD_BITS;
  }

  static Field field(long entry) {
    return Field.at((int) entry & ((1 << FIELD_BITS) - 1));
  }

  static int facts(long entry) {
    return (int) (entry >>> FIELD_BITS) & ((1 << Field.FACT_BITS) - 1);
  }

  static boolean isStaticPath(long entry) {
    return (entry & IS_STATIC_PATH) != 0;
  }

  long get(int index) {
    if (index <= LAST_STATIC) {
      return STATIC[index];
    }
    int age = index - LAST_STATIC;
    return age > count ? UNKNOWN : entries[(next - age) & (entries.length - 1)];
  }

  int heapBytes() {
    return entries.length * Long.BYTES + (paths == null ? 0 : paths.capacity());
  }

  void resize(int size) {
    mostEntries = Math.clamp(size / SMALLEST_ENTRY, mostEntries, MOST_ENTRIES);
  }

  void add(long entry) {
    if (count == entries.length && count < mostEntries) {
      long[] larger = new long[2 * count];
      for (int i = 0; i < count; i++) {
        larger[i] = entries[(next + i) & (count - 1)];
      }
      entries = larger;
      next = count;
    }
    entries[next] = entry;
    next = (next + 1) & (entries.length - 1);
    count = Math.min(count + 1, entries.length);
  }

  /** Adds an entry together with the start of {@code path}. */
  void addPath(long entry, Text path, int pathLength) {
    int length = Math.min(pathLength, Exchange.LONGEST_PATH);
    if (paths == null) {
      paths = Unpooled.buffer(0, USUAL_SIZE);
    }
    if (placeOf(pathBytes) + length > USUAL_SIZE) {
      pathBytes += USUAL_SIZE - placeOf(pathBytes);
    }
    paths.writerIndex(placeOf(pathBytes)).writeBytes(path.array, 0, length);
    add(entry | (long) length << LENGTH_SHIFT | (long) pathBytes << Integer.SIZE);
    pathBytes += length;
  }

  /** Copies a path entry's text, or nothing if newer ones have overwritten it. */
  void copyPath(long entry, Text text) {
    int length = (int) (entry >>> LENGTH_SHIFT) & 0xff;
    int position = (int) (entry >>> Integer.SIZE);
    if (isStaticPath(entry)) {
      System.arraycopy(STATIC_PATHS, 0, text.array, 0, length);
    } else if (paths != null && Integer.compareUnsigned(pathBytes - position, USUAL_SIZE) <= 0) {
      paths.getBytes(placeOf(position), text.array, 0, length);
    } else {
      length = 0;
    }
    text.length = length;
  }

  private static int placeOf(int position) {
    return position & (USUAL_SIZE - 1);
  }
}
