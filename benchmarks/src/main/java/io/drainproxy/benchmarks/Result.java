package io.drainproxy.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Every round of one workload, by proxy. */
record Result(Workload workload, Map<Proxy, List<Sample>> rounds) {
  String title() {
    return workload.title;
  }

  List<Proxy> proxies() {
    return rounds.keySet().stream().filter(proxy -> proxy != Proxy.NONE).sorted().toList();
  }

  Spread spread(Proxy proxy, ToDoubleFunction<Sample> figure) {
    return Spread.of(rounds.getOrDefault(proxy, List.of()).stream().mapToDouble(figure));
  }

  double cpu(Proxy proxy) {
    return spread(proxy, Sample::cpuMicros).median();
  }

  /** The cheapest rival's CPU per request divided by that of {@code ours}, if both ran. */
  OptionalDouble advantage(Proxy ours, Predicate<Proxy> rivals) {
    if (!rounds.containsKey(ours)) {
      return OptionalDouble.empty();
    }
    return proxies().stream().filter(rivals).mapToDouble(rival -> cpu(rival) / cpu(ours)).min();
  }
}
