package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Runs a workload through freshly started proxies in turns, so that drift touches all alike. */
record Rounds(List<Proxy> proxies, int rounds, int seconds, int warmUpSeconds, int proxyCore) {
  private static final int COLD_SECONDS = 10;

  List<Result> run(Workload workload) throws IOException, InterruptedException {
    Map<Proxy, Target> targets = new EnumMap<>(Proxy.class);
    try (Scratch scratch = Scratch.create();
        App app = workload.startApp(scratch.path())) {
      try {
        // Warms the load and the app, so that the first proxy does not pay for it.
        workload.load.run(new Target(app.port(), null), 1);
        Map<Proxy, List<Sample>> cold = new EnumMap<>(Proxy.class);
        for (Proxy proxy : contenders(workload)) {
          Path folder = Files.createDirectory(scratch.path().resolve(proxy.toString()));
          Target target = proxy.start(workload, app, proxyCore, folder);
          targets.put(proxy, target);
          cold.put(proxy, List.of(sample(workload, proxy, target, warmUp(workload, proxy))));
        }
        Result warm = new Result(workload, workload.title, interleave(workload, targets));
        return workload == Workload.FIXED_RATE
            ? List.of(new Result(workload, workload.title + ", first ten seconds", cold), warm)
            : List.of(warm);
      } finally {
        targets.values().forEach(Target::close);
      }
    }
  }

  private List<Proxy> contenders(Workload workload) {
    List<Proxy> contenders = new ArrayList<>(proxies);
    if (workload == Workload.FIXED_RATE) {
      contenders.add(Proxy.NONE);
    }
    return contenders.stream().distinct().toList();
  }

  private int warmUp(Workload workload, Proxy proxy) {
    if (workload == Workload.FIXED_RATE) {
      return COLD_SECONDS;
    }
    return proxy.isOurs() ? warmUpSeconds : 1;
  }

  private Map<Proxy, List<Sample>> interleave(Workload workload, Map<Proxy, Target> targets)
      throws InterruptedException {
    Map<Proxy, List<Sample>> samples = new EnumMap<>(Proxy.class);
    List<Map.Entry<Proxy, Target>> order = new ArrayList<>(Map.copyOf(targets).entrySet());
    order.sort(Map.Entry.comparingByKey());
    for (int round = 0; round < rounds; round++) {
      for (Map.Entry<Proxy, Target> turn : order) {
        Sample sample = sample(workload, turn.getKey(), turn.getValue(), seconds);
        samples.computeIfAbsent(turn.getKey(), _ -> new ArrayList<>()).add(sample);
      }
      Collections.rotate(order, 1);
    }
    return samples;
  }

  private static Sample sample(Workload workload, Proxy proxy, Target target, int seconds)
      throws InterruptedException {
    try {
      Sample sample = workload.load.run(target, seconds);
      System.err.printf(
          "%-15s %-17s %2d s  %s us per request%n",
          workload, proxy, seconds, Spread.format(sample.cpuMicros()));
      return sample;
    } catch (IOException | VoidRun e) {
      throw new VoidRun(workload + " through " + proxy + ": " + e.getMessage());
    }
  }
}
