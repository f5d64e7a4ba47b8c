package io.drainproxy.it.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.AsRoot;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.HttpApp;
import io.drainproxy.it.support.MemoryCgroup;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The JVM fits inside a real memory limit, whatever that is. */
@AsRoot
class MemoryLimitIT {
  private static final Map<String, String> PRINT_FLAGS =
      Map.of("JAVA_OPTS", "-XX:+PrintFlagsFinal");
  private static final long THREADS_AND_NATIVE_MIB = 16;

  @ParameterizedTest
  @ValueSource(ints = {128, 256, 512, 1024})
  void theJvmsOwnLimitsAddUpToLessThanTheContainers(int limitMib) {
    try (MemoryCgroup cgroup = new MemoryCgroup(limitMib);
        Child jvm = Child.startWith(PRINT_FLAGS, cgroup.enter(), Project.LAUNCHER, "--version")) {
      jvm.awaitSuccess();
      String flags = jvm.output();
      double heap = mib(flags, "MaxHeapSize");
      double direct = mib(flags, "MaxDirectMemorySize");
      double code = mib(flags, "MaxMetaspaceSize") + mib(flags, "ReservedCodeCacheSize");
      assertThat(heap + (direct == 0 ? heap : direct) + code + THREADS_AND_NATIVE_MIB)
          .isLessThanOrEqualTo(limitMib);
    }
  }

  @Test
  void aCommandHasItsWholeHeapWhereThereIsRoom() {
    try (MemoryCgroup cgroup = new MemoryCgroup(65_536);
        Child jvm = Child.startWith(PRINT_FLAGS, cgroup.enter(), Project.LAUNCHER, "--version")) {
      jvm.awaitSuccess();
      assertThat(mib(jvm.output(), "MaxHeapSize")).isEqualTo(512);
    }
  }

  @Test
  void theSidecarServesAndDrainsInTheSmallestContainer() {
    try (MemoryCgroup cgroup = new MemoryCgroup(128);
        HttpApp app = new HttpApp().route("/big", _ -> Message.response(200, "x".repeat(8 << 20)));
        Sidecar sidecar = cgroup.start(Sidecar.inFrontOf(app.port()).withShippedFlags())) {
      try (Wire stalled = sidecar.connect().send(Message.get("/big"))) {
        Wait.until("socket buffers are counted", () -> cgroup.socketsMib() > 0.05);
        assertThat(stalled.read().body()).hasSize(8 << 20);
      }
      assertThat(sidecar.metric("drain_requests_total")).isOne();
      assertThat(sidecar.drain()).isEqualTo("drained: clean");

      assertThat(cgroup.oomKills()).isZero();
      assertThat(cgroup.peakMib()).isBetween(10.0, 128.0);
    }
  }

  private static double mib(String flags, String name) {
    return Pattern.compile(" " + name + " += (\\d+)")
        .matcher(flags)
        .results()
        .mapToDouble(flag -> Double.parseDouble(flag.group(1)) / (1 << 20))
        .findFirst()
        .orElseThrow();
  }
}
