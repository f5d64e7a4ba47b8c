package io.drainproxy.it.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Wire;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerUpgradeHandler;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2ServerUpgradeCodec;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** A Netty server that speaks HTTP/2 only after {@code Upgrade: h2c}. */
final class NettyH2c extends SimpleChannelInboundHandler<Object> {
  private final Queue<String> ran;

  private NettyH2c(Queue<String> ran) {
    this.ran = ran;
  }

  static Backend backend() {
    Queue<String> ran = new ConcurrentLinkedQueue<>();
    EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    int port = Ports.free();
    Channel listener =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    HttpServerCodec http1 = new HttpServerCodec();
                    HttpServerUpgradeHandler.UpgradeCodecFactory http2 =
                        _ ->
                            new Http2ServerUpgradeCodec(
                                Http2FrameCodecBuilder.forServer().build(), new NettyH2c(ran));
                    channel.pipeline().addLast(http1, new HttpServerUpgradeHandler(http1, http2));
                  }
                })
            .bind(Wire.LOOPBACK, port)
            .syncUninterruptibly()
            .channel();
    return new Backend(
        port,
        () -> List.copyOf(ran),
        () -> {
          listener.close().awaitUninterruptibly();
          loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
        });
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, Object frame) {
    if (frame instanceof Http2HeadersFrame request) {
      ran.add(Backend.idOf(request.headers().path()));
      Runnable answer =
          () -> {
            var head = new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().status("200"));
            var body = new DefaultHttp2DataFrame(Unpooled.copiedBuffer("ok", UTF_8), true);
            context.write(head.stream(request.stream()));
            context.writeAndFlush(body.stream(request.stream()));
          };
      context.executor().schedule(answer, Backend.CALL_MILLIS, TimeUnit.MILLISECONDS);
    }
  }
}
