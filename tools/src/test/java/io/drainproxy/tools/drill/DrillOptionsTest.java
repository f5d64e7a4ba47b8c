package io.drainproxy.tools.drill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.drainproxy.config.Header;
import io.drainproxy.config.Settings;
import io.drainproxy.config.Signal;
import io.drainproxy.config.StopMethod;
import io.drainproxy.config.UserError;
import io.drainproxy.tools.drill.traffic.ClientKind;
import io.drainproxy.tools.drill.traffic.Protocol;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class DrillOptionsTest {
  static DrillSetup plan(Map<String, String> environment, String... arguments) {
    DrillCommand command = new DrillCommand();
    new CommandLine(command).parseArgs(arguments);
    return command.options.plan(environment);
  }

  @Test
  void theSidecarServesItsOwnPortWhateverThePodsRouting() {
    DrillSetup plan = plan(Map.of("DRAIN_ROUTING", "redirect"), "--port=8080", "app");

    assertThat(SidecarContainer.settings(plan).routing()).isEqualTo(Settings.Routing.PORT);
  }

  @Test
  void optionsAreReadAsPeopleTypeThem() {
    DrillSetup plan =
        plan(
            Map.of(),
            "--port=8080",
            "--path= search?q=a b&city=Köln&n=%31 ",
            "--lag=1.5",
            "--protocol=HTTP/2",
            "--stop-signal=sigquit",
            "--header=Authorization:Bearer x ",
            "app");

    assertThat(plan.clients().path(ClientKind.SLOW))
        .isEqualTo("/search?q=a%20b&city=K%C3%B6ln&n=%31");
    assertThat(plan.lag()).isEqualTo(Duration.ofMillis(1500));
    assertThat(plan.stopSignal()).isEqualTo(Signal.QUIT);
    assertThat(plan.clients().headers())
        .containsExactly(new Header("Authorization", "Bearer x"), new Header("Host", "localhost"));
    assertThat(plan.clients().protocol()).isEqualTo(Protocol.HTTP2);
  }

  @Test
  void theAppKeepsItsOwnOptionsEvenWithoutTheDashes() {
    DrillSetup plan = plan(Map.of(), "--port", "8080", "uvicorn", "--port", "9", "-v");

    assertThat(plan.port()).isEqualTo(8080);
    assertThat(plan.command()).containsExactly("uvicorn", "--port", "9", "-v");
  }

  @Test
  void thePodsSettingsApplyButNoProcessIsPickedByPattern() {
    var pod = Map.of("DRAIN_GRACE_PERIOD", "45", "DRAIN_STOP_PROCESS", "java");

    var settings = SidecarContainer.settings(plan(pod, "--port=8080", "app"));

    assertThat(settings.budget().gracePeriod()).isEqualTo(Duration.ofSeconds(45));
    assertThat(settings.stop()).isEqualTo(new StopMethod.BySignal(Signal.TERM, Optional.empty()));
  }

  @ParameterizedTest
  @CsvSource({
    "app, --port is missing",
    "--port=8080, the command that starts it",
    "--port=0 app, --port \"0\"",
    "--port=1 --job=/jobs app, --job-done",
    "--port=1 --job=/jobs --job-done=( app, a regular expression",
    "--port=1 --path=http://localhost/slow app, only the path",
    "--port=1 --lag=soon app, a duration",
    "--port=1 --start-timeout=29d app, an hour at most",
    "--port=1 --clients=0 app, --clients \"0\"",
    "--port=1 --stop-signal=END app, such as TERM",
    "--port=1 --protocol=spdy app, http2",
    "--tls, the command that starts it",
    "--port=1 --header=token app, Name: value"
  })
  void aBadOptionIsNamed(String arguments, String message) {
    assertThatThrownBy(() -> plan(Map.of(), arguments.split(" ")))
        .isInstanceOf(UserError.class)
        .hasMessageContaining(message);
  }
}
