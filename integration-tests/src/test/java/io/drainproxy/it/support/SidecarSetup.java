package io.drainproxy.it.support;

import io.drainproxy.config.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How a sidecar is to be started: through the launcher, on free ports, with Netty's strictest leak
 * detection. {@code settle.min} and {@code settle.quiet} are 1s; all else is as shipped.
 */
public final class SidecarSetup {
  public static final List<String> TEST_OPTIONS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-Dio.netty.leakDetection.level=paranoid",
          // Otherwise each byte that a scanner reads costs a stack trace.
          "-Dio.netty.leakDetection.acquireAndReleaseOnly=true");

  final int port = Ports.free();
  final int adminPort = Ports.free();
  final int metricsPort = Ports.free();
  private final Map<String, String> environment = new HashMap<>();
  private final List<String> javaOptions = new ArrayList<>(TEST_OPTIONS);
  private List<String> command = Project.command(Project.LAUNCHER);

  SidecarSetup(Object app) {
    set("ports", port + ":" + app);
    set("admin.port", adminPort);
    set("metrics.port", metricsPort);
    set("settle.min", "1s");
    set("settle.quiet", "1s");
    set("termination-log", "");
  }

  /** Sets a key of reference.conf, such as {@code settle.min}, through the environment. */
  public SidecarSetup set(String key, Object value) {
    return env(Settings.variableOf(key), value);
  }

  /** Settles for as long as a sidecar with no settings does. */
  public SidecarSetup withShippedTimes() {
    environment.remove(Settings.variableOf("settle.min"));
    environment.remove(Settings.variableOf("settle.quiet"));
    return this;
  }

  /** Makes a drain close the listener at once. */
  public SidecarSetup withoutSettling() {
    return set("settle.min", 0).set("settle.max", 0);
  }

  /** Adds a pair to {@code ports}. */
  public SidecarSetup alsoForward(int listen, Object app) {
    return set("ports", environment.get(Settings.variableOf("ports")) + "," + listen + ":" + app);
  }

  public SidecarSetup env(String name, Object value) {
    environment.put(name, value.toString());
    return this;
  }

  public SidecarSetup javaOption(String option) {
    javaOptions.add(option);
    return this;
  }

  /** Leaves out the leak detector and the cheap compiler, for tests that measure. */
  public SidecarSetup withShippedFlags() {
    javaOptions.clear();
    return this;
  }

  /** Replaces the command line: another launcher, arguments, or a wrapper that execs. */
  public SidecarSetup command(Object... words) {
    command = Project.command(words);
    return this;
  }

  /** Starts the sidecar, and waits until it listens. */
  public Sidecar start() {
    return new Sidecar(this, Starting.inTurn(() -> launch().awaitOutput("listening")));
  }

  /** Starts the process and waits for nothing, for a start that is meant to fail. */
  public Child launch() {
    env("JAVA_OPTS", String.join(" ", javaOptions));
    return Child.startWith(environment, command);
  }
}
