package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** How long a user waits for each command. */
@Command(
    name = "commands",
    description = "Times every command through the launcher, on small and large inputs.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class Commands implements Callable<Integer> {
  private static final String INJECTED = "injected.yaml";
  private static final String CLUSTER = " -A --kubectl=" + Fleet.KUBECTL;
  private static final double TICKS_PER_SECOND = 100;

  private static final List<Case> WITHOUT_INPUT =
      List.of(
          new Case("`--version`", "--version", 0, "drain-proxy"),
          new Case("`--help`", "--help", 0, "Commands:"),
          new Case("`completion bash`", "completion bash", 0, "complete"),
          new Case("`install`", "install --api-version=v1", 0, "MutatingAdmissionPolicy"));
  private static final Case INJECT =
      new Case("`inject`", "inject " + Fleet.MANIFESTS, 0, "name: drain-proxy");
  private static final List<Case> WITH_INPUT =
      List.of(
          INJECT,
          new Case("`check`", "check " + INJECTED, 0, "0 faults in %d workload"),
          new Case("`uninject`", "uninject " + INJECTED, 0, "kind: Deployment"),
          new Case("`audit` of files", "audit " + Fleet.MANIFESTS, 1, "%d exposed"),
          new Case("`audit` of a cluster", "audit" + CLUSTER, 1, "%d exposed"),
          new Case("`reports`", "reports" + CLUSTER, 0, "lossy"));
  private static final Case DRILL = new Case("`drill`", "drill", 0, "PASS");

  @ParentCommand Benchmark benchmark;

  @Option(
      names = "--sizes",
      split = ",",
      paramLabel = "<workloads>",
      description = "Default: 1,200,2000.")
  List<Integer> sizes = List.of(1, 200, 2000);

  @Option(names = "--runs", description = "Default: ${DEFAULT-VALUE}.")
  int runs = 3;

  @Option(names = "--no-drill", description = "Leave out the drill, which mostly waits.")
  boolean noDrill;

  @Option(names = "--launcher", description = "Default: this checkout's.")
  Path launcher = Programs.PROJECT.resolve("bin/drain-proxy");

  /**
   * A command, and how to tell that it did its work.
   *
   * @param expected a part of its output, with {@code %d} for the number of workloads
   */
  private record Case(String title, String words, int exit, String expected) {}

  /** In seconds. CPU is that of the command and all that it starts. */
  private record Time(double elapsed, double cpu) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (runs < 1 || sizes.stream().anyMatch(size -> size < 1)) {
      throw new VoidRun("--runs and --sizes must be 1 or more");
    }
    try (Scratch scratch = Scratch.create()) {
      String method =
          """
          Seconds elapsed, and in brackets seconds of CPU: the median of %d runs, on %d cores of %s.

          """
              .formatted(
                  runs, Runtime.getRuntime().availableProcessors(), System.getProperty("os.arch"));
      benchmark.publish(
          "commands.md", method + withoutInput(scratch.path()) + "\n" + withInput(scratch.path()));
    }
    return 0;
  }

  private Table withoutInput(Path scratch) throws IOException, InterruptedException {
    Table table = new Table(List.of("Command", "Time"));
    Path folder = Files.createDirectory(scratch.resolve("empty"));

    for (Case each : WITHOUT_INPUT) {
      table.row(List.of(each.title, timed(each, folder, 0)));
    }
    if (!noDrill) {
      table.row(List.of(DRILL.title, cell(List.of(run(DRILL, folder, 0)))));
    }
    return table;
  }

  private Table withInput(Path scratch) throws IOException, InterruptedException {
    List<String> headings = new ArrayList<>(List.of("Workloads"));
    List<Path> folders = new ArrayList<>();
    for (int size : sizes) {
      Path folder = Files.createTempDirectory(scratch, "fleet");
      Fleet.write(folder, size, benchmark.seed);
      run(INJECT, folder, size);
      Files.copy(
          folder.resolve("out"), folder.resolve(INJECTED), StandardCopyOption.REPLACE_EXISTING);
      double megabytes = Files.size(folder.resolve(Fleet.MANIFESTS)) / 1e6;
      headings.add("%d (%s MB)".formatted(size, Spread.format(megabytes)));
      folders.add(folder);
    }
    Table table = new Table(headings);
    for (Case each : WITH_INPUT) {
      List<String> row = new ArrayList<>(List.of(each.title));
      for (int i = 0; i < sizes.size(); i++) {
        row.add(timed(each, folders.get(i), sizes.get(i)));
      }
      table.row(row);
    }
    return table;
  }

  private String timed(Case command, Path folder, int size)
      throws IOException, InterruptedException {
    List<Time> times = new ArrayList<>();
    for (int i = 0; i < runs; i++) {
      times.add(run(command, folder, size));
    }
    return cell(times);
  }

  private Time run(Case command, Path folder, int size) throws IOException, InterruptedException {
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    Stream<String> program = Stream.of(launcher.toAbsolutePath().toString());
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(program, Stream.of(command.words.split(" ", -1))).toList())
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());

    double cpu = cpuOfChildren();
    long start = System.nanoTime();
    int exit = Programs.start(builder).waitFor();
    Time time = new Time((System.nanoTime() - start) / 1e9, cpuOfChildren() - cpu);
    String expected = command.expected.replace("%d", Integer.toString(size));
    if (exit != command.exit || !Files.readString(out).contains(expected)) {
      throw new VoidRun(
          "%s should exit with %d and print \"%s\"; it exited with %d. %s"
              .formatted(command.words, command.exit, expected, exit, Files.readString(err)));
    }
    return time;
  }

  /**
   * Returns cutime and cstime of proc(5), which count every descendant that has been waited for.
   */
  private static double cpuOfChildren() throws IOException {
    String[] fields =
        Files.readString(Path.of("/proc/self/stat")).replaceFirst(".*\\) ", "").split(" ", -1);
    return (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) / TICKS_PER_SECOND;
  }

  private static String cell(List<Time> times) {
    return median(times.stream().mapToDouble(Time::elapsed))
        + " ("
        + median(times.stream().mapToDouble(Time::cpu))
        + ")";
  }

  private static String median(DoubleStream seconds) {
    return String.format(Locale.ROOT, "%.2f", Spread.of(seconds).median());
  }
}
