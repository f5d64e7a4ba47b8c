package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/**
 * What each routing costs. The kernel bills its translating to whichever process sends, so the
 * whole machine's CPU time is counted, and a pod with no proxy is the baseline.
 */
@Command(
    name = "redirect",
    description =
        "Measures redirect against port routing across a veth pair, in network namespaces of its own. Needs root, and an otherwise idle machine.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class Redirect implements Callable<Integer> {
  private static final List<Workload> WORKLOADS =
      List.of(Workload.KEEP_ALIVE, Workload.NEW_CONNECTION, Workload.DOWNLOAD);

  private enum Routing {
    NONE,
    PORT,
    REDIRECT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @ParentCommand Benchmark benchmark;

  /** How to undo what the current workload has started, latest first. */
  private final Deque<Runnable> started = new ArrayDeque<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Rounds plan = benchmark.plan();
    Sidecar.program(Proxy.DRAIN_PROXY);
    benchmark.pinLoad();
    Table cpu =
        new Table(
            List.of("Workload", "No proxy", "`port`", "`redirect`", "`redirect` less `port`"));
    Table rate = new Table(List.of("Workload", "No proxy", "`port`", "`redirect`"));
    String markdown = "";
    for (Workload workload : WORKLOADS) {
      Map<Routing, List<Sample>> rounds = measure(plan, workload);
      List<Spread> micros = spreads(rounds, Sample::cpuMicros);
      List<String> cells = Table.cells(workload.title, micros, Spread::toString);
      cells.add(Spread.format(micros.getLast().median() - micros.get(1).median()));
      cpu.row(cells);
      rate.row(
          Table.cells(
              workload.title,
              spreads(rounds, Sample::perSecond),
              each -> Spread.format(each.median())));
      markdown =
          Report.section("The whole machine's CPU per request, µs: median (least-greatest)", cpu)
              + Report.section("Requests a second", rate);
      benchmark.write("redirect.md", markdown);
    }
    benchmark.publish("redirect.md", markdown);
    return 0;
  }

  private Map<Routing, List<Sample>> measure(Rounds plan, Workload workload)
      throws IOException, InterruptedException {
    try (Scratch scratch = Scratch.create()) {
      try {
        Map<Routing, Target> targets = new EnumMap<>(Routing.class);
        for (Routing routing : Routing.values()) {
          Target target = pod(routing, workload, plan, scratch.path());
          targets.put(routing, target);
          plan.warmUp(workload, routing, target, routing != Routing.NONE);
        }
        return plan.measure(workload, targets);
      } finally {
        while (!started.isEmpty()) {
          started.pop().run();
        }
      }
    }
  }

  /** Each routing has namespaces of its own, so that only the redirect's track connections. */
  private Target pod(Routing routing, Workload workload, Rounds plan, Path scratch)
      throws IOException, InterruptedException {
    Network network = Network.veth();
    started.push(network::close);
    App app =
        App.nginx(Files.createTempDirectory(scratch, "app"), workload, plan.inputs(), network);
    started.push(app::close);
    if (routing == Routing.NONE) {
      return new Target(network, app.port(), null, null, CpuClock::machineNanos);
    }
    Sidecar sidecar = new Sidecar(Proxy.DRAIN_PROXY, app, network);
    if (routing == Routing.REDIRECT) {
      sidecar.installRedirect();
    }
    Server server = sidecar.start(plan.proxyCore(), Files.createTempDirectory(scratch, "proxy"));
    started.push(server::close);
    int dialled = routing == Routing.REDIRECT ? app.port() : sidecar.port;
    return new Target(network, dialled, server, sidecar, CpuClock::machineNanos);
  }

  private static List<Spread> spreads(
      Map<Routing, List<Sample>> rounds, ToDoubleFunction<Sample> figure) {
    return List.of(Routing.values()).stream()
        .map(
            routing ->
                Spread.of(Objects.requireNonNull(rounds.get(routing)).stream().mapToDouble(figure)))
        .toList();
  }
}
