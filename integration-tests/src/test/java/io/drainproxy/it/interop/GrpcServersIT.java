package io.drainproxy.it.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What the proxy does with HTTP/2's headers, judged by three implementations of gRPC. */
@Tag("extras")
class GrpcServersIT {
  private static final String UNAVAILABLE = "14 the server is shutting down";

  static Stream<Arguments> servers() {
    return Stream.of(
        argumentSet("grpc-java", (Supplier<Backend>) GrpcJava::backend),
        argumentSet("grpcio", (Supplier<Backend>) Backend::python),
        argumentSet("grpc-js", (Supplier<Backend>) Backend::grpcJs));
  }

  @ParameterizedTest
  @MethodSource("servers")
  void watchesEndWithStatus14AndProbesDoNotProlongSettling(Supplier<Backend> server) {
    String python = Needs.python("grpc");
    String node = Needs.node("@grpc/grpc-js");
    try (Backend app = server.get();
        Sidecar sidecar = Sidecar.inFrontOf(app.port()).withShippedTimes().start();
        Child grpcio =
            Child.start(python, Project.resource("clients/grpc_watch.py"), sidecar.port());
        Child grpcJs =
            Child.start(node, Project.resource("clients/grpc_watch.js"), sidecar.port());
        Load probes = new Load()) {
      CompletableFuture<String> grpcJava = Wait.inBackground(() -> watch(sidecar.port()));
      sidecar.awaitInFlight("http2_stream", 3);
      probes.add(1, () -> 1000, () -> _ -> GrpcHealth.probe(sidecar.port())).awaitMore(2);

      assertThat(sidecar.drain()).isEqualTo("drained: clean");

      probes.close();
      for (String seen :
          List.of(grpcio.awaitSuccess(), grpcJs.awaitSuccess(), Wait.result(grpcJava))) {
        assertThat(seen.lines().distinct()).containsExactly("serving", UNAVAILABLE);
      }
      sidecar.terminate();
      app.close();
      Json report = sidecar.report();
      assertThat(report.map("results")).containsOnly(entry("ended", 3));
      assertThat(report.number("late_requests")).isZero();
      assertThat(probes.succeeded()).isGreaterThan(3);
      DrainTime.assertPrompt("watches", report);
    }
  }

  /** The calls share a connection, so a table that the proxy had disturbed would show. */
  @ParameterizedTest
  @MethodSource("servers")
  void theCallersAddressFollowsAnyThatItClaims(Supplier<Backend> server) {
    try (Backend app = server.get();
        Sidecar sidecar =
            Sidecar.inFrontOf(app.port()).set("client-address", "forwarded-for").start()) {
      ManagedChannel channel = GrpcJava.channel(sidecar.port());
      try {
        for (int call = 0; call < 200; call++) {
          Metadata headers = new Metadata();
          String claimed = "10.0.0." + call % 120;
          headers.put(GrpcJava.FORWARDED_FOR, claimed);
          assertThat(callerSeen(channel, headers)).isEqualTo(claimed + ", 127.0.0.1");
        }
        assertThat(callerSeen(channel, new Metadata())).isEqualTo("127.0.0.1");
      } finally {
        channel.shutdownNow();
      }
    }
  }

  private static String callerSeen(Channel channel, Metadata headers) {
    Channel withHeaders =
        ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
    return ClientCalls.blockingUnaryCall(withHeaders, GrpcJava.CALLER, CallOptions.DEFAULT, "");
  }

  /** Returns what the other watchers print. */
  private static String watch(int port) {
    ManagedChannel channel = GrpcJava.channel(port);
    StringBuilder seen = new StringBuilder();
    try {
      ClientCalls.blockingServerStreamingCall(channel, GrpcHealth.WATCH, CallOptions.DEFAULT, "")
          .forEachRemaining(message -> seen.append(message).append('\n'));
    } catch (StatusRuntimeException e) {
      seen.append(e.getStatus().getCode().value())
          .append(' ')
          .append(e.getStatus().getDescription());
    } finally {
      channel.shutdownNow();
    }
    return seen.toString();
  }
}
