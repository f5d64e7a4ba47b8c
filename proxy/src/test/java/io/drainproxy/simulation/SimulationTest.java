package io.drainproxy.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.exchange.Result;
import io.drainproxy.fake.RelayCleanup;
import io.drainproxy.report.DrainReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The ledger and the outcome fit what clients and the app saw, and nothing runs twice. */
class SimulationTest {
  private static final int SEEDS = Integer.getInteger("simulation.seeds", 3000);

  @Test
  void theLedgerTellsTheTruthInEverySeededRun() {
    Map<String, Long> seen = new TreeMap<>();
    List<String> failures = new ArrayList<>();
    for (long seed = 0; seed < SEEDS && failures.size() < 10; seed++) {
      RelayCleanup.closeAll();
      try {
        DrainReport report = new Simulation(seed).run();
        seen.merge(report.outcome(), 1L, Long::sum);
        report.results().forEach((result, count) -> seen.merge(result, count, Long::sum));
      } catch (AssertionError e) {
        failures.add("seed " + seed + ": " + e.getMessage() + "\n");
      }
    }
    System.out.println(SEEDS + " simulated drains: " + seen);
    assertThat(failures).isEmpty();
    assertThat(seen)
        .as("every outcome and result comes about")
        .containsKeys("clean", "unverified", "lossy", "deadline")
        .containsKeys(Stream.of(Result.values()).map(Result::label).toArray(String[]::new));
  }
}
