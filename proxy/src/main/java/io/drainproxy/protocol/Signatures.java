package io.drainproxy.protocol;

import io.drainproxy.bytes.Octets;

/** Fixed text that more than one scanner looks for. */
public final class Signatures {
  private static final byte[] HTTP2_PREFACE = Bytes.of("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
  private static final byte[] EVENT_STREAM = Bytes.of("text/event-stream");
  private static final byte[] IDENTITY = Bytes.of("identity");
  private static final byte[] POLLING = Bytes.of("transport=polling");
  private static final byte[] ENGINE_IO = Bytes.of("EIO=");
  private static final byte[] STATUS_LINE = Bytes.of("HTTP/");
  private static final byte[] NO_FLAGS_NO_STREAM = new byte[5];
  private static final int FRAME_TYPE_AT = 3;
  private static final int SETTINGS = 4;
  private static final int GOAWAY = 7;
  private static final int TLS_ALERT = 21;

  public static final int HTTP2_PREFACE_LENGTH = HTTP2_PREFACE.length;

  private Signatures() {}

  /** Whether the range agrees with an HTTP/2 client's preface for as far as it goes. */
  public static boolean mayBeHttp2Preface(Octets bytes, int from, int to) {
    return Bytes.mayStartWith(bytes, from, to, HTTP2_PREFACE);
  }

  /**
   * Whether an app's first bytes could be an HTTP server's: a status line, the bare page with which
   * some refuse rubbish, HTTP/2's SETTINGS or GOAWAY, or a TLS alert.
   */
  public static boolean mayBeHttpServer(Octets bytes, int from, int to) {
    byte first = bytes.getByte(from);
    int frameType =
        first == 0 && to - from > FRAME_TYPE_AT ? bytes.getByte(from + FRAME_TYPE_AT) : -1;
    return Bytes.mayStartWith(bytes, from, to, STATUS_LINE)
        || first == '<'
        || first == TLS_ALERT
        || ((frameType == SETTINGS || frameType == GOAWAY) && isOnStreamZero(bytes, from, to));
  }

  private static boolean isOnStreamZero(Octets bytes, int from, int to) {
    return Bytes.startsWith(bytes, Math.min(to, from + FRAME_TYPE_AT + 1), to, NO_FLAGS_NO_STREAM);
  }

  /** Returns a server's WebSocket frame Close 1001. */
  public static byte[] goingAway() {
    return new byte[] {(byte) 0x88, 2, 0x03, (byte) 0xe9};
  }

  /** Whether a Content-Type announces server-sent events. */
  public static boolean isEventStream(Octets bytes, int from, int to) {
    return Bytes.startsWithLower(bytes, from, to, EVENT_STREAM);
  }

  /** Whether a Content-Encoding hides the text of the body. */
  public static boolean isCompression(Octets bytes, int from, int to) {
    return from < to && !Bytes.equalsLower(bytes, from, to, IDENTITY);
  }

  /** Whether a query, from its question mark on, is that of Socket.IO on long polling. */
  public static boolean isPolledSession(Octets bytes, int from, int to) {
    return hasParameter(bytes, from, to, ENGINE_IO) && hasParameter(bytes, from, to, POLLING);
  }

  private static boolean hasParameter(Octets bytes, int from, int to, byte[] start) {
    for (int at = from; at < to; at = Bytes.find(bytes, at + 1, to, '&')) {
      if (Bytes.startsWith(bytes, at + 1, to, start)) {
        return true;
      }
    }
    return false;
  }
}
