package io.drainproxy.it.protocols;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Wire;
import java.nio.ByteBuffer;

/** An HTTP/2 frame (RFC 9113, section 4.1), one char for each byte of its payload. */
public record Http2Frame(int type, int flags, int stream, String payload) {
  public static final int DATA = 0;
  public static final int HEADERS = 1;
  public static final int RST_STREAM = 3;
  public static final int PUSH_PROMISE = 5;
  public static final int PING = 6;
  public static final int GOAWAY = 7;
  public static final int CONTINUATION = 9;

  public static final int END_STREAM = 1;
  public static final int ACK = 1;
  public static final int END_HEADERS = 4;
  public static final int PADDED = 8;

  public static final String SETTINGS = frame(4, 0, 0, "");
  public static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + SETTINGS;

  /** GET, http and / from HPACK's static table. */
  public static final String GET_ROOT = "\u0082\u0086\u0084";

  public static final String STATUS_200 = "\u0088";

  public static String frame(int type, int flags, int stream, String payload) {
    return int32(payload.length() << 8 | type) + (char) flags + int32(stream) + payload;
  }

  public static String request(int stream) {
    return frame(HEADERS, END_HEADERS | END_STREAM, stream, GET_ROOT);
  }

  public static String response(int stream) {
    return frame(HEADERS, END_HEADERS | END_STREAM, stream, STATUS_200);
  }

  public static String cancel(int stream) {
    return frame(RST_STREAM, 0, stream, int32(8));
  }

  public static String goAway(int lastStream) {
    return frame(GOAWAY, 0, 0, int32(lastStream) + int32(0));
  }

  public static String int32(int value) {
    return new String(ByteBuffer.allocate(4).putInt(value).array(), ISO_8859_1);
  }

  public static Http2Frame read(Wire wire) {
    ByteBuffer header = ISO_8859_1.encode(wire.read(9));
    int lengthAndType = header.getInt();
    return new Http2Frame(
        lengthAndType & 0xff, header.get(), header.getInt(), wire.read(lengthAndType >>> 8));
  }

  /** Reads a GOAWAY that reports no error, and returns its last stream id. */
  static int readGoAway(Wire wire) {
    Http2Frame frame = read(wire);
    assertThat(frame.type()).as("type of %s", frame).isEqualTo(GOAWAY);
    ByteBuffer payload = ISO_8859_1.encode(frame.payload());
    assertThat(payload.getInt(4)).as("error code").isZero();
    return payload.getInt(0);
  }
}
