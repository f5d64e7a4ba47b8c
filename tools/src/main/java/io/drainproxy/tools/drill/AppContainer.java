package io.drainproxy.tools.drill;

import io.drainproxy.config.Durations;
import io.drainproxy.config.UserError;
import io.drainproxy.tools.drill.traffic.ClientKind;
import io.drainproxy.tools.drill.traffic.Connection;
import io.drainproxy.tools.drill.traffic.Stopwatch;
import io.drainproxy.tools.drill.traffic.Tally;
import io.drainproxy.tools.drill.view.Progress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The app, treated as a container is: only its first process gets the stop signal, and when that
 * process ends, the rest are killed.
 */
final class AppContainer {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PORT_RELEASE = Duration.ofSeconds(10);

  private final DrillSetup plan;
  private final Child child;

  /** How the app came to its end. */
  enum Ending {
    /** It exited within the grace period. */
    EXITED,
    /** It was still running when the grace period ran out. */
    KILLED,
    /** The first process exited, and left the one that listens to be killed unwarned. */
    ORPHANED
  }

  AppContainer(DrillSetup plan, Tally tally, Progress progress) {
    this.plan = plan;
    if (Ports.listener(plan.port()).isPresent()) {
      throw new UserError(
          "port %d is already in use; the drill starts the app itself, so stop what listens there"
              .formatted(plan.port()));
    }
    child =
        new Child(
            "app",
            plan.command(),
            System.getenv(),
            progress,
            line -> {
              if (plan.jobDone().filter(done -> done.matcher(line).find()).isPresent()) {
                tally.countFinishedJob();
              }
            });
  }

  /** Plays the readiness probe, and returns the address at which the app answered. */
  InetSocketAddress awaitReady() throws InterruptedException {
    Stopwatch patience = Stopwatch.zeroIn(plan.startTimeout());
    String problem = "did not listen on port %d (--port)".formatted(plan.port());
    do {
      Optional<InetSocketAddress> address = Ports.listener(plan.port());
      if (address.isPresent()) {
        Optional<String> fault = probe(address.get(), patience.until(POLL).plus(POLL));
        if (fault.isEmpty()) {
          requireAlive();
          return address.get();
        }
        problem =
            "gave no good answer to %s: %s"
                .formatted(plan.clients().describe(ClientKind.SHORT), fault.get());
      }
      requireAlive();
      Thread.sleep(POLL);
    } while (patience.now() < 0);
    throw failure(
        "in %s (--start-timeout) the app %s"
            .formatted(Durations.format(plan.startTimeout()), problem));
  }

  void requireAlive() throws InterruptedException {
    if (!isAlive()) {
      int code = child.process().exitValue();
      throw failure(
          "the app exited with code %d before it was told to stop%s"
              .formatted(code, code == 0 ? "; it must stay in the foreground" : ""));
    }
  }

  boolean isAlive() {
    return child.process().isAlive();
  }

  /**
   * Sends the stop signal, and returns once nothing of the app is left.
   *
   * @param spared the sidecar's process id, as it is no part of this container
   */
  Ending stop(Duration patience, long spared) throws InterruptedException {
    // Where orphans do not stay our descendants, this is the last chance to learn of them.
    List<ProcessHandle> below = child.process().descendants().toList();
    Processes.signal(child.process(), plan.stopSignal());
    Ending ending = Ending.KILLED;
    if (child.process().waitFor(patience)) {
      ending = Ports.listener(plan.port()).isPresent() ? Ending.ORPHANED : Ending.EXITED;
    }
    below.forEach(ProcessHandle::destroyForcibly);
    Processes.killAllBut(spared);
    awaitPortClosed();
    child.awaitOutput();
    return ending;
  }

  UserError failure(String problem) throws InterruptedException {
    return child.failure(problem);
  }

  private Optional<String> probe(InetSocketAddress address, Duration timeout) {
    try (Connection connection = plan.clients().connect(address)) {
      int status = plan.clients().ask(connection, ClientKind.SHORT, timeout).status();
      return ClientKind.SHORT.accepts(status) ? Optional.empty() : Optional.of("status " + status);
    } catch (IOException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private void awaitPortClosed() throws InterruptedException {
    Stopwatch patience = Stopwatch.zeroIn(PORT_RELEASE);
    while (Ports.listener(plan.port()).isPresent()) {
      if (patience.now() > 0) {
        throw failure(
            "port %d is still open after the app was killed: the server is not a process that the command started"
                .formatted(plan.port()));
      }
      Thread.sleep(POLL);
    }
  }
}
