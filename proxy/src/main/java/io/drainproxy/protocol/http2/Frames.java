package io.drainproxy.protocol.http2;

import io.drainproxy.protocol.Bytes;
import java.nio.ByteBuffer;

/**
 * The constants of HTTP/2's frames, and the frames that the proxy makes itself. Their header fields
 * are literals without indexing (RFC 7541, 6.2.2), which leave the dynamic table alone.
 */
final class Frames {
  static final int HEADER_LENGTH = 9;
  static final int FLAGS_AT = 4;
  static final int CONTROL_PAYLOAD = 8;
  static final int HIGHEST_STREAM = Integer.MAX_VALUE;

  static final int DATA = 0;
  static final int HEADERS = 1;
  static final int RST_STREAM = 3;
  static final int SETTINGS = 4;
  static final int PUSH_PROMISE = 5;
  static final int PING = 6;
  static final int GOAWAY = 7;
  static final int CONTINUATION = 9;

  static final int END_STREAM = 0x1;
  static final int ACK = 0x1;
  static final int END_HEADERS = 0x4;

  /** A table size of 0, which is what a client that has asked for a smaller table insists on. */
  private static final String EMPTY_TABLE = String.valueOf((char) 0x20);

  private static final String GRPC_HEADERS =
      field(":status", "200") + field("content-type", "application/grpc");
  private static final String GRPC_UNAVAILABLE =
      field("grpc-status", "14") + field("grpc-message", "the server is shutting down");

  private Frames() {}

  static byte[] goAway(int lastStream) {
    return control(GOAWAY, (long) lastStream << Integer.SIZE);
  }

  static byte[] ping(long payload) {
    return control(PING, payload);
  }

  /** Returns the frame that ends a request's header block with the client's address. */
  static byte[] forwardedFor(int stream, String client) {
    return frame(CONTINUATION, END_HEADERS, stream, Bytes.of(field("x-forwarded-for", client)));
  }

  /** Returns gRPC's status 14. No header block of the app's may follow it, or the next. */
  static byte[] grpcUnavailable(int stream, boolean headersSent) {
    return lastHeaders(stream, (headersSent ? "" : GRPC_HEADERS) + GRPC_UNAVAILABLE);
  }

  static byte[] tryAgain(int stream) {
    return lastHeaders(stream, field(":status", "503") + field("retry-after", "0"));
  }

  static byte[] noEvents(int stream) {
    return lastHeaders(
        stream, field(":status", "200") + field("content-type", "text/event-stream"));
  }

  static byte[] endOfData(int stream, byte[] last) {
    return frame(DATA, END_STREAM, stream, last);
  }

  private static byte[] lastHeaders(int stream, String fields) {
    return frame(HEADERS, END_HEADERS | END_STREAM, stream, Bytes.of(EMPTY_TABLE + fields));
  }

  /** Takes a name and a value of under 127 bytes each. */
  private static String field(String name, String value) {
    return "\0" + (char) name.length() + name + (char) value.length() + value;
  }

  private static byte[] control(int type, long payload) {
    return frame(type, 0, 0, ByteBuffer.allocate(CONTROL_PAYLOAD).putLong(payload).array());
  }

  private static byte[] frame(int type, int flags, int stream, byte[] payload) {
    return ByteBuffer.allocate(HEADER_LENGTH + payload.length)
        .putInt(payload.length << Byte.SIZE | type)
        .put((byte) flags)
        .putInt(stream)
        .put(payload)
        .array();
  }
}
