package io.drainproxy.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.HttpApp;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wire;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code drain} and {@code status}, finding a real sidecar by its environment as a hook does. */
class CommandsIT {
  @Test
  void drainWaitsForTheRequestThatStatusShows() {
    try (HttpApp app = new HttpApp();
        Sidecar sidecar = Sidecar.inFrontOf(app.port()).set("grace-period", "5m").start();
        Wire client = sidecar.connect().send(Message.get("/held"))) {
      app.awaitRequest("/held");
      try (Child drain = start(sidecar, "drain")) {
        sidecar.awaitPhase("draining");

        assertThat(status(sidecar))
            .contains("draining (started by command", "In flight     request 1", "GET /held");
        assertThat(drain.isAlive()).isTrue();
        app.release();

        assertThat(client.read().status()).isEqualTo(200);
        assertThat(drain.awaitSuccess()).isEqualTo("drained: clean\n");
      }
    }
  }

  private static String status(Sidecar sidecar) {
    try (Child status = start(sidecar, "status")) {
      return status.awaitSuccess();
    }
  }

  private static Child start(Sidecar sidecar, String command) {
    var environment = Map.of("DRAIN_ADMIN_PORT", Integer.toString(sidecar.adminPort()));
    return Child.startWith(environment, Project.LAUNCHER, command);
  }
}
