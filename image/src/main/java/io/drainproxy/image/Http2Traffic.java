package io.drainproxy.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** Plain requests and gRPC calls on one HTTP/2 connection, alone and several at once. */
final class Http2Traffic {
  // RFC 9113, 6: frame types and flags.
  private static final int DATA = 0;
  private static final int HEAD = 1;
  private static final int WINDOW_UPDATE = 8;
  private static final int END_STREAM = 1;
  private static final int END_HEADERS = 4;

  static final String SETTINGS = frame(4, 0, 0, "");
  static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + SETTINGS;

  // Header blocks (RFC 7541), with their text in Huffman's code.
  private static final String GET_HTTP = hex("8286");
  private static final String POST_HTTP = hex("8386");
  private static final String OK = hex("88");

  /** {@code :path: /shop.Orders/Get}, which stays out of the table. */
  private static final String PATH = hex("048c61139eb5f559216c43188a9f");

  /** {@code :authority}, {@code user-agent} and {@code te}, which enter the table. */
  private static final String COMMON =
      hex("418c3d9216c42e89cf5dc780f03f" + "7a8a9acac8b4c7602bba05c1" + "4082497f864d833505b11f");

  /** {@code content-type: application/grpc}, which enters the table. */
  private static final String GRPC = hex("5f8b1d75d0620d263d4c4d6564");

  /** The last four entries of the table: those above. */
  private static final String COMMON_AND_GRPC_AGAIN = hex("c1c0bfbe");

  /** {@code traceparent}, which stays out of the table. */
  private static final String TRACE =
      hex(
          "00884d83216b1d85a93fa700166a395f14acb6ebb1b2d48370"
              + "6c90af89f9005015a7597160025038e8c608c6f8051bab003f");

  /** {@code grpc-status: 0}. */
  private static final String TRAILERS = hex("00889acac8b21234da8f8107");

  /** Not compressed, and 200 bytes long. */
  private static final String MESSAGE = hex("00000000c8") + "x".repeat(200);

  private final Conversation connection;
  private final StringBuilder requests = new StringBuilder();
  private final StringBuilder responses = new StringBuilder();
  private int stream = -1;

  Http2Traffic(Conversation connection) {
    this.connection = connection;
  }

  void send(int rounds) throws IOException {
    for (int round = 0; round < rounds; round++) {
      call(round % 10 == 0 ? COMMON + GRPC : COMMON_AND_GRPC_AGAIN);
      flush();
      for (int i = round % 5 == 0 ? 10 : 1; i > 0; i--) {
        get();
      }
      flush();
    }
  }

  private void call(String fields) {
    stream += 2;
    requests
        .append(frame(HEAD, END_HEADERS, stream, POST_HTTP + PATH + fields + TRACE))
        .append(frame(DATA, END_STREAM, stream, MESSAGE));
    responses
        .append(frame(WINDOW_UPDATE, 0, 0, hex("000000cd")))
        .append(frame(HEAD, END_HEADERS, stream, OK + GRPC))
        .append(frame(DATA, 0, stream, MESSAGE))
        .append(frame(HEAD, END_HEADERS | END_STREAM, stream, TRAILERS));
  }

  private void get() {
    stream += 2;
    String commonAgain = COMMON_AND_GRPC_AGAIN.substring(0, 3);
    requests.append(frame(HEAD, END_HEADERS | END_STREAM, stream, GET_HTTP + PATH + commonAgain));
    responses
        .append(frame(HEAD, END_HEADERS, stream, OK))
        .append(frame(DATA, END_STREAM, stream, MESSAGE));
  }

  private void flush() throws IOException {
    connection.exchange(requests.toString(), responses.toString());
    requests.setLength(0);
    responses.setLength(0);
  }

  private static String frame(int type, int flags, int stream, String payload) {
    ByteBuffer header =
        ByteBuffer.allocate(9)
            .putInt(payload.length() << 8 | type)
            .put((byte) flags)
            .putInt(stream);
    return new String(header.array(), ISO_8859_1) + payload;
  }

  private static String hex(String digits) {
    return new String(HexFormat.of().parseHex(digits), ISO_8859_1);
  }
}
