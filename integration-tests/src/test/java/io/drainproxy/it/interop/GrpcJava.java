package io.drainproxy.it.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Unchecked;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.ClientStreamTracer;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCredentials;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServerTransportFilter;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A grpc-java server and client of a service whose messages are plain text. */
public final class GrpcJava implements AutoCloseable {
  private static final String SERVICE = "test.Echo";
  static final Metadata.Key<String> FORWARDED_FOR =
      Metadata.Key.of("x-forwarded-for", Metadata.ASCII_STRING_MARSHALLER);
  static final MethodDescriptor<String, String> CALLER =
      method(SERVICE, "Caller", MethodDescriptor.MethodType.UNARY);
  static final MethodDescriptor<String, String> CALL =
      method(SERVICE, "Call", MethodDescriptor.MethodType.UNARY);
  static final MethodDescriptor<String, String> FAIL =
      method(SERVICE, "Fail", MethodDescriptor.MethodType.SERVER_STREAMING);
  static final MethodDescriptor<String, String> HANG =
      method(SERVICE, "Hang", MethodDescriptor.MethodType.UNARY);
  static final MethodDescriptor<String, String> CHAT =
      method(SERVICE, "Chat", MethodDescriptor.MethodType.BIDI_STREAMING);

  final AtomicInteger connections = new AtomicInteger();
  final Semaphore hanging = new Semaphore(0);
  private final Consumer<String> ran;
  private final Server server;

  /** Starts a server, which reports the id of each call that it runs. */
  public GrpcJava(int port, Consumer<String> ran) {
    this(port, ran, InsecureServerCredentials.create());
  }

  GrpcJava(int port, Consumer<String> ran, ServerCredentials credentials) {
    this.ran = ran;
    ServerServiceDefinition service =
        ServerServiceDefinition.builder(SERVICE)
            .addMethod(CALL, ServerCalls.asyncUnaryCall(this::echo))
            .addMethod(CALLER, GrpcJava::nameCaller)
            .addMethod(FAIL, ServerCalls.asyncServerStreamingCall(GrpcJava::failAfter))
            .addMethod(CHAT, ServerCalls.asyncBidiStreamingCall(replies -> replies))
            .addMethod(HANG, ServerCalls.asyncUnaryCall((_, _) -> hanging.release()))
            .build();
    ServerTransportFilter counter =
        new ServerTransportFilter() {
          @Override
          public Attributes transportReady(Attributes attributes) {
            connections.incrementAndGet();
            return attributes;
          }
        };
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(Wire.LOOPBACK, port), credentials)
            .addService(service)
            .addService(GrpcHealth.service())
            .addTransportFilter(counter)
            .build();
    Unchecked.run(server::start);
  }

  static Backend backend() {
    Queue<String> ran = new ConcurrentLinkedQueue<>();
    GrpcJava app = new GrpcJava(Ports.free(), ran::add);
    return new Backend(app.port(), () -> List.copyOf(ran), app::close);
  }

  static Caller caller(int port) {
    ManagedChannel channel = channel(port);
    Queue<String> succeeded = new ConcurrentLinkedQueue<>();
    Load load = new Load().add(8, () -> 5, () -> id -> succeeded.add(call(channel, id)));
    return new Caller(
        () -> {
          load.assertNoneLost();
          return List.copyOf(succeeded);
        },
        () -> {
          channel.shutdownNow();
          load.close();
        });
  }

  public static ManagedChannel channel(int port) {
    return channel(port, InsecureChannelCredentials.create());
  }

  static ManagedChannel channel(int port, ChannelCredentials credentials) {
    return Grpc.newChannelBuilderForAddress(Wire.LOOPBACK, port, credentials)
        .proxyDetector(_ -> null)
        .disableRetry()
        .build();
  }

  /**
   * Sends a call exactly once. With retries off, grpc-java itself fails a call that it has given to
   * a connection but not yet written when any GOAWAY comes; that one is still to be sent.
   */
  public static String call(ManagedChannel channel, String id) {
    AtomicBoolean written = new AtomicBoolean();
    ClientStreamTracer.Factory tracers =
        new ClientStreamTracer.Factory() {
          @Override
          public ClientStreamTracer newClientStreamTracer(
              ClientStreamTracer.StreamInfo info, Metadata headers) {
            return new ClientStreamTracer() {
              @Override
              public void outboundHeaders() {
                written.set(true);
              }
            };
          }
        };
    CallOptions options =
        CallOptions.DEFAULT.withDeadlineAfter(Wait.PATIENCE).withStreamTracerFactory(tracers);
    try {
      return ClientCalls.blockingUnaryCall(channel, CALL, options, id);
    } catch (StatusRuntimeException e) {
      if (written.get() || !e.getMessage().contains("GOAWAY shut down transport")) {
        throw e;
      }
      System.out.println("grpc-java gave up " + id + " before sending it");
      return call(channel, id);
    }
  }

  public int port() {
    return server.getPort();
  }

  @Override
  public void close() {
    Unchecked.run(server.shutdownNow()::awaitTermination);
  }

  private void echo(String id, StreamObserver<String> reply) {
    ran.accept(id);
    Wait.pause(Backend.CALL_MILLIS);
    answer(reply, id);
  }

  private static ServerCall.Listener<String> nameCaller(
      ServerCall<String, String> call, Metadata headers) {
    String callers = String.join(", ", headers.getAll(FORWARDED_FOR));
    return ServerCalls.<String, String>asyncUnaryCall((_, reply) -> answer(reply, callers))
        .startCall(call, headers);
  }

  static void answer(StreamObserver<String> reply, String message) {
    reply.onNext(message);
    reply.onCompleted();
  }

  private static void failAfter(String messages, StreamObserver<String> reply) {
    IntStream.range(0, Integer.parseInt(messages)).forEach(n -> reply.onNext("message " + n));
    reply.onError(Status.NOT_FOUND.withDescription("no more").asException());
  }

  static MethodDescriptor<String, String> method(
      String service, String name, MethodDescriptor.MethodType type) {
    MethodDescriptor.Marshaller<String> text =
        new MethodDescriptor.Marshaller<>() {
          @Override
          public InputStream stream(String value) {
            return new ByteArrayInputStream(value.getBytes(UTF_8));
          }

          @Override
          public String parse(InputStream stream) {
            return new String(Unchecked.get(stream::readAllBytes), UTF_8);
          }
        };
    return MethodDescriptor.newBuilder(text, text)
        .setType(type)
        .setFullMethodName(service + "/" + name)
        .build();
  }
}
