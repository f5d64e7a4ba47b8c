package io.drainproxy.protocol;

import io.drainproxy.bytes.Octets;

/** Fixed text that more than one scanner looks for. */
public final class Signatures {
  private static final byte[] HTTP2_PREFACE = Bytes.of("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
  private static final byte[] EVENT_STREAM = Bytes.of("text/event-stream");
  private static final byte[] IDENTITY = Bytes.of("identity");

  public static final int HTTP2_PREFACE_LENGTH = HTTP2_PREFACE.length;

  private Signatures() {}

  /** Whether the range agrees with an HTTP/2 client's preface for as far as it goes. */
  public static boolean mayBeHttp2Preface(Octets bytes, int from, int to) {
    return Bytes.mayStartWith(bytes, from, to, HTTP2_PREFACE);
  }

  /** Whether a Content-Type announces server-sent events. */
  public static boolean isEventStream(Octets bytes, int from, int to) {
    return Bytes.startsWithLower(bytes, from, to, EVENT_STREAM);
  }

  /** Whether a Content-Encoding hides the text of the body. */
  public static boolean isCompression(Octets bytes, int from, int to) {
    return from < to && !Bytes.equalsLower(bytes, from, to, IDENTITY);
  }
}
