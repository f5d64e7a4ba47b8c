package io.drainproxy.protocol;

import io.drainproxy.bytes.Octets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The usual HTTP methods, as constants, so that naming a request allocates nothing. */
public final class Methods {
  /** What {@link #indexOf} returns for any other method. */
  public static final int UNUSUAL = -1;

  /** A longer word is not taken for a method. */
  public static final int LONGEST = 32;

  private static final List<String> NAMES =
      List.of("GET", "POST", "PUT", "HEAD", "DELETE", "PATCH", "OPTIONS", "CONNECT", "TRACE");
  private static final byte[][] BYTES = NAMES.stream().map(Bytes::of).toArray(byte[][]::new);

  private Methods() {}

  public static int indexOf(Octets bytes, int from, int to) {
    for (int index = 0; index < BYTES.length; index++) {
      if (to - from == BYTES[index].length && Bytes.startsWith(bytes, from, to, BYTES[index])) {
        return index;
      }
    }
    return UNUSUAL;
  }

  public static int indexOf(String name) {
    return NAMES.indexOf(name);
  }

  public static String name(int index) {
    return NAMES.get(index);
  }

  /**
   * Whether a request can be a probe by its User-Agent. One with a body, as of remote-write,
   * cannot.
   */
  public static boolean onlyReads(@Nullable String method) {
    return "GET".equals(method) || "HEAD".equals(method);
  }
}
