package io.drainproxy.benchmarks;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import java.util.List;

/** Reads a whole upload, answers in chunks, and echoes WebSockets. */
final class StreamingApp extends SimpleChannelInboundHandler<Object> {
  private static final int CHUNKS = 8;

  private final byte[] chunk;

  private StreamingApp(int chunkBytes) {
    chunk = new byte[chunkBytes];
  }

  static List<ChannelHandler> handlers(Inputs inputs) {
    return List.of(
        new HttpServerCodec(4096, 16384, App.LARGE_BODY),
        new WebSocketServerProtocolHandler("/echo"),
        new StreamingApp(inputs.chunkBytes()));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, Object message) {
    if (message instanceof WebSocketFrame frame) {
      context.writeAndFlush(frame.retain());
    } else if (message instanceof LastHttpContent) {
      HttpResponse head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
      head.headers().set("Content-Type", "application/octet-stream");
      HttpUtil.setTransferEncodingChunked(head, true);
      context.write(head);
      for (int i = 0; i < CHUNKS; i++) {
        context.write(new DefaultHttpContent(Unpooled.wrappedBuffer(chunk)));
      }
      context.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT);
    }
  }
}
