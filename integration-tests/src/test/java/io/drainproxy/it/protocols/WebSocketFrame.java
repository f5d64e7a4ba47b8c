package io.drainproxy.it.protocols;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Wire;

/** A WebSocket frame (RFC 6455, section 5.2) of under 64 KiB, one char for each byte. */
public record WebSocketFrame(int start, boolean masked, String payload) {
  public static final int FIRST_FRAGMENT = 0x02;
  public static final int MIDDLE_FRAGMENT = 0x00;
  public static final int LAST_FRAGMENT = 0x80;
  public static final int TEXT = 0x81;
  public static final int CLOSE = 0x88;

  public static final String HANDSHAKE =
      Message.get(
          "/socket",
          "Connection: keep-alive, Upgrade",
          "Upgrade: WebSocket",
          "Sec-WebSocket-Version: 13",
          "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==");
  public static final String ACCEPTED =
      "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n";

  private static final String MASK = "mask";

  public static String fromApp(int start, String payload) {
    return header(start, 0, payload.length()) + payload;
  }

  public static String fromClient(int start, String payload) {
    return header(start, 0x80, payload.length()) + MASK + xor(payload, MASK);
  }

  public static String int16(int value) {
    return Http2Frame.int32(value).substring(2);
  }

  static WebSocketFrame read(Wire wire) {
    String header = wire.read(2);
    boolean masked = header.charAt(1) >= 0x80;
    int shortLength = header.charAt(1) & 0x7f;
    int length = shortLength < 126 ? shortLength : ISO_8859_1.encode(wire.read(2)).getChar();
    String mask = masked ? wire.read(4) : "\0\0\0\0";
    return new WebSocketFrame(header.charAt(0), masked, xor(wire.read(length), mask));
  }

  int closeCode() {
    assertThat(start).as("first byte of %s", this).isEqualTo(CLOSE);
    return ISO_8859_1.encode(payload).getChar();
  }

  private static String header(int start, int maskBit, int length) {
    String first = String.valueOf((char) start);
    return length < 126
        ? first + (char) (maskBit | length)
        : first + (char) (maskBit | 126) + int16(length);
  }

  private static String xor(String payload, String mask) {
    char[] bytes = payload.toCharArray();
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] ^= mask.charAt(i % 4);
    }
    return new String(bytes);
  }
}
