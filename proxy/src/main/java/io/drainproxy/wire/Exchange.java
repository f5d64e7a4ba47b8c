package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** An HTTP/1 request that awaits the end of its response. A connection uses one again and again. */
final class Exchange {
  private static final int LONGEST_SHOWN = 128;
  private static final byte[] GET = Bytes.of("GET ");
  private static final byte[] HEAD = Bytes.of("HEAD ");
  private static final byte[] CONNECT = Bytes.of("CONNECT ");

  /** The methods that change how a response is read. */
  enum Method {
    GET,
    HEAD,
    CONNECT,
    OTHER
  }

  long since;
  Method method = Method.OTHER;

  /** Whether the response decides what protocol the client's next bytes are in. */
  boolean maySwitch;

  @Nullable Exchange next;

  /** The request line up to the query, kept for the status page. */
  private byte[] shown = new byte[32];

  private int shownLength;

  void begin(long now, ByteBuf bytes, int from, int pathEnd, boolean asksUpgrade) {
    since = now;
    next = null;
    if (Bytes.startsWith(bytes, from, pathEnd, GET)) {
      method = Method.GET;
    } else if (Bytes.startsWith(bytes, from, pathEnd, HEAD)) {
      method = Method.HEAD;
    } else {
      method = Bytes.startsWith(bytes, from, pathEnd, CONNECT) ? Method.CONNECT : Method.OTHER;
    }
    maySwitch = asksUpgrade || method == Method.CONNECT;
    shownLength = Math.min(pathEnd - from, LONGEST_SHOWN);
    if (shownLength > shown.length) {
      shown = new byte[Math.min(2 * shownLength, LONGEST_SHOWN)];
    }
    bytes.getBytes(from, shown, 0, shownLength);
  }

  Pending describe(Kind kind) {
    String[] parts = new String(shown, 0, shownLength, StandardCharsets.UTF_8).split(" ", 2);
    return new Pending(kind, since, parts[0], parts.length > 1 ? parts[1] : "");
  }
}
