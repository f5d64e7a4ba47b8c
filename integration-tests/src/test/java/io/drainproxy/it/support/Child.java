package io.drainproxy.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A process that a test started. Its output is kept in target/it-logs, under the test's name. */
public final class Child implements AutoCloseable {
  private static final Path LOGS = Project.ROOT.resolve("integration-tests/target/it-logs");

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> killBelow(ProcessHandle.current())));
  }

  private final List<String> command;
  private final Process process;
  private final Path stdout;
  private final Path stderr;

  private Child(Map<String, String> environment, List<String> command) throws Exception {
    this.command = command;
    stdout = Files.createTempFile(Files.createDirectories(LOGS), currentTest() + "-", ".out");
    stderr = Path.of(stdout + ".err");
    ProcessBuilder builder = new ProcessBuilder(command).directory(LOGS.toFile());
    // The JVM announces JAVA_TOOL_OPTIONS on stderr, and clients would obey a proxy setting.
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(?i)DRAIN_.*|KUBERNETES_.*|JAVA_TOOL_OPTIONS|.*_proxy"));
    builder.environment().put("JAVA_HOME", Project.JAVA_HOME.toString());
    builder.environment().putAll(environment);
    process = builder.redirectOutput(stdout.toFile()).redirectError(stderr.toFile()).start();
  }

  /** Starts a command; lists among its words are spread out. */
  public static Child start(Object... command) {
    return startWith(Map.of(), command);
  }

  public static Child startWith(Map<String, String> environment, Object... command) {
    return Unchecked.get(() -> new Child(environment, Project.command(command)));
  }

  /** Runs a command that must succeed, and returns its standard output. */
  public static String run(Object... command) {
    try (Child child = start(command)) {
      return child.awaitSuccess();
    }
  }

  public static boolean succeeds(Object... command) {
    try (Child child = start(command)) {
      return child.awaitExit() == 0;
    }
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public String stdout() {
    return read(stdout);
  }

  public String stderr() {
    return read(stderr);
  }

  public String output() {
    return stdout() + stderr();
  }

  /** Waits for a text on either stream, and fails at once if the process ends without it. */
  public Child awaitOutput(String text) {
    Wait.untilAsserted(
        () -> {
          boolean alive = isAlive();
          if (!alive && !output().contains(text)) {
            throw new IllegalStateException("ended without \"" + text + "\": " + this);
          }
          assertThat(output()).contains(text);
        });
    return this;
  }

  public int awaitExit() {
    return awaitExit(Wait.PATIENCE);
  }

  public int awaitExit(Duration patience) {
    if (!exitsWithin(patience)) {
      throw new AssertionError("still running after " + patience + ": " + this);
    }
    return process.exitValue();
  }

  public boolean exitsWithin(Duration time) {
    return Unchecked.get(() -> process.waitFor(time));
  }

  /** Waits for exit code 0, and returns the standard output. */
  public String awaitSuccess() {
    assertThat(awaitExit()).as("exit code of %s", this).isZero();
    return stdout();
  }

  /** Sends SIGTERM. */
  public void terminate() {
    process.toHandle().destroy();
  }

  /** Sends a signal by name, such as INT or STOP. */
  public void signal(String name) {
    run("sh", "-c", "kill -s " + name + " " + pid());
  }

  public void sendLine(Object line) {
    Unchecked.run(
        () -> {
          process.getOutputStream().write((line + "\n").getBytes(UTF_8));
          process.getOutputStream().flush();
        });
  }

  /** Closes the standard input, which tells the tests' own client programs to finish. */
  public void closeInput() {
    Unchecked.run(() -> process.getOutputStream().close());
  }

  /** Kills the process and all below it. */
  @Override
  public void close() {
    killBelow(process.toHandle());
    process.destroyForcibly();
    awaitExit();
  }

  @Override
  public String toString() {
    return String.join(" ", command) + "\n" + output();
  }

  static String currentTest() {
    return StackWalker.getInstance()
        .walk(frames -> frames.filter(f -> f.getClassName().endsWith("IT")).reduce((_, f) -> f))
        .map(frame -> frame.getClassName().replaceAll(".*\\.", "") + "." + frame.getMethodName())
        .orElse("fixture");
  }

  private static void killBelow(ProcessHandle parent) {
    parent.descendants().toList().forEach(ProcessHandle::destroyForcibly);
  }

  private static String read(Path file) {
    return new String(Unchecked.get(() -> Files.readAllBytes(file)), UTF_8);
  }
}
