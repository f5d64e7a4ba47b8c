package io.drainproxy.it.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.interop.GrpcJava;
import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Wire;
import io.grpc.ManagedChannel;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Keep-alive, new-connection, slow, large and gRPC calls, each with an id of its own. */
final class MixedLoad {
  private static final String PADDING = " ".repeat(200_000);

  private MixedLoad() {}

  /** Clients also leave now and then, so that they find their way to a pod that has come back. */
  static void start(Load load, int httpPort, int grpcPort) {
    LongSupplier gap = () -> ThreadLocalRandom.current().nextLong(100);
    Supplier<Wire> http = () -> Wire.to(httpPort);
    load.add(4, gap, () -> renewed(() -> Load.keepAlive(http, "/"), 8))
        .add(2, gap, () -> Load.newConnections(http, "/"))
        .add(2, gap, () -> renewed(() -> Load.keepAlive(http, "/slow"), 2))
        .add(1, () -> 500, () -> id -> Load.newConnections(http, "/").call(id + PADDING))
        .add(2, gap, () -> renewed(() -> grpc(grpcPort), 8));
  }

  private static Load.Client grpc(int port) {
    ManagedChannel channel = GrpcJava.channel(port);
    return new Load.Client() {
      @Override
      public void call(String id) {
        assertThat(GrpcJava.call(channel, id)).isEqualTo(id);
      }

      @Override
      public void close() {
        channel.shutdown();
      }
    };
  }

  private static Load.Client renewed(Supplier<Load.Client> clients, int callsEach) {
    return new Load.Client() {
      private Load.Client current = clients.get();
      private int calls;

      @Override
      public void call(String id) throws Exception {
        if (++calls % callsEach == 0) {
          current.close();
          current = clients.get();
        }
        current.call(id);
      }

      @Override
      public void close() {
        current.close();
      }
    };
  }
}
