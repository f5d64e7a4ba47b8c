package io.drainproxy.it.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** A port that refuses connections does not always mean that the app has gone. */
class ClosedPortsIT {
  @Test
  void aWorkerWhoseCheckNeverAnswersIsWaitedForAndStillSignalled() {
    String name = UUID.randomUUID().toString();
    try (Child worker = Child.start("sh", "-c", "read line", name);
        Sidecar sidecar =
            Sidecar.inFrontOf(Ports.free())
                .withoutSettling()
                .set("ports", "")
                .set("grace-period", 30)
                .set("stop.reserve", 28)
                .set("work.checks", ":" + Ports.free() + "/busy")
                .set("stop.process", name)
                .start()) {
      assertThat(sidecar.drain()).isEqualTo("drained: unverified");
      assertThat(worker.awaitExit()).isEqualTo(143);
    }
  }
}
