package io.drainproxy.benchmarks;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Unary gRPC calls, as fast as they are answered. Each must end with the status OK. */
record GrpcLoad(int connections, int callsInFlight, Inputs inputs) implements Load {
  @Override
  public Sample run(Target target, int seconds) throws IOException, InterruptedException {
    GrpcMetadata metadata = new GrpcMetadata(inputs.seed());
    return NettyClients.measure(
        target,
        seconds,
        connections,
        (bootstrap, client) -> {
          ChannelFuture connected =
              bootstrap.handler(new Caller(this, metadata, client).handler).connect();
          Channel channel = connected.channel();
          connected.addListener(_ -> channel.eventLoop().execute(channel::flush));
          channel.closeFuture().addListener(_ -> client.fail("a connection closed"));
        });
  }

  /** One connection. Its handler flushes when it has read all that has arrived. */
  private static final class Caller extends Http2FrameAdapter {
    private final GrpcLoad load;
    private final GrpcMetadata metadata;
    private final NettyClients.Client client;
    private final Http2ConnectionHandler handler;
    private final Map<Integer, Long> started = new HashMap<>();

    Caller(GrpcLoad load, GrpcMetadata metadata, NettyClients.Client client) {
      this.load = load;
      this.metadata = metadata;
      this.client = client;
      handler = new Http2ConnectionHandlerBuilder().server(false).frameListener(this).build();
    }

    @Override
    public void onSettingsRead(ChannelHandlerContext context, Http2Settings settings) {
      fill(context);
    }

    @Override
    public int onDataRead(
        ChannelHandlerContext context, int stream, ByteBuf data, int padding, boolean last) {
      return data.readableBytes() + padding;
    }

    @Override
    public void onHeadersRead(
        ChannelHandlerContext context,
        int stream,
        Http2Headers headers,
        int dependency,
        short weight,
        boolean exclusive,
        int padding,
        boolean last) {
      if (!last) {
        return;
      }
      Long start = started.remove(stream);
      if (start == null || !headers.contains("grpc-status", "0")) {
        client.fail("a call ended with " + headers);
        return;
      }
      client.answered(start);
      fill(context);
    }

    @Override
    public void onRstStreamRead(ChannelHandlerContext context, int stream, long code) {
      if (started.containsKey(stream)) {
        client.fail("a call was reset with code " + code);
      }
    }

    private void fill(ChannelHandlerContext context) {
      while (started.size() < load.callsInFlight && !client.isOverdue()) {
        int stream = handler.connection().local().incrementAndGetNextStreamId();
        ByteBuf request = GrpcApp.message(context, load.inputs.messageBytes());
        started.put(stream, System.nanoTime());
        handler
            .encoder()
            .writeHeaders(context, stream, metadata.next(), 0, false, context.newPromise());
        handler.encoder().writeData(context, stream, request, 0, true, context.newPromise());
      }
      if (started.isEmpty()) {
        client.finish();
      }
    }
  }
}
