package io.drainproxy.it.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wire;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Over many drains with faults, the ledger says what the clients and the app really saw. */
class ManyDrainsIT {
  private static final int SIDECARS = Size.of(2, 10);
  private static final int DRAINS_EACH = Size.of(10, 100);
  private static final Set<String> LOSSES =
      Set.of("app_failed", "cut", "undelivered", "missed", "unverified");
  private static final Pattern RESULT =
      Pattern.compile("drain_exchanges_total\\{.*result=\"(\\w+)\".*} (\\S+)");

  private final Map<String, Integer> totals = Collections.synchronizedMap(new TreeMap<>());
  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

  @Test
  void theLedgerEqualsWhatBothEndsSaw() {
    Needs.linux();

    IntStream.range(0, SIDECARS)
        .mapToObj(
            pod ->
                CompletableFuture.runAsync(
                    () -> drainAgainAndAgain(pod), Thread::startVirtualThread))
        .toList()
        .forEach(CompletableFuture::join);

    System.out.println(SIDECARS * DRAINS_EACH + " drains: " + totals);
    assertThat(failures.stream().map(Throwable::getMessage)).isEmpty();
  }

  private void drainAgainAndAgain(int pod) {
    int appPort = Ports.free();
    try (Sidecar sidecar = FaultyDrain.sidecarFor(appPort).start()) {
      Footprint footprint = new Footprint(sidecar);
      for (int number = 0; number < DRAINS_EACH; number++) {
        try (FaultyApp app = new FaultyApp(appPort)) {
          drainOnce(sidecar.awaitReady(), app, pod * 1000L + number);
        }
      }
      footprint.assertRecovered(DRAINS_EACH + " drains");
    }
  }

  private void drainOnce(Sidecar sidecar, FaultyApp app, long seed) {
    Map<String, Integer> before = results(sidecar);
    FaultyDrain drain = new FaultyDrain(sidecar, app);
    // Random's first numbers are alike for seeds that are.
    Json report = drain.run(new Random(new SplittableRandom(seed).nextLong()));
    Map<String, Integer> ledger = results(sidecar);
    ledger.replaceAll((result, count) -> count - before.get(result));

    List<Call> calls = List.copyOf(drain.calls);
    try {
      assertThat(calls).as("calls that ran twice").noneMatch(call -> call.runs.get() > 1);
      assertThat(fits(calls.stream().map(Call::trueResults).toList(), new HashMap<>(ledger)))
          .as("the ledger has one true result for each call, and no other")
          .isTrue();
      checkReport(report, ledger, calls);
    } catch (AssertionError e) {
      failures.add(
          new AssertionError(
              "seed %d: %s%n%s%n%s%s".formatted(seed, e.getMessage(), ledger, report, calls)));
    }
    ledger.forEach(this::count);
    count("outcome " + report.text("outcome"), 1);
    count("crashes", app.crashed() ? 1 : 0);
    count("calls", calls.size());
    count(
        "calls that raced",
        (int) calls.stream().filter(call -> call.trueResults().size() > 1).count());
  }

  private static void checkReport(Json report, Map<String, Integer> ledger, List<Call> calls) {
    List<Call> inTime =
        calls.stream().filter(call -> !call.trueResults().contains(Call.UNSEEN)).toList();
    if (report.text("outcome").equals("clean")) {
      assertThat(report.map("results").keySet()).doesNotContainAnyElementsOf(LOSSES);
      assertThat(inTime)
          .as("lost in a clean drain")
          .noneMatch(call -> LOSSES.containsAll(call.trueResults()));
    } else if (Collections.disjoint(report.map("results").keySet(), LOSSES)) {
      assertThat(report.texts("advice")).as("why it was not clean").isNotEmpty();
    }
    boolean anyLost =
        LOSSES.stream()
            .anyMatch(loss -> !loss.equals("unverified") && report.has("results." + loss));
    assertThat(Set.of("lossy", "deadline").contains(report.text("outcome")))
        .as("an alarm is raised for a loss, and for nothing else")
        .isEqualTo(anyLost);
    if (inTime.size() == calls.size()) {
      for (String loss : LOSSES) {
        assertThat(report.map("results").getOrDefault(loss, 0))
            .as(loss)
            .isEqualTo(ledger.get(loss));
      }
    }
  }

  /** Whether choosing one result from each set can use up exactly these counts. */
  private static boolean fits(List<Set<String>> choices, Map<String, Integer> left) {
    if (choices.isEmpty()) {
      return left.values().stream().allMatch(count -> count == 0);
    }
    for (String result : choices.getFirst()) {
      Map<String, Integer> rest = new HashMap<>(left);
      boolean available = result.equals(Call.UNSEEN) || rest.merge(result, -1, Integer::sum) >= 0;
      if (available && fits(choices.subList(1, choices.size()), rest)) {
        return true;
      }
    }
    return false;
  }

  private static Map<String, Integer> results(Sidecar sidecar) {
    return RESULT
        .matcher(Wire.get(sidecar.metricsPort(), "/metrics").body())
        .results()
        .collect(
            Collectors.toMap(
                line -> line.group(1), line -> (int) Double.parseDouble(line.group(2))));
  }

  private void count(String what, int more) {
    totals.merge(what, more, Integer::sum);
  }
}
