package io.drainproxy.it.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Balancer;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Socket.IO on long polling, while routing lags. A session that outlives the routing to its pod
 * sends its next message to another, which has never heard of it.
 */
@Tag("extras")
class SocketIoIT {
  private static final int SESSIONS = 10;
  private static final int NEVER = 600_000;

  /** Longer than a client waits before it first tries to reconnect. */
  private static final int LAG_MILLIS = 2000;

  private final int oldPort = Ports.free();
  private final int nextPort = Ports.free();
  @AutoClose private Child old;
  @AutoClose private Child next;
  @AutoClose private Sidecar sidecar;
  @AutoClose private Balancer balancer;
  @AutoClose private Child client;

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true"})
  void onlyTheRepliesThatWereOwedAsThePodBeganToStopAreLost(boolean injected, boolean keepAlive) {
    start(injected, keepAlive);
    client.sendLine(NEVER);
    Wait.until("each session is owed a reply", () -> ran(old).size() == SESSIONS);

    if (injected) {
      sidecar.hook();
    } else {
      old.terminate();
    }
    Wait.until("each session has ended", () -> fates("lost").size() == SESSIONS);
    Wait.pause(LAG_MILLIS);
    balancer.moveTo(nextPort);
    client.sendLine(0);

    Wait.until("every message has a fate", () -> fates("ok|lost").size() == 2 * SESSIONS);
    assertThat(fates("lost")).containsExactlyInAnyOrderElementsOf(ran(old));
    assertThat(fates("ok")).containsExactlyInAnyOrderElementsOf(ran(next));
    if (injected) {
      assertThat(sidecar.drain()).isEqualTo("drained: unverified");
    }
  }

  private void start(boolean injected, boolean keepAlive) {
    old = server(oldPort);
    next = server(nextPort);
    if (injected) {
      sidecar = Sidecar.inFrontOf(oldPort).withShippedTimes().start();
    }
    balancer = new Balancer(injected ? sidecar.port() : oldPort);
    String script = Project.resource("clients/socket_io.js");
    client =
        Child.start(Needs.node("socket.io-client"), script, balancer.port(), SESSIONS, keepAlive);
  }

  private static Child server(int port) {
    return Child.start(Needs.node("socket.io"), Project.resource("apps/socket_io.js"), port)
        .awaitOutput("listening");
  }

  private static List<String> ran(Child server) {
    return Backend.matches("ran (\\d+)\n", server);
  }

  private List<String> fates(String which) {
    return Backend.matches("(?:" + which + ") (\\d+)\n", client);
  }
}
