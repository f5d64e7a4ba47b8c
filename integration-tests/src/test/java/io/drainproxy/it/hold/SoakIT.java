package io.drainproxy.it.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Under steady mixed load, with the flags that ship, memory stops growing. */
class SoakIT {
  private static final int SECONDS = Size.of(8, 1200);
  private static final int GROWTH_MIB = Size.of(32, 4);

  @Test
  void memoryIsFlat() {
    int grpcListen = Ports.free();
    try (Apps apps = new Apps(Ports.free(), Ports.free(), _ -> {});
        Sidecar sidecar =
            Sidecar.inFrontOf(apps.http.port())
                .withShippedFlags()
                .alsoForward(grpcListen, apps.grpc.port())
                .start();
        Load load = new Load()) {
      Footprint footprint = new Footprint(sidecar);
      MixedLoad.start(load, sidecar.port(), grpcListen);
      load.add(1, () -> 1000, () -> _ -> sidecar.metric("drain_connections"));
      List<Long> resident = new ArrayList<>();
      for (int quarter = 0; quarter < 4; quarter++) {
        Wait.pause(SECONDS * 250L);
        resident.add(Math.round(footprint.residentMib()));
      }
      load.assertNoneLost();

      sidecar.awaitNothingInFlight();
      footprint.assertRecovered(load.succeeded() + " calls, MiB after each quarter " + resident);
      assertThat(resident.get(3)).isLessThanOrEqualTo(resident.get(1) + GROWTH_MIB);
    }
  }
}
