package io.drainproxy.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.List;

/** Every protocol that the relay follows, often enough for the JVM to keep a profile of it. */
record Traffic(int port, ServerSocket app) {
  private static final int REPEATS = 3000;
  private static final String BODY = "x".repeat(500);
  private static final String HEADERS =
      "Host: app\r\nUser-Agent: training\r\nAccept: */*\r\nCookie: a=b\r\n";
  private static final String GET = "GET /items?id=1 HTTP/1.1\r\n" + HEADERS + "\r\n";
  private static final String CHUNKED = "Transfer-Encoding: chunked\r\n\r\n";
  private static final String OK_HEAD = "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n";
  private static final String OK = OK_HEAD + sized(BODY);
  private static final String UPGRADE = "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n";

  // RFC 9113, 6: frame types and flags.
  private static final int DATA = 0;
  private static final int HEAD = 1;
  private static final int SETTINGS = 4;
  private static final int END_STREAM = 1;
  private static final int END_HEADERS = 4;

  /** Returns connections of each kind, left open for a drain to deal with. */
  List<Conversation> send() throws IOException {
    for (int i = 0; i < REPEATS / 10; i++) {
      open(GET, OK).close();
    }
    return List.of(http1(), http2(), webSocket(), eventStream(), open("\u0016opaque", "opaque"));
  }

  private Conversation http1() throws IOException {
    Conversation http = open(GET, OK);
    for (int i = 0; i < REPEATS; i++) {
      http.exchange(GET, OK);
      if (i % 10 == 0) {
        http.exchange(
            "POST /items HTTP/1.1\r\n" + HEADERS + sized(BODY),
            OK_HEAD + CHUNKED + chunk(BODY) + chunk(""));
        http.exchange(GET, OK_HEAD + sized(BODY.repeat(100)));
      }
    }
    return http;
  }

  private Conversation http2() throws IOException {
    String settings = frame(SETTINGS, 0, 0, "");
    Conversation http = open("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + settings, settings);
    for (int stream = 1; stream < 2 * REPEATS; stream += 2) {
      // RFC 7541, appendix A: GET, http and /; then 200.
      http.exchange(
          frame(HEAD, END_HEADERS | END_STREAM, stream, "\u0082\u0086\u0084"),
          frame(HEAD, END_HEADERS, stream, "\u0088") + frame(DATA, END_STREAM, stream, BODY));
    }
    return http;
  }

  private Conversation webSocket() throws IOException {
    Conversation socket =
        open(
            "GET /chat HTTP/1.1\r\n" + HEADERS + UPGRADE,
            "HTTP/1.1 101 Switching Protocols\r\n" + UPGRADE);
    for (int i = 0; i < REPEATS / 10; i++) {
      socket.exchange("\u0081\u0082\0\0\0\0hi", "\u0081\u0002hi");
    }
    return socket;
  }

  private Conversation eventStream() throws IOException {
    return open(
        GET,
        "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n" + CHUNKED + chunk("data: 1\n\n"));
  }

  private Conversation open(String request, String response) throws IOException {
    return Conversation.open(port, app, request, response);
  }

  private static String sized(String body) {
    return "Content-Length: " + body.length() + "\r\n\r\n" + body;
  }

  private static String chunk(String data) {
    return Integer.toHexString(data.length()) + "\r\n" + data + "\r\n";
  }

  private static String frame(int type, int flags, int stream, String payload) {
    ByteBuffer header =
        ByteBuffer.allocate(9)
            .putInt(payload.length() << 8 | type)
            .put((byte) flags)
            .putInt(stream);
    return new String(header.array(), ISO_8859_1) + payload;
  }
}
