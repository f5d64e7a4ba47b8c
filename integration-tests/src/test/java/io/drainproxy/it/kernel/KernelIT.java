package io.drainproxy.it.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * A boot is slow, so each test plays one long scenario from {@code kernel/scenarios.py}, and then
 * judges what that saw. An answer is the address that the app saw, and how the request got there.
 */
@Tag("kernel")
class KernelIT {
  private static final String WITH_NFTABLES = "it.vm";
  private static final String WITHOUT_NFTABLES = "it.vm-without-nftables";
  private static final String SEEN = "seen: ";
  private static final Map<String, String> CLIENTS =
      Map.of("ipv4", "192.0.2.7", "ipv6", "2001:db8::7");
  private static final double MIB = 1 << 20;

  @TempDir private Path folder;

  @Test
  @EnabledIfSystemProperty(named = WITH_NFTABLES, matches = ".+")
  void theRedirectRelaysKeepsToItsMemoryStepsAsideAndDrains() {
    Json seen = play(WITH_NFTABLES, "with-rules");

    assertThat(seen.number("init.exit")).isZero();
    assertThat(seen.text("init.output")).startsWith("installed the rules").doesNotContain("IPv4");
    CLIENTS.forEach(
        (family, client) -> {
          assertThat(seen.texts("alive." + family))
              .contains(client + " relayed")
              .allMatch(answer -> answer.startsWith(client + " "));
          assertThat(seen.text("killed." + family)).isEqualTo(client + " direct");
        });
    assertKeptToItsLimit(seen.object("memory"));
    assertLostNothing(seen.object("drain"));
  }

  @Test
  @EnabledIfSystemProperty(named = WITHOUT_NFTABLES, matches = ".+")
  void withoutNftablesTrafficIsDirectAndADrainStillWaitsForIt() {
    Json seen = play(WITHOUT_NFTABLES, "without-rules");

    assertThat(seen.number("init.exit")).isZero();
    assertThat(seen.text("init.output")).startsWith("no rules: ").contains("nftables");
    CLIENTS.forEach(
        (family, client) -> assertThat(seen.text("alive." + family)).isEqualTo(client + " direct"));
    assertThat(seen.text("log")).contains("straight to the app, because the pod has no rules");
    assertThat(seen.text("metrics"))
        .containsPattern("drain_routed\\S* 0\\b")
        .containsPattern("drain_unrouted\\S*\"no_rules\"} 1\\b");
    assertThat(seen.text("slow")).isEqualTo(CLIENTS.get("ipv4") + " direct");
    assertThat(seen.text("report.outcome")).isEqualTo("unverified");
  }

  /**
   * The sidecar sizes its socket buffers by the limit. These downloads hold 40 to 50 MiB under this
   * one, and about 120 MiB under the 1 GiB that it assumes when it finds none.
   */
  private static void assertKeptToItsLimit(Json memory) {
    assertThat(memory.number("downloads")).isGreaterThanOrEqualTo(300);
    assertThat(memory.number("inSockets") / MIB).as("MiB in socket buffers").isBetween(1.0, 80.0);
    assertThat(memory.number("timesAtLimit")).isZero();
  }

  /** A starved machine can let the lease lapse. The drain then cannot vouch for those clients. */
  private static void assertLostNothing(Json drain) {
    List<String> answers = List.copyOf(drain.map("answers").keySet());
    assertThat(answers)
        .isNotEmpty()
        .allMatch(answer -> CLIENTS.containsValue(answer.replaceFirst(" (relayed|direct)$", "")));
    boolean lapsed = answers.stream().anyMatch(answer -> answer.endsWith(" direct"));
    assertThat(drain.text("report.outcome"))
        .isIn(lapsed ? List.of("clean", "unverified") : List.of("clean"));
    assertThat(drain.number("report.late_requests")).isPositive();
    assertThat(drain.number("exit")).isZero();
  }

  /** The property holds a command that runs its arguments in a new machine, in this folder. */
  private Json play(String property, String scenario) {
    Project.unpackArchive(folder);
    Child.run("cp", "-r", Project.resource("kernel") + "/.", folder);
    Child.run("chmod", "-R", "a+rX", folder);
    List<String> boot = List.of(System.getProperty(property).split(" +"));
    try (Child machine =
        Child.start("env", "-C", folder, boot, "python3", "-Bu", "scenarios.py", scenario)) {
      assertThat(machine.awaitExit(Duration.ofMinutes(15))).as("%s", machine).isZero();
      Sidecar.assertSound(machine.output());
      String line =
          machine.stdout().lines().filter(it -> it.startsWith(SEEN)).findAny().orElseThrow();
      return Json.parse(line.substring(SEEN.length()));
    }
  }
}
