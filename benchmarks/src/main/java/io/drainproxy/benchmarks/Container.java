package io.drainproxy.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.jr.ob.JSON;

/** The image in Docker, confined as the examples confine it, on this host's network. */
final class Container implements AutoCloseable {
  private static final double MEBIBYTE = 1 << 20;
  private static final Pattern CLOCKS = Pattern.compile("\\[(\\d+)ms]\\[(\\d+)ms]");

  final int port = Programs.freePort();
  final int adminPort = Programs.freePort();
  final int metricsPort = Programs.freePort();
  private final String id;

  Container(String image, App app, int core, List<String> options)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "docker",
                "create",
                "--network=host",
                "--read-only",
                "--cap-drop=ALL",
                "--memory=256m"));
    Proxy.settings(port, "" + app.port(), adminPort, metricsPort)
        .forEach((name, value) -> command.add("--env=" + name + "=" + value));
    // Makes the JVM's first line tell the time and its own age. This variable is read last.
    command.add("--env=_JAVA_OPTIONS=-Xlog:gc:stdout:timemillis,uptimemillis");
    command.add("--cpuset-cpus=" + core);
    command.addAll(options);
    command.add(image);
    id = Programs.output(command).lines().toList().getLast();
  }

  /** Starts it, and returns the milliseconds from the JVM's start to the first answer of /live. */
  long start() throws IOException, InterruptedException {
    Process starting = Programs.start(new ProcessBuilder("docker", "start", id));
    Instant deadline = Instant.now().plusSeconds(60);
    while (!isLive()) {
      if (Instant.now().isAfter(deadline)) {
        throw new VoidRun("the container did not start: " + Programs.output("docker", "logs", id));
      }
      Thread.sleep(2);
    }
    long live = System.currentTimeMillis();
    starting.waitFor();
    Matcher clocks = CLOCKS.matcher(Programs.output("docker", "logs", id));
    if (!clocks.find()) {
      throw new VoidRun("the JVM did not log its start");
    }
    return live - (Long.parseLong(clocks.group(1)) - Long.parseLong(clocks.group(2)));
  }

  /** What the kubelet reports and evicts by: the cgroup's memory less its inactive file pages. */
  double workingSetMebibytes() throws IOException {
    Map<?, ?> memory = section(stats(), "memory_stats");
    return (number(memory, "usage") - number(section(memory, "stats"), "inactive_file")) / MEBIBYTE;
  }

  /** Also counts the pages of the image's files, which all such containers on a node share. */
  double residentMebibytes() throws IOException, InterruptedException {
    String process =
        Programs.output("docker", "top", id, "-o", "pid,rss").lines().toList().getLast();
    return Long.parseLong(process.replaceAll(".*\\s", "")) / 1024.0;
  }

  long cpuNanos() throws IOException {
    return number(section(section(stats(), "cpu_stats"), "cpu_usage"), "total_usage");
  }

  @Override
  public void close() {
    Programs.start(new ProcessBuilder("docker", "rm", "--force", id)).onExit().join();
  }

  private boolean isLive() {
    try {
      Programs.get(metricsPort, "/live");
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  /** Asks the engine itself, since {@code docker stats} rounds too much. */
  private Map<?, ?> stats() throws IOException {
    Process engine = Programs.start(new ProcessBuilder("docker", "system", "dial-stdio"));
    try (var request = engine.getOutputStream()) {
      request.write(
          ("GET /containers/" + id + "/stats?stream=false&one-shot=true HTTP/1.0\r\n\r\n")
              .getBytes(UTF_8));
      request.flush();
      String response = new String(engine.getInputStream().readAllBytes(), UTF_8);
      return JSON.std.mapFrom(response.substring(response.indexOf("\r\n\r\n")));
    }
  }

  private static Map<?, ?> section(Map<?, ?> stats, String name) {
    return (Map<?, ?>) field(stats, name);
  }

  private static long number(Map<?, ?> stats, String name) {
    return ((Number) field(stats, name)).longValue();
  }

  private static Object field(Map<?, ?> stats, String name) {
    Object value = stats.get(name);
    if (value == null) {
      throw new VoidRun("Docker reports no " + name + " in " + stats);
    }
    return value;
  }
}
