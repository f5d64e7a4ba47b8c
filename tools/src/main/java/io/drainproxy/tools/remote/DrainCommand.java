package io.drainproxy.tools.remote;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Starts or joins a drain. As an exec hook, its exit code 1 shows up among the pod's events. */
@Command(
    name = "drain",
    description = "Start a drain in the running sidecar, and wait for it to end.",
    footer =
        "%nExits with 0 after a clean or unverified drain, and 1 if something was lost or it was called off.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
public final class DrainCommand implements Callable<Integer> {
  private static final Set<String> SUCCESSES = Set.of("drained: clean", "drained: unverified");
  private static final Set<String> FAILURES =
      Set.of("drained: lossy", "drained: deadline", "resumed");

  @Spec CommandSpec spec;
  @Mixin AdminPort admin;

  @Override
  public Integer call() {
    AdminClient client = admin.client();
    AdminClient.Answer answer = client.call("POST", "/drain", Duration.ZERO);
    boolean succeeded = SUCCESSES.contains(answer.body());
    if (!succeeded && !FAILURES.contains(answer.body())) {
      throw client.unexpected("/drain", answer);
    }
    spec.commandLine().getOut().println(answer.body());
    return succeeded ? 0 : 1;
  }
}
