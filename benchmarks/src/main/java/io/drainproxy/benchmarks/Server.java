package io.drainproxy.benchmarks;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** A running program that listens on a loopback port. */
final class Server implements AutoCloseable {
  private final Process process;

  private Server(Process process) {
    this.process = process;
  }

  /** Returns once the program accepts connections on {@code port}. */
  static Server start(ProcessBuilder command, int port, Path folder)
      throws IOException, InterruptedException {
    Path log = folder.resolve("log");
    Server server =
        new Server(Programs.start(command.redirectErrorStream(true).redirectOutput(log.toFile())));
    Instant deadline = Instant.now().plusSeconds(60);
    while (!accepts(port)) {
      if (!server.process.isAlive() || Instant.now().isAfter(deadline)) {
        server.close();
        throw new VoidRun(command.command() + " did not start: " + Files.readString(log).strip());
      }
      Thread.sleep(20);
    }
    return server;
  }

  long cpuNanos() {
    return CpuClock.nanos(process.pid());
  }

  double peakMebibytes() throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
            .filter(candidate -> candidate.startsWith("VmHWM:"))
            .findFirst()
            .orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) / 1024.0;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static boolean accepts(int port) throws IOException {
    try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return true;
    } catch (ConnectException _) {
      return false;
    }
  }
}
