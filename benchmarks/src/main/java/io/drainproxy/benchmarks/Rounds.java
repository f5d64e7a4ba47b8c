package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Runs a workload through freshly started proxies in turns, so that drift touches all alike. */
record Rounds(int rounds, int seconds, int warmUpSeconds, int proxyCore, Inputs inputs) {
  /** One contender's part of a round. */
  interface Turn<K> {
    Sample take(K contender) throws IOException, InterruptedException;
  }

  Result run(Workload workload, List<Proxy> proxies) throws IOException, InterruptedException {
    List<Proxy> contenders =
        Stream.concat(proxies.stream(), Stream.of(Proxy.NONE))
            .filter(proxy -> proxy.runsIn(workload))
            .distinct()
            .sorted()
            .toList();
    try (Scratch scratch = Scratch.create();
        App app = workload.startApp(scratch.path(), inputs)) {
      // Warms the load and the app, so that the first proxy does not pay for it.
      workload.warmUp(inputs).run(new Target(app.port(), null), 1);
      return new Result(
          workload,
          workload == Workload.FIRST_SECONDS
              ? interleave(workload, contenders, proxy -> cold(proxy, app, scratch.path()))
              : warm(workload, contenders, app, scratch.path()));
    }
  }

  /** Every round has a process of its own, and its very first request is timed. */
  private Sample cold(Proxy proxy, App app, Path scratch) throws IOException, InterruptedException {
    try (Target target = start(proxy, Workload.FIRST_SECONDS, app, scratch)) {
      Sample sample = timed(Workload.FIRST_SECONDS, target);
      target.requireAllRead();
      return sample;
    }
  }

  private Map<Proxy, List<Sample>> warm(
      Workload workload, List<Proxy> contenders, App app, Path scratch)
      throws IOException, InterruptedException {
    Map<Proxy, Target> targets = new EnumMap<>(Proxy.class);
    try {
      for (Proxy proxy : contenders) {
        Target target = start(proxy, workload, app, scratch);
        targets.put(proxy, target);
        warmUp(workload, proxy, target, proxy.isOurs());
      }
      return measure(workload, targets);
    } finally {
      targets.values().forEach(Target::close);
    }
  }

  private Target start(Proxy proxy, Workload workload, App app, Path scratch)
      throws IOException, InterruptedException {
    return Target.start(
        proxy, workload, app, proxyCore, Files.createTempDirectory(scratch, "proxy"));
  }

  void warmUp(Workload workload, Object name, Target target, boolean hasCompiler)
      throws InterruptedException {
    int length = hasCompiler ? warmUpSeconds : 1;
    take(workload, name, "warm-up", _ -> workload.warmUp(inputs).run(target, length));
    target.awaitRest();
  }

  /** Takes the rounds of targets that are warm. */
  <K> Map<K, List<Sample>> measure(Workload workload, Map<K, Target> targets)
      throws IOException, InterruptedException {
    Map<K, List<Sample>> samples =
        interleave(
            workload,
            List.copyOf(targets.keySet()),
            name -> timed(workload, Objects.requireNonNull(targets.get(name))));
    // A WebSocket's messages are not requests to the proxy.
    if (workload != Workload.WEBSOCKET) {
      for (Target target : targets.values()) {
        target.requireAllRead();
      }
    }
    return samples;
  }

  private Sample timed(Workload workload, Target target) throws IOException, InterruptedException {
    Sample sample = workload.load(inputs).run(target, workload.roundSeconds(seconds));
    // All share one core, so a proxy that is still closing or compiling would slow the next.
    target.awaitRest();
    return sample;
  }

  private <K> Map<K, List<Sample>> interleave(Workload workload, List<K> contenders, Turn<K> turn)
      throws InterruptedException {
    Map<K, List<Sample>> samples = new LinkedHashMap<>();
    List<K> order = new ArrayList<>(contenders);
    for (int round = 1; round <= rounds; round++) {
      for (K contender : order) {
        Sample sample = take(workload, contender, "round " + round, turn);
        samples.computeIfAbsent(contender, _ -> new ArrayList<>()).add(sample);
      }
      Collections.rotate(order, 1);
    }
    return samples;
  }

  private static <K> Sample take(Workload workload, K contender, String round, Turn<K> turn)
      throws InterruptedException {
    try {
      Sample sample = turn.take(contender);
      System.err.printf(
          "%-18s %-16s %-8s %6s us per request %7s a second   p50 %s ms, p99 %s ms%n",
          workload,
          contender,
          round,
          Spread.format(sample.cpuMicros()),
          Spread.format(sample.perSecond()),
          Spread.format(sample.p50Millis()),
          Spread.format(sample.p99Millis()));
      return sample;
    } catch (IOException | VoidRun e) {
      throw new VoidRun("through " + contender + ": " + e.getMessage());
    }
  }
}
