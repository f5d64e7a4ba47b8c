package io.drainproxy.it.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Unchecked;
import io.drainproxy.it.support.Wait;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.stub.ClientCalls;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** gRPC's errors, streams and cancellations, on one long-lived channel. */
class GrpcIT {
  @AutoClose private final GrpcJava app = new GrpcJava(Ports.free(), _ -> {});
  @AutoClose private final Sidecar sidecar = Sidecar.inFrontOf(app.port()).start();

  @AutoClose("shutdownNow")
  private final ManagedChannel channel = GrpcJava.channel(sidecar.port());

  @Test
  void anErrorArrivesAfterItsMessagesOrAlone() {
    for (int messages : List.of(2, 0)) {
      List<String> received = new ArrayList<>();
      Iterator<String> replies =
          ClientCalls.blockingServerStreamingCall(
              channel, GrpcJava.FAIL, CallOptions.DEFAULT, Integer.toString(messages));
      assertThatThrownBy(() -> replies.forEachRemaining(received::add))
          .hasMessage("NOT_FOUND: no more");
      assertThat(received).hasSize(messages);
    }
    sidecar.awaitNothingInFlight();
  }

  @Test
  void largeMessagesFlowBothWaysOnOneCallRightThroughADrain() {
    String large = "0123456789".repeat(100_000);
    var call = ClientCalls.blockingBidiStreamingCall(channel, GrpcJava.CHAT, CallOptions.DEFAULT);
    try (Load load = new Load()) {
      load.add(
              1,
              () -> 20,
              () ->
                  id -> {
                    call.write(id + large);
                    assertThat(call.read().equals(id + large)).isTrue();
                  })
          .awaitMore(3);
      CompletableFuture<Message> hook = sidecar.hook();
      sidecar.awaitPhase("draining");
      load.awaitMore(3);
      load.assertNoneLost();
      assertThat(hook).isNotDone();

      call.halfClose();
      assertThat(Unchecked.<String>get(call::read)).as("an end with status OK").isNull();
      assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
    }
  }

  @Test
  void tenThousandCancelledCallsLeaveTheConnectionUpAndNothingInFlight() throws Exception {
    int batch = 200;
    for (int cancelled = 0; cancelled < 10_000; cancelled += batch) {
      var calls =
          Stream.generate(() -> channel.newCall(GrpcJava.HANG, CallOptions.DEFAULT))
              .limit(batch)
              .map(call -> ClientCalls.futureUnaryCall(call, ""))
              .toList();
      assertThat(app.hanging.tryAcquire(batch, Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS))
          .isTrue();
      calls.forEach(call -> call.cancel(true));
    }

    assertThat(GrpcJava.call(channel, "after")).isEqualTo("after");
    assertThat(app.connections).hasValue(1);
    sidecar.awaitNothingInFlight();
  }
}
