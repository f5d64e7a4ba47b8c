package io.drainproxy.image;

import java.io.IOException;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** Every protocol that the relay follows, often enough for the JVM to keep a profile of it. */
record Traffic(int port, ServerSocket app) {
  private static final int REPEATS = 3000;
  private static final int CROWD = 24;
  private static final String BODY = "x".repeat(500);
  private static final String HEADERS =
      """
      Host: shop.example.com
      User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0
      Accept: application/json, text/plain, */*
      Accept-Encoding: gzip, deflate, br
      Cookie: session=%s; theme=dark
      X-Forwarded-For: 192.0.2.7
      x-request-id: 7d1c4a52-90be-4f0a-8c3e-5b6f2a9d0e41
      """
          .formatted("0123456789abcdef".repeat(8))
          .replace("\n", "\r\n");
  private static final String GET = "GET /items?id=1 HTTP/1.1\r\n" + HEADERS + "\r\n";
  private static final String CLOSE = "Connection: close\r\n";
  private static final String CHUNKED = "Transfer-Encoding: chunked\r\n\r\n";
  private static final String OK_HEAD =
      """
      HTTP/1.1 200 OK\r
      Server: app\r
      Date: Thu, 01 Jan 2026 00:00:00 GMT\r
      Content-Type: application/json\r
      Cache-Control: no-store\r
      """;
  private static final String OK = OK_HEAD + sized(BODY);
  private static final String UPGRADE = "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n";

  /** Returns connections of each kind, left open for a drain to deal with. */
  List<Conversation> send() throws IOException {
    for (int i = 0; i < REPEATS; i++) {
      open(GET, OK).close();
      open(GET.replace("Host:", CLOSE + "Host:"), OK_HEAD + CLOSE + sized(BODY)).closeFromApp();
    }
    for (int i = 0; i < REPEATS / 100; i++) {
      crowd();
    }
    return List.of(http1(), http2(), webSocket(), eventStream(), open("\u0016opaque", "opaque"));
  }

  /** Clients that ask at once and then vanish. Code compiled without them is thrown away later. */
  private void crowd() throws IOException {
    List<Conversation> crowd = new ArrayList<>();
    for (int i = 0; i < CROWD; i++) {
      crowd.add(open(GET, OK));
    }
    for (int round = 0; round < 10; round++) {
      for (Conversation each : crowd) {
        each.ask(GET);
      }
      for (Conversation each : crowd) {
        each.answer(GET, OK);
      }
    }
    for (int i = 0; i < CROWD; i++) {
      crowd.get(i).abandon(i % 2 == 0 ? GET : "", i % 4 == 0 ? OK : "", i % 3 == 0);
    }
  }

  private Conversation http1() throws IOException {
    Conversation http = open(GET, OK);
    for (int i = 0; i < 4 * REPEATS; i++) {
      http.exchange(GET, OK);
      if (i % 10 == 0) {
        http.exchange(
            "POST /items HTTP/1.1\r\n" + HEADERS + sized(BODY),
            OK_HEAD + CHUNKED + chunk(BODY) + chunk(""));
        http.exchange(GET, OK_HEAD + sized(BODY.repeat(100)));
      }
      if (i % 100 == 0) {
        http.exchange(GET, OK_HEAD + sized(BODY.repeat(2000)));
        http.exchange("PUT /file HTTP/1.1\r\n" + HEADERS + sized(BODY.repeat(2000)), OK);
      }
    }
    return http;
  }

  private Conversation http2() throws IOException {
    Conversation http = open(Http2Traffic.PREFACE, Http2Traffic.SETTINGS);
    new Http2Traffic(http).send(REPEATS);
    return http;
  }

  private Conversation webSocket() throws IOException {
    Conversation socket =
        open(
            "GET /chat HTTP/1.1\r\n" + HEADERS + UPGRADE,
            "HTTP/1.1 101 Switching Protocols\r\n" + UPGRADE);
    for (int i = 0; i < 2 * REPEATS; i++) {
      socket.exchange("\u0081\u0082\0\0\0\0hi", "\u0081\u0002hi");
      if (i % 4 == 0) {
        // These frames state their 500 bytes in a longer field.
        socket.exchange("\u0081\u00fe\1\u00f4\0\0\0\0" + BODY, "\u0081~\1\u00f4" + BODY);
      }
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
}
