package io.drainproxy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class SetUpTest {
  @Test
  void everyCommandBuildsAndTakesTheSharedOptions() {
    Set<String> commands = new CommandLine(new Benchmark()).getSubcommands().keySet();

    assertThat(commands)
        .contains("commands")
        .allSatisfy(
            command -> {
              Benchmark benchmark = new Benchmark();
              new CommandLine(benchmark).parseArgs(command, "--seed=7", "--help");
              assertThat(benchmark.seed).isEqualTo(7);
            });
  }

  @Test
  void anOlderPeerIsRefused() {
    assertThat(Peers.require("nginx", "nginx version: nginx/1.26.3", 1, 26))
        .isEqualTo("nginx 1.26.3");
    assertThat(Peers.require("HAProxy", "HAProxy version 3.2.1-1", 3, 0))
        .isEqualTo("HAProxy 3.2.1");
    assertThatThrownBy(() -> Peers.require("HAProxy", "HAProxy version 2.6.12-1", 3, 0))
        .hasMessage("HAProxy 2.6.12 is older than 3.0; run benchmarks/install-peers");
    assertThatThrownBy(() -> Peers.require("nginx", "nginx/1.9.15", 1, 26))
        .isInstanceOf(VoidRun.class);
  }

  @Test
  void aSeedAlwaysGivesTheSameInputsAndAnotherGivesOthers() {
    assertThat(Inputs.of(7)).isEqualTo(Inputs.of(7));
    assertThat(Inputs.of(7).calls())
        .doesNotHaveDuplicates()
        .doesNotContainAnyElementsOf(Inputs.of(8).calls());
    assertThat(Inputs.of(0)).isEqualTo(Inputs.STANDARD);
  }

  @Test
  void seededInputsStayWithinWhatEveryProgramTakes() {
    assertThat(LongStream.rangeClosed(1, 50).mapToObj(Inputs::of))
        .allSatisfy(
            inputs -> {
              // One byte of a WebSocket frame holds the length.
              assertThat(inputs.messageBytes()).isBetween(1, 125);
              for (Call call : inputs.calls()) {
                // HAProxy's buffer less its reserve, and the longest word in nginx's configuration.
                assertThat(call.request().length + inputs.cookieBytes()).isLessThan(15_000);
                assertThat(call.answer().length()).isLessThan(4000);
              }
            });
  }
}
