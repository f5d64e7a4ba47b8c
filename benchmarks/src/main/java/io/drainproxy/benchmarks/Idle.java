package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.DoubleStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/** What the redirect costs a pod that has no traffic. {@link Footprint} installs no rules. */
@Command(
    name = "idle",
    description =
        "Measures the init container's time, and the start, CPU and memory of an idle sidecar that holds a lease. Needs root.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class Idle implements Callable<Integer> {
  private static final int STARTS = 7;
  private static final int SETTLE_SECONDS = 10;

  /** The JVM gives memory back every 30 s, so this has its fair share of that work. */
  private static final int IDLE_SECONDS = 60;

  @ParentCommand Benchmark benchmark;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Sidecar.program(Proxy.DRAIN_PROXY);
    benchmark.pinLoad();
    Table table = new Table(List.of("With the redirect", "Measured"));
    DoubleStream.Builder installs = DoubleStream.builder();
    DoubleStream.Builder starts = DoubleStream.builder();
    for (int run = 1; run <= STARTS; run++) {
      try (Scratch scratch = Scratch.create();
          Network network = Network.veth()) {
        int port = Programs.freePort();
        Sidecar sidecar = new Sidecar(port, network);
        long begun = System.nanoTime();
        sidecar.installRedirect();
        installs.add((System.nanoTime() - begun) / 1e6);
        Path folder = Files.createTempDirectory(scratch.path(), "proxy");
        try (App _ =
                App.nginx(scratch.path(), Workload.KEEP_ALIVE, Inputs.STANDARD, network, port);
            Server server = sidecar.start(benchmark.proxyCore, folder)) {
          sidecar.awaitLease();
          starts.add(server.cpuNanos() / 1e6);
          if (run == STARTS) {
            table.row(List.of("`redirect`, start to exit", Spread.of(installs.build()) + " ms"));
            table.row(List.of("CPU to the first lease", Spread.of(starts.build()) + " ms"));
            idle(server, table);
          }
        }
      }
    }
    benchmark.publish(
        "idle.md", "Times: median (least-greatest) of " + STARTS + " pods.\n\n" + table);
    return 0;
  }

  private static void idle(Server server, Table table) throws IOException, InterruptedException {
    Thread.sleep(SETTLE_SECONDS * 1000L);
    long cpu = server.cpuNanos();
    long begun = System.nanoTime();
    Thread.sleep(IDLE_SECONDS * 1000L);
    double millicores = 1000.0 * (server.cpuNanos() - cpu) / (System.nanoTime() - begun);
    table.row(List.of("Idle CPU, no calls at all", Spread.format(millicores) + " millicores"));
    table.row(
        List.of("Resident without files, idle", Spread.format(server.ownMebibytes()) + " MiB"));
  }
}
