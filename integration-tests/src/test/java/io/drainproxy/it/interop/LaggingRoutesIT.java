package io.drainproxy.it.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Balancer;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * grpc-js with its retries off, while routing lags by 3 s. It fails the calls that it has not yet
 * sent whenever a GOAWAY comes, so it must get no more of those than from the app's own shutdown.
 */
@Tag("extras")
class LaggingRoutesIT {
  private static final int CALLERS = 8;
  private static final int LAG_MILLIS = 3000;

  private final int port = Ports.free();
  @AutoClose private Child old;
  @AutoClose private Backend next;
  @AutoClose private Balancer balancer;
  @AutoClose private Child client;

  /** Whether a GOAWAY finds a call unsent is chance, so a measurement takes several. */
  static IntStream rounds() {
    return IntStream.rangeClosed(1, Boolean.getBoolean("it.full") ? 10 : 1);
  }

  @BeforeEach
  void startApps() {
    old = Backend.startGrpcJs(port);
    next = Backend.grpcJs();
    Ports.awaitListening(port);
  }

  @ParameterizedTest
  @MethodSource("rounds")
  void throughTheProxyAClientIsToldOnce(int round) {
    try (Sidecar sidecar = Sidecar.inFrontOf(port).withShippedTimes().start()) {
      startCalling(sidecar.port());

      CompletableFuture<Message> hook = sidecar.hook();
      moveRoutesLate();
      assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
      old.close();

      assertToldOnce("through the proxy, round " + round);
      DrainTime.assertPrompt("grpc-js", sidecar.report());
    }
  }

  @ParameterizedTest
  @MethodSource("rounds")
  void asItIsByASleepAndTheAppsOwnShutdown(int round) {
    startCalling(port);

    moveRoutesLate();
    Wait.pause(5000 - LAG_MILLIS);
    old.terminate();
    old.awaitSuccess();

    assertToldOnce("by the app's own shutdown, round " + round);
  }

  private void startCalling(int firstBackend) {
    balancer = new Balancer(firstBackend);
    String script = Project.resource("clients/grpc_client.js");
    client = Child.start(Needs.node("@grpc/grpc-js"), script, balancer.port(), 0);
    client.awaitOutput("ok 100\n");
  }

  private void moveRoutesLate() {
    Wait.pause(LAG_MILLIS);
    balancer.moveTo(next.port());
  }

  private void assertToldOnce(String how) {
    next.awaitCalls(100);
    client.closeInput();
    client.awaitSuccess();
    List<String> succeeded = Backend.matches("ok (\\d+)\n", client);
    List<String> failed = Backend.matches("failed (.*)\n", client);
    System.out.printf(
        "grpc-js, %s: %d of %d calls failed%n",
        how, failed.size(), failed.size() + succeeded.size());

    assertThat(Backend.matches("peer (.*)\n", old)).as("connections to the old app").hasSize(1);
    assertThat(failed).hasSizeLessThanOrEqualTo(CALLERS);
    List<String> ran = new ArrayList<>(Backend.matches("ran (\\d+)\n", old));
    ran.addAll(next.ran().get());
    assertThat(ran).hasSameSizeAs(succeeded);
    assertThat(Set.copyOf(ran)).isEqualTo(Set.copyOf(succeeded));
  }
}
