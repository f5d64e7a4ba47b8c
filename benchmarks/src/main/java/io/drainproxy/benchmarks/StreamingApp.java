package io.drainproxy.benchmarks;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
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
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Does what nginx as an app cannot: reads a whole upload, answers in chunks, echoes WebSockets. */
final class StreamingApp extends SimpleChannelInboundHandler<Object> {
  private static final int CHUNKS = 8;
  private static final byte[] CHUNK = new byte[64];

  static App start(Path folder) throws IOException, InterruptedException {
    EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    ServerBootstrap bootstrap =
        new ServerBootstrap()
            .group(loop)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(
                            new HttpServerCodec(4096, 16384, App.LARGE_BODY),
                            new WebSocketServerProtocolHandler("/echo"),
                            new StreamingApp());
                  }
                });
    int port = Programs.freePort();
    Path socket = folder.resolve("app.sock");
    bootstrap
        .clone()
        .channel(NioServerSocketChannel.class)
        .bind(InetAddress.getLoopbackAddress(), port)
        .sync();
    bootstrap
        .clone()
        .channel(NioServerDomainSocketChannel.class)
        .bind(UnixDomainSocketAddress.of(socket))
        .sync();
    return new App(
        port,
        socket,
        port,
        () -> loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly());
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
        context.write(new DefaultHttpContent(Unpooled.wrappedBuffer(CHUNK)));
      }
      context.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT);
    }
  }

  /** Load generators hang up in mid-request when their time is over. */
  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    context.close();
  }
}
