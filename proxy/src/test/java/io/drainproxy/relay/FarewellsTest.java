package io.drainproxy.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.config.Settings;
import io.drainproxy.wire.Urgency;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FarewellsTest {
  private static final long SECOND = 1_000_000_000;
  private static final long BEFORE = -SECOND;

  private final Farewells farewells = new Farewells(Settings.load(Map.of(), null).budget(), 0);

  @Test
  void streamsEndAfterTheirGraceEachAtItsTurnInTheSpread() {
    assertThat(farewells.at(10 * SECOND - 1, BEFORE, 0)).isEqualTo(Urgency.LEAVE);
    assertThat(farewells.at(10 * SECOND, BEFORE, 0)).isEqualTo(Urgency.END_STREAM);
    assertThat(farewells.at(14 * SECOND - 1, BEFORE, 0.8)).isEqualTo(Urgency.LEAVE);
    assertThat(farewells.at(14 * SECOND, BEFORE, 0.8)).isEqualTo(Urgency.END_STREAM);
  }

  @Test
  void aStreamThatBeganDuringTheDrainIsKeptUntilItCannotComeBack() {
    assertThat(farewells.at(19 * SECOND, SECOND, 0)).isEqualTo(Urgency.LEAVE);
    farewells.listenersClosed(20 * SECOND);
    assertThat(farewells.at(20 * SECOND, SECOND, 0)).isEqualTo(Urgency.END_STREAM);
    assertThat(farewells.at(21 * SECOND, SECOND, 0.9)).isEqualTo(Urgency.LEAVE);
    assertThat(farewells.at(23 * SECOND, SECOND, 1)).isEqualTo(Urgency.LAST_CALL);
  }
}
