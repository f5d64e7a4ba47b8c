package io.drainproxy.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import org.junit.jupiter.api.Test;

/** A queue worker in a pod with no traffic port. */
class WorkerIT {
  private final int port = Ports.free();

  @Test
  void bareItLosesTheMessageInHand() {
    try (Child worker = startWorker()) {
      worker.terminate();
      worker.awaitExit();

      assertThat(new Ledger(worker).unfinished("message")).isEqualTo(1);
    }
  }

  @Test
  void behindTheProxyItStopsFetchingFinishesAndIsSignalledWithoutSettling() {
    Needs.linux();
    try (Sidecar sidecar =
            Sidecar.inFrontOf(port)
                .set("ports", "")
                .set("settle.min", "20s")
                .set("work.notify", ":" + port + "/stop")
                .set("work.checks", "worker=:" + port + "/busy")
                .set("stop.signal", "TERM")
                .start();
        Child worker = startWorker()) {
      assertThat(sidecar.drain()).isEqualTo("drained: clean");

      assertThat(worker.awaitExit()).isEqualTo(143);
      assertThat(new Ledger(worker).unfinished("message")).isZero();
      assertThat(sidecar.report().number("seconds")).isLessThan(20);
    }
  }

  private Child startWorker() {
    String script = Project.resource("frameworks/worker.py");
    return Child.start(Needs.program("python3"), script, port, 4).awaitOutput("message accepted");
  }
}
