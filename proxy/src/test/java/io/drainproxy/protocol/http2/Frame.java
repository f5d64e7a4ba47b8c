package io.drainproxy.protocol.http2;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.drainproxy.protocol.Tap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http2.DefaultHttp2FrameReader;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** An HTTP/2 frame, for tests to write and read. */
public record Frame(int type, int flags, int stream, String payload) {
  public static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
  public static final int END_STREAM = 1;
  public static final int END_HEADERS = 4;
  public static final int PADDED = 8;

  /** HPACK for GET http /, and for status 200. */
  public static final String REQUEST_BLOCK = "\u0082\u0086\u0084";

  public static final String RESPONSE_BLOCK = "\u0088";

  public static String settings() {
    return of(Frames.SETTINGS, 0, 0, "");
  }

  public static String request(int stream) {
    return of(Frames.HEADERS, END_HEADERS | END_STREAM, stream, REQUEST_BLOCK);
  }

  public static String response(int stream) {
    return of(Frames.HEADERS, END_HEADERS | END_STREAM, stream, RESPONSE_BLOCK);
  }

  public static String headers(int stream, String block, boolean endStream) {
    return of(Frames.HEADERS, END_HEADERS | (endStream ? END_STREAM : 0), stream, block);
  }

  /** Returns HPACK for one short field, as a literal that no table keeps. */
  public static String field(String name, String value) {
    return "\0" + (char) name.length() + name + (char) value.length() + value;
  }

  public static String promise(int stream, int promised) {
    return of(Frames.PUSH_PROMISE, END_HEADERS, stream, number(promised));
  }

  public static String reset(int stream) {
    return of(Frames.RST_STREAM, 0, stream, number(8));
  }

  public static String goAway(int last) {
    return of(Frames.GOAWAY, 0, 0, number(last) + number(0));
  }

  public static String of(int type, int flags, int stream, String payload) {
    return number(payload.length() << 8 | type) + (char) flags + number(stream) + payload;
  }

  public static String number(int value) {
    return new String(ByteBuffer.allocate(4).putInt(value).array(), ISO_8859_1);
  }

  /** Reads the whole frames in the bytes. */
  public static List<Frame> parse(String bytes) {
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

  /** Has Netty read the frames, which fails on an illegal one, and returns the header blocks. */
  static List<Http2Headers> headersIn(String bytes) throws Http2Exception {
    List<Http2Headers> blocks = new ArrayList<>();
    read(
        bytes,
        new Http2FrameAdapter() {
          @Override
          public void onHeadersRead(
              ChannelHandlerContext c, int id, Http2Headers headers, int pad, boolean end) {
            blocks.add(headers);
          }

          @Override
          public void onHeadersRead(
              ChannelHandlerContext c,
              int id,
              Http2Headers headers,
              int parent,
              short weight,
              boolean exclusive,
              int pad,
              boolean end) {
            blocks.add(headers);
          }
        });
    return blocks;
  }

  static void read(String bytes, Http2FrameAdapter listener) throws Http2Exception {
    ChannelHandlerContext context =
        new EmbeddedChannel(new ChannelInboundHandlerAdapter()).pipeline().firstContext();
    ByteBuf in = Tap.buffer(bytes);
    try (DefaultHttp2FrameReader reader = new DefaultHttp2FrameReader()) {
      reader.readFrame(context, in, listener);
    }
    if (in.isReadable()) {
      throw new IllegalArgumentException("part of a frame is left");
    }
  }

  /** Returns the ack of each PING in the bytes. */
  public static String acks(String bytes) {
    return parse(bytes).stream()
        .filter(frame -> frame.type == Frames.PING && frame.flags == 0)
        .map(ping -> of(Frames.PING, 1, 0, ping.payload))
        .reduce("", String::concat);
  }

  String bytes() {
    return of(type, flags, stream, payload);
  }
}
