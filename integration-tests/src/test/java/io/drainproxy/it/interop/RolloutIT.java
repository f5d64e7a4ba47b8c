package io.drainproxy.it.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.drainproxy.it.support.Balancer;
import io.drainproxy.it.support.Certificate;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.Wait;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Real clients and servers, with retries off, across a rollout: routing moves half a second after
 * the hook, and the old server is killed the moment that the hook is answered.
 */
@Tag("extras")
class RolloutIT {
  private static final int CALLS = 60;

  /** So that calls are open when the client answers the GOAWAY, on which some servers drop them. */
  private static final int LONG_CALL_MILLIS = 200;

  @AutoClose private Backend old;
  @AutoClose private Backend next;
  @AutoClose private Sidecar sidecar;
  @AutoClose private Balancer balancer;

  static Stream<Arguments> pairs() {
    return Stream.of(
        pair("grpc-java to grpc-java", GrpcJava::caller, GrpcJava::backend, 0),
        pair("grpc-java to grpc-java over a slow link", GrpcJava::caller, GrpcJava::backend, 100),
        pair("grpc-java to grpcio", GrpcJava::caller, Backend::python, 0),
        pair("grpc-java to grpc-js", GrpcJava::caller, Backend::grpcJs, 0),
        pair("grpcio to grpc-java", Caller::python, GrpcJava::backend, 0),
        pair("grpcio to grpcio", Caller::python, Backend::python, 0),
        pair("grpc-js to grpclib", Caller::grpcJs, () -> Backend.grpclib(LONG_CALL_MILLIS), 0),
        pair("Node to Hypercorn", Caller::node, () -> Backend.hypercorn(LONG_CALL_MILLIS), 0),
        pair("Node to Node", Caller::node, Backend::node, 0),
        pair("Node to nghttpd", Caller::node, Backend::nghttpd, 10),
        pair("JDK to Netty, h2c accepted", Caller::jdk, NettyH2c::backend, 0),
        pair("JDK to HTTP/1.1, h2c declined", Caller::jdk, Backend::http1, 0),
        pair("curl to Netty, h2c accepted", Caller::curl, NettyH2c::backend, 0),
        pair("curl to HTTP/1.1, h2c declined", Caller::curl, Backend::http1, 0));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void noCallFailsAndNoneRunsTwice(
      IntFunction<Caller> client, Supplier<Backend> server, int delay) {
    start(server, Sidecar::inFrontOf, delay);
    rollLosingNothing(client);
  }

  @ParameterizedTest
  @CsvSource({"curl, false", "curl, true", "Node, false", "JDK, false", "JDK, true"})
  void norInsideTls(String client, boolean http1) {
    Certificate key = Certificate.forName("localhost");
    start(() -> Backend.https(key, "http1=" + http1), key::sidecar, 0);
    rollLosingNothing(
        port ->
            switch (client) {
              case "curl" -> Caller.curl(port, key);
              case "Node" -> Caller.node(port, key);
              default -> Caller.jdk(port, key);
            });
  }

  private void rollLosingNothing(IntFunction<Caller> client) {
    try (Caller caller = client.apply(balancer.port())) {
      roll();
      next.awaitCalls(CALLS);

      List<String> succeeded = caller.finish().get();
      assertThat(ran()).doesNotHaveDuplicates().hasSameSizeAs(succeeded);
      assertThat(Set.copyOf(ran())).isEqualTo(Set.copyOf(succeeded));
      assertThat(sidecar.metric("drain_requests_total")).isEqualTo(old.ran().get().size());
    }
  }

  /** h2load does not reconnect after a GOAWAY, and counts calls that it never sent as failed. */
  @Test
  void h2loadGetsAnAnswerToEveryCallThatReachedNghttpd() {
    String h2load = Needs.program("h2load");
    start(Backend::nghttpd, Sidecar::inFrontOf, 10);
    String url = "http://127.0.0.1:" + balancer.port() + "/call?h2load";
    try (Child client = Child.start(h2load, "-n", 100_000, "-c", 4, "-m", 8, url)) {
      roll();

      assertThat(client.awaitSuccess())
          .contains(" " + ran().size() + " succeeded", ran().size() + " 2xx, 0 3xx, 0 4xx, 0 5xx");
    }
  }

  private void start(Supplier<Backend> server, IntFunction<SidecarSetup> setup, int delayMillis) {
    old = server.get();
    next = server.get();
    sidecar = setup.apply(old.port()).set("settle.min", "4s").start().awaitReady();
    balancer = new Balancer(sidecar.port(), delayMillis);
  }

  private void roll() {
    old.awaitCalls(CALLS);
    CompletableFuture<Message> hook = sidecar.hook();
    Wait.pause(500);
    balancer.moveTo(next.port());
    assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
    old.close();
  }

  private List<String> ran() {
    return Stream.of(old, next).flatMap(backend -> backend.ran().get().stream()).toList();
  }

  private static Arguments pair(
      String name, IntFunction<Caller> client, Supplier<Backend> server, int delayMillis) {
    return argumentSet(name, client, server, delayMillis);
  }
}
