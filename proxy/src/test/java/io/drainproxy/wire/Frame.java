package io.drainproxy.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** An HTTP/2 frame, for tests to write and read. */
record Frame(int type, int flags, int stream, String payload) {
  static final String PREFACE = new String(Http2.PREFACE, ISO_8859_1);
  static final int END_STREAM = 1;
  static final int END_HEADERS = 4;
  static final int PADDED = 8;

  /** HPACK for GET http /, and for status 200. */
  static final String REQUEST_BLOCK = "\u0082\u0086\u0084";

  static final String RESPONSE_BLOCK = "\u0088";

  static String settings() {
    return of(Frames.SETTINGS, 0, 0, "");
  }

  static String request(int stream) {
    return of(Frames.HEADERS, END_HEADERS | END_STREAM, stream, REQUEST_BLOCK);
  }

  static String response(int stream) {
    return of(Frames.HEADERS, END_HEADERS | END_STREAM, stream, RESPONSE_BLOCK);
  }

  static String reset(int stream) {
    return of(Frames.RST_STREAM, 0, stream, number(8));
  }

  static String goAway(int last) {
    return of(Frames.GOAWAY, 0, 0, number(last) + number(0));
  }

  static String of(int type, int flags, int stream, String payload) {
    return number(payload.length() << 8 | type) + (char) flags + number(stream) + payload;
  }

  static String number(int value) {
    return new String(ByteBuffer.allocate(4).putInt(value).array(), ISO_8859_1);
  }

  /** Reads the whole frames in the bytes. */
  static List<Frame> parse(String bytes) {
    List<Frame> frames = new ArrayList<>();
    ByteBuffer in = ByteBuffer.wrap(bytes.getBytes(ISO_8859_1));
    while (in.remaining() >= 9 && in.remaining() >= 9 + (in.getInt(in.position()) >>> 8)) {
      int head = in.getInt();
      int flags = in.get() & 0xff;
      int stream = in.getInt();
      byte[] payload = new byte[head >>> 8];
      in.get(payload);
      frames.add(new Frame(head & 0xff, flags, stream, new String(payload, ISO_8859_1)));
    }
    return frames;
  }

  /** Returns the ack of each PING in the bytes. */
  static String acks(String bytes) {
    return parse(bytes).stream()
        .filter(frame -> frame.type == Frames.PING && frame.flags == 0)
        .map(ping -> of(Frames.PING, 1, 0, ping.payload))
        .reduce("", String::concat);
  }

  String bytes() {
    return of(type, flags, stream, payload);
  }
}
