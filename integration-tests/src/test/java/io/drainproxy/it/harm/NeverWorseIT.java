package io.drainproxy.it.harm;

import static io.drainproxy.it.pod.LocalPod.injected;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.cluster.Manifest;
import io.drainproxy.it.pod.LocalPod;
import io.drainproxy.it.support.AsRoot;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A seeded sample of the cells runs by default. With {@code -Dit.full=true} all do, and their table
 * is written to target/never-worse.md.
 */
@AsRoot
class NeverWorseIT {
  private static final int SAMPLE = 8;
  private static final Manifest PLAIN = Cell.app().editPod("terminationGracePeriodSeconds: 15");
  private static final Manifest INJECTED = Manifest.parse(PLAIN.injected());

  private record Result(int bare, int injected, String outcome) {
    @Override
    public String toString() {
      return "%d/%d %c".formatted(bare, injected, outcome.charAt(0));
    }
  }

  private static final Map<Cell, Result> RESULTS = new ConcurrentHashMap<>();

  static List<Cell> cells() {
    List<Cell> cells = Cell.all();
    if (Boolean.getBoolean("it.full")) {
      return cells;
    }
    Collections.shuffle(cells, new Random(Long.getLong("it.seed", 1)));
    Cell waitsForTheSignal =
        new Cell(Cell.Manner.DEREGISTERS, Cell.Routing.REGISTRY, Protocol.HTTP1, false);
    Cell reconnects =
        new Cell(Cell.Manner.DEREGISTERS, Cell.Routing.REGISTRY, Protocol.WEBSOCKET, true);
    return Stream.concat(Stream.of(waitsForTheSignal, reconnects), cells.stream())
        .distinct()
        .limit(SAMPLE)
        .toList();
  }

  @ParameterizedTest
  @MethodSource("cells")
  void theSidecarLosesNoMoreThanNoneAndItsOutcomeIsTrue(Cell cell) {
    try (LocalPod bare = new LocalPod(PLAIN);
        LocalPod injected = new LocalPod(INJECTED)) {
      CompletableFuture<Integer> lostBare = Wait.inBackground(() -> lost(cell, bare));
      int lost = lost(cell, injected);
      Json report = injected.sidecar().report();
      Result result = new Result(Wait.result(lostBare), lost, report.text("outcome"));
      RESULTS.put(cell, result);

      assertThat(lost).as("lost in %s, with %s", cell, report).isLessThanOrEqualTo(result.bare());
      switch (result.outcome()) {
        case "clean" -> assertThat(lost).as("lost in %s, with %s", cell, report).isZero();
        case "lossy", "deadline" ->
            assertThat(lost).as("lost in %s, with %s", cell, report).isPositive();
        default -> assertThat(result.outcome()).isEqualTo("unverified");
      }
    }
  }

  private static int lost(Cell cell, LocalPod pod) {
    pod.app().env("PROTOCOL", cell.protocol()).env("MANNER", cell.manner());
    pod.start().awaitReady().ifInjected(sidecar -> sidecar.awaitRouted(2));
    return new Clients(cell, pod).lostToDeletion();
  }

  @AfterAll
  static void writeTable() throws IOException {
    StringBuilder table = new StringBuilder();
    for (Cell cell : Cell.all()) {
      if (cell.protocol() == Protocol.HTTP1 && !cell.kept()) {
        table.append("\n| %s | %s |".formatted(cell.manner(), cell.routing()));
      }
      table.append(" %s |".formatted(Objects.toString(RESULTS.get(cell), "")));
    }
    Files.writeString(
        Project.ROOT.resolve("integration-tests/target/never-worse.md"), table + "\n");
  }
}
