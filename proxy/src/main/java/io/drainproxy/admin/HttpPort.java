package io.drainproxy.admin;

import io.drainproxy.config.UserError;
import io.drainproxy.log.Faults;
import io.drainproxy.transport.Transport;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.ServerChannel;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.LastHttpContent;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A small HTTP server: one request on each connection, and a bound on all that a caller can hold.
 */
final class HttpPort extends ChannelInitializer<Channel> {
  private static final long REQUEST_SECONDS = 10;

  private final TrustedCallers trust;
  private final Map<String, Consumer<Call>> routes;

  /** Apart, so that strangers can never take the place of the kubelet. */
  private final CallerLimit trusted = new CallerLimit();

  private final CallerLimit strangers = new CallerLimit();

  HttpPort(TrustedCallers trust, Map<String, Consumer<Call>> routes) {
    this.trust = trust;
    this.routes = routes;
  }

  /** Listens on the port that the setting {@code key} names. */
  void bind(Transport transport, EventLoop loop, String key, int port) {
    ChannelFactory<ServerChannel> channels = transport::newServerChannel;
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channelFactory(channels)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childOption(ChannelOption.ALLOCATOR, UnpooledByteBufAllocator.DEFAULT)
            .childHandler(this)
            .bind(Transport.listeningAddress(port))
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw UserError.cannotListen(key, port, bound.cause());
    }
  }

  @Override
  protected void initChannel(Channel channel) {
    InetAddress caller = ((InetSocketAddress) channel.remoteAddress()).getAddress();
    boolean isTrusted = trust.includes(caller);
    Future<?> timeout =
        channel
            .eventLoop()
            .schedule(Faults.guard(channel::close), REQUEST_SECONDS, TimeUnit.SECONDS);
    channel.closeFuture().addListener(_ -> timeout.cancel(false));
    CallerLimit.Caller admitted = (isTrusted ? trusted : strangers).admit(channel, caller);
    channel
        .pipeline()
        .addLast(
            new HttpRequestDecoder(new HttpDecoderConfig().setStrictLineParsing(false)),
            new HttpResponseEncoder(),
            new RequestReader(caller, isTrusted, admitted, timeout));
  }

  private void route(Call call) {
    Consumer<Call> route = routes.get(call.path());
    if (route == null) {
      String known = String.join(", ", new TreeSet<>(routes.keySet()));
      call.answer(HttpResponseStatus.NOT_FOUND, "this port serves " + known);
    } else {
      route.accept(call);
    }
  }

  /** Reads the first request, ignoring its body and whatever follows it. */
  private final class RequestReader extends SimpleChannelInboundHandler<HttpObject> {
    private final InetAddress caller;
    private final boolean isTrusted;
    private final CallerLimit.Caller admitted;
    private final Future<?> timeout;
    private @Nullable Call call;

    RequestReader(
        InetAddress caller, boolean isTrusted, CallerLimit.Caller admitted, Future<?> timeout) {
      this.caller = caller;
      this.isTrusted = isTrusted;
      this.admitted = admitted;
      this.timeout = timeout;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
      if (admitted.waiting) {
        return;
      }
      if (message instanceof HttpRequest request) {
        String[] target = request.uri().split("\\?", 2);
        String path = target[0].replaceFirst("(?<=.)/$", "");
        String query = target.length > 1 ? target[1] : "";
        String agent = request.headers().get(HttpHeaderNames.USER_AGENT, "");
        call = new Call(context.channel(), caller, isTrusted, request.method(), path, query, agent);
      }
      boolean malformed = message.decoderResult().isFailure();
      if (call == null || !(malformed || message instanceof LastHttpContent)) {
        return;
      }
      admitted.waiting = true;
      timeout.cancel(false);
      // A hook made with netcat closes its sending side, and still waits.
      context.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
      if (malformed) {
        call.answer(HttpResponseStatus.BAD_REQUEST, "the request is malformed or too large");
      } else {
        route(call);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      Faults.exitIfError(cause);
      context.close();
    }
  }
}
