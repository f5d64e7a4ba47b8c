package io.drainproxy.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.OpenSslContextOption;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.util.List;

/**
 * A full TLS handshake for each request, as fast as it is answered. wrk and h2load would resume
 * some sessions and not others, and leave the handshake out of the latency.
 */
record HandshakeLoad(int connections, List<Call> calls) implements Load {
  @Override
  public Sample run(Target target, int seconds) throws IOException, InterruptedException {
    SslContext tls =
        SslContextBuilder.forClient()
            .sslProvider(SslProvider.OPENSSL)
            .protocols("TLSv1.3")
            .option(OpenSslContextOption.GROUPS, new String[] {Tls.GROUP})
            .trustManager(InsecureTrustManagerFactory.INSTANCE)
            .endpointIdentificationAlgorithm(null)
            .build();
    return NettyClients.measure(
        target, seconds, connections, (bootstrap, client) -> connect(bootstrap, tls, client));
  }

  private void connect(Bootstrap bootstrap, SslContext tls, NettyClients.Client client) {
    if (client.isOverdue()) {
      client.finish();
      return;
    }
    Call call = calls.get(client.answers() % calls.size());
    long start = System.nanoTime();
    bootstrap
        .handler(
            new ChannelInitializer<Channel>() {
              @Override
              protected void initChannel(Channel channel) {
                // Without the server's name and port, the engine has no session to offer.
                SslHandler session = tls.newHandler(channel.alloc());
                Runnable next = () -> connect(bootstrap, tls, client);
                channel
                    .pipeline()
                    .addLast(session, new Exchange(call, session, client, start, next));
              }
            })
        .connect()
        .addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
  }

  private static final class Exchange extends SimpleChannelInboundHandler<ByteBuf> {
    private final Call call;
    private final SslHandler session;
    private final NettyClients.Client client;
    private final long start;
    private final Runnable next;
    private String response = "";

    Exchange(Call call, SslHandler session, NettyClients.Client client, long start, Runnable next) {
      this.call = call;
      this.session = session;
      this.client = client;
      this.start = start;
      this.next = next;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      context.writeAndFlush(Unpooled.wrappedBuffer(call.request()));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
      response += bytes.toString(ISO_8859_1);
      if (isAnswered()) {
        String cipher = session.engine().getSession().getCipherSuite();
        if (!cipher.equals(Tls.CIPHER)) {
          client.fail("the client's leg used " + cipher);
        }
        client.answered(start);
        context.close();
        next.run();
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      failUnlessAnswered("unexpected answer: " + response.lines().findFirst().orElse("none"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      failUnlessAnswered(cause.toString());
    }

    private void failUnlessAnswered(String reason) {
      if (!isAnswered()) {
        client.fail(reason);
      }
    }

    private boolean isAnswered() {
      return response.startsWith("HTTP/1.1 200") && response.endsWith(call.answer());
    }
  }
}
