package io.drainproxy.benchmarks;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import java.util.List;

/** Answers each unary gRPC call on a connection with headers, a message and trailers. */
final class GrpcApp extends Http2FrameAdapter {
  private static final Http2Headers HEADERS =
      new DefaultHttp2Headers()
          .status("200")
          .add("content-type", "application/grpc")
          .add("grpc-encoding", "identity")
          .add("grpc-accept-encoding", "gzip");

  private final List<Call> calls;
  private final Http2ConnectionHandler handler;

  private GrpcApp(List<Call> calls) {
    this.calls = calls;
    handler = new Http2ConnectionHandlerBuilder().server(true).frameListener(this).build();
  }

  static List<ChannelHandler> handlers(Inputs inputs) {
    return List.of(new GrpcApp(inputs.calls()).handler);
  }

  /** An uncompressed message, after its length. No proxy looks inside. */
  static ByteBuf message(ChannelHandlerContext context, int length) {
    return context.alloc().buffer(5 + length).writeByte(0).writeInt(length).writeZero(length);
  }

  /** The handler flushes when it has read all that has arrived. */
  @Override
  public int onDataRead(
      ChannelHandlerContext context, int stream, ByteBuf data, int padding, boolean end) {
    if (end) {
      Http2ConnectionEncoder encoder = handler.encoder();
      ByteBuf answer = message(context, calls.get(stream % calls.size()).answer().length());
      Http2Headers trailers =
          new DefaultHttp2Headers()
              .add("grpc-status", "0")
              .add("server-timing", "app;dur=0." + stream % 997);
      encoder.writeHeaders(context, stream, HEADERS, 0, false, context.newPromise());
      encoder.writeData(context, stream, answer, 0, false, context.newPromise());
      encoder.writeHeaders(context, stream, trailers, 0, true, context.newPromise());
    }
    return data.readableBytes() + padding;
  }
}
