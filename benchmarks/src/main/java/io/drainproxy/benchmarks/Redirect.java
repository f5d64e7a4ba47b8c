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
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/**
 * What each routing costs. The kernel bills its translating to whichever process sends, so the
 * whole machine's CPU time is counted, and a pod with no proxy is the baseline.
 */
@Command(
    name = "redirect",
    description =
        "Measures redirect against port routing, and a port left direct against no proxy, across a veth pair, in network namespaces of its own. Needs root, and an otherwise idle machine.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class Redirect implements Callable<Integer> {
  /** More than the sidecar keeps aliases for, so that each connection needs a new one. */
  private static final int MANY_CLIENTS = 4096;

  private record Row(String title, Workload workload, int clients) {
    Row(Workload workload) {
      this(workload.title, workload, 1);
    }
  }

  private static final List<Row> ROWS =
      List.of(
          new Row(Workload.KEEP_ALIVE),
          new Row(Workload.NEW_CONNECTION),
          new Row("The same, each from another address", Workload.NEW_CONNECTION, MANY_CLIENTS),
          new Row(Workload.DOWNLOAD));

  private enum Routing {
    NONE,
    /** The rules are there and the sidecar runs, but the port is marked /tcp. */
    DIRECT,
    PORT,
    REDIRECT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @ParentCommand Benchmark benchmark;

  /** How to undo what the current row has started, latest first. */
  private final Deque<Runnable> started = new ArrayDeque<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Rounds plan = benchmark.plan();
    Sidecar.program(Proxy.DRAIN_PROXY);
    benchmark.pinLoad();
    List<String> columns = List.of("Workload", "No proxy", "Left direct", "`port`", "`redirect`");
    List<String> differences = List.of("Direct less no proxy", "`redirect` less `port`");
    Table cpu = new Table(Stream.concat(columns.stream(), differences.stream()).toList());
    Table rate = new Table(columns);
    String markdown = "";
    for (Row row : ROWS) {
      if (!benchmark.workloads.contains(row.workload)) {
        continue;
      }
      Map<Routing, List<Sample>> rounds = measure(plan, row);
      List<Spread> micros = spreads(rounds, Sample::cpuMicros);
      List<String> cells = Table.cells(row.title, micros, Spread::toString);
      cells.add(difference(micros, Routing.DIRECT, Routing.NONE));
      cells.add(difference(micros, Routing.REDIRECT, Routing.PORT));
      cpu.row(cells);
      rate.row(
          Table.cells(
              row.title, spreads(rounds, Sample::perSecond), each -> Spread.format(each.median())));
      markdown =
          Report.section("The whole machine's CPU per request, µs: median (least-greatest)", cpu)
              + Report.section("Requests a second", rate);
      benchmark.write("redirect.md", markdown);
    }
    benchmark.publish("redirect.md", markdown);
    return 0;
  }

  private Map<Routing, List<Sample>> measure(Rounds plan, Row row)
      throws IOException, InterruptedException {
    try (Scratch scratch = Scratch.create()) {
      try {
        Map<Routing, Target> targets = new EnumMap<>(Routing.class);
        for (Routing routing : Routing.values()) {
          Target target = pod(routing, row, plan, scratch.path());
          targets.put(routing, target);
          boolean relayed = routing == Routing.PORT || routing == Routing.REDIRECT;
          plan.warmUp(row.workload, routing, target, relayed);
        }
        return plan.measure(row.workload, targets);
      } finally {
        while (!started.isEmpty()) {
          started.pop().run();
        }
      }
    }
  }

  /** Each routing has namespaces of its own, so that only those with rules track connections. */
  private Target pod(Routing routing, Row row, Rounds plan, Path scratch)
      throws IOException, InterruptedException {
    Network network = Network.veth();
    started.push(network::close);
    if (row.clients > 1) {
      network.rotateClientAddresses(row.clients);
    }
    int port = Programs.freePort();
    Sidecar sidecar = new Sidecar(port, network);
    if (routing == Routing.DIRECT) {
      sidecar.markTcp();
    }
    if (routing == Routing.DIRECT || routing == Routing.REDIRECT) {
      sidecar.installRedirect();
    }
    Path folder = Files.createTempDirectory(scratch, "app");
    App app = App.nginx(folder, row.workload, plan.inputs(), network, port);
    started.push(app::close);
    if (routing == Routing.NONE) {
      return new Target(network, app.port(), null, null, CpuClock::machineNanos);
    }
    Server server = sidecar.start(plan.proxyCore(), Files.createTempDirectory(scratch, "proxy"));
    started.push(server::close);
    if (routing == Routing.DIRECT) {
      sidecar.awaitLeftDirect();
      return new Target(network, app.port(), server, null, CpuClock::machineNanos);
    }
    if (routing == Routing.REDIRECT) {
      sidecar.awaitLease();
    }
    int dialled = routing == Routing.REDIRECT ? app.port() : sidecar.port;
    return new Target(network, dialled, server, sidecar, CpuClock::machineNanos);
  }

  private static String difference(List<Spread> micros, Routing of, Routing less) {
    List<Routing> order = List.of(Routing.values());
    return Spread.format(
        micros.get(order.indexOf(of)).median() - micros.get(order.indexOf(less)).median());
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
