package io.drainproxy.benchmarks;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** A namespace made for one run, with a watch on its pods. Closing deletes it. */
final class Namespace implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final String name = "drain-proxy-benchmark-" + UUID.randomUUID();
  private final BlockingQueue<PodEvent> events = new LinkedBlockingQueue<>();
  private final String context;
  private final Process watch;

  Namespace(String context) throws IOException, InterruptedException {
    this.context = context;
    kubectl("create", "namespace", name);
    watch =
        Programs.start(
            command("get", "--raw", "/api/v1/namespaces/" + name + "/pods?watch=1")
                .redirectError(ProcessBuilder.Redirect.INHERIT));
    Thread.startVirtualThread(
        () -> watch.inputReader().lines().map(PodEvent::arrived).forEach(events::add));
  }

  String kubectl(String... words) throws IOException, InterruptedException {
    return Programs.output(command(words));
  }

  /** Returns the events since the last call, up to the first that meets the condition. */
  List<PodEvent> eventsUntil(String what, Predicate<PodEvent> condition)
      throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    List<PodEvent> seen = new ArrayList<>();
    while (seen.isEmpty() || !condition.test(seen.getLast())) {
      PodEvent next = events.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (next == null) {
        throw new VoidRun(
            "the pod is not %s after %d s%s"
                .formatted(
                    what,
                    PATIENCE.toSeconds(),
                    seen.isEmpty() ? "" : "; its status is " + seen.getLast().status()));
      }
      seen.add(next);
    }
    return seen;
  }

  @Override
  public void close() {
    watch.toHandle().destroy(); // Unlike Process.destroy, it leaves the reader its stream.
    Programs.start(command("delete", "namespace", name, "--wait=false")).onExit().join();
  }

  private ProcessBuilder command(String... words) {
    List<String> command =
        new ArrayList<>(List.of("kubectl", "--context=" + context, "--namespace=" + name));
    command.addAll(List.of(words));
    return new ProcessBuilder(command);
  }
}
