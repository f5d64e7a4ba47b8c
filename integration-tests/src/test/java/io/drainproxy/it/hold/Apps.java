package io.drainproxy.it.hold;

import io.drainproxy.it.interop.GrpcJava;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.SocketApp;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.util.function.Consumer;

/** One pod's HTTP/1 and gRPC servers for {@link MixedLoad}. They report the id of each call. */
final class Apps implements AutoCloseable {
  final SocketApp http;
  final GrpcJava grpc;

  Apps(int httpPort, int grpcPort, Consumer<String> ran) {
    grpc = new GrpcJava(grpcPort, ran);
    http =
        new SocketApp(
            Wire.LOOPBACK,
            httpPort,
            wire -> {
              while (wire.hasMore()) {
                Message request = wire.read();
                ran.accept(request.body().strip());
                Wait.pause(request.target().equals("/slow") ? 400 : 0);
                wire.send(Message.response(200, request.body()));
              }
            });
  }

  @Override
  public void close() {
    http.close();
    grpc.close();
  }
}
