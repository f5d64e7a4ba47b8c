package io.drainproxy.tools.drill;

import static io.drainproxy.tools.drill.OptionValues.duration;
import static io.drainproxy.tools.drill.OptionValues.parsed;
import static io.drainproxy.tools.drill.OptionValues.within;

import io.drainproxy.config.Settings;
import io.drainproxy.config.Signal;
import io.drainproxy.config.UserError;
import io.drainproxy.tools.drill.traffic.Clients;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the user may say about a drill, checked and turned into a {@link DrillSetup}. */
final class DrillOptions {
  @Parameters(paramLabel = "COMMAND", description = "Starts your app, in the foreground.")
  List<String> command = new ArrayList<>();

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description =
          "The port that your app listens on. With --cluster, the Service's port, by number or name.")
  @Nullable String port;

  @Mixin ClientOptions clients = new ClientOptions();

  @Option(
      names = "--job-done",
      paramLabel = "REGEX",
      description = "Matches the line that your app prints for each finished job.")
  @Nullable String jobDone;

  @Option(
      names = "--lag",
      paramLabel = "TIME",
      description = "How long the balancer goes on routing to the deleted pod. Default: 2s.")
  String lag = "2s";

  @Option(
      names = "--stop-signal",
      paramLabel = "NAME",
      description = "The kubelet's signal: your image's STOPSIGNAL. Default: TERM.")
  String stopSignal = "TERM";

  @Option(
      names = "--start-timeout",
      paramLabel = "TIME",
      description = "How long your app, or the load pod, may take to start. Default: 60s.")
  String startTimeout = "60s";

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The sidecar's settings. DRAIN_* variables apply too.")
  @Nullable Path config;

  boolean builtIn() {
    return command.isEmpty();
  }

  DrillSetup plan(Map<String, String> inherited) {
    Map<String, String> environment = new HashMap<>(inherited);
    if (config != null) {
      environment.put(Settings.FILE_VARIABLE, config.toString());
    }
    if (builtIn()) {
      useBuiltInApp(environment);
    }
    if (port == null) {
      throw new UserError("--port is missing: the drill must know where the app listens");
    }
    if ((clients.jobPath == null) != (jobDone == null)) {
      throw new UserError("--job and --job-done go together: one starts a job, one sees it end");
    }
    return new DrillSetup(
        builtIn() ? Processes.java(DemoApp.class, port) : List.copyOf(command),
        within("--port", port, 65535),
        clients.clients(Clients.Defaults.PLAIN),
        Optional.ofNullable(jobDone).map(text -> parsed("--job-done", text, Settings::pattern)),
        duration("--lag", lag),
        duration("--start-timeout", startTimeout),
        parsed("--stop-signal", stopSignal.strip(), Signal::parse),
        environment);
  }

  private void useBuiltInApp(Map<String, String> environment) {
    if (port != null || clients.slowPath != null || clients.jobPath != null || jobDone != null) {
      throw new UserError(
          "--port, --path and --job describe your own app: add -- and the command that starts it");
    }
    if (clients.protocol != null || clients.tls != null) {
      throw new UserError(
          "--protocol and --tls describe your own app: add -- and the command that starts it");
    }
    port = Ports.free(1).getFirst().toString();
    clients.slowPath = DemoApp.SLOW_PATH;
    clients.jobPath = DemoApp.JOB_PATH;
    jobDone = DemoApp.JOB_DONE;
    environment.putIfAbsent(Settings.variableOf("work.checks"), "jobs=" + DemoApp.PENDING_PATH);
  }
}
