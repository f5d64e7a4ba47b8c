package io.drainproxy.tools.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainproxy.config.Durations;
import io.drainproxy.config.Header;
import io.drainproxy.config.Settings;
import io.drainproxy.config.Signal;
import io.drainproxy.config.UserError;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the user may say about a drill, checked and turned into a {@link Plan}. */
final class DrillOptions {
  private static final Pattern UNSAFE_IN_URL = Pattern.compile("[^\\x21-\\x7e]+");
  private static final int MOST_CLIENTS = 200;
  private static final Duration LONGEST_WAIT = Duration.ofHours(1);

  @Parameters(paramLabel = "COMMAND", description = "Starts your app, in the foreground.")
  List<String> command = new ArrayList<>();

  @Option(names = "--port", paramLabel = "PORT", description = "The port that your app listens on.")
  @Nullable Integer port;

  @Option(names = "--path", paramLabel = "PATH", description = "A slow request, for GET.")
  @Nullable String slowPath;

  @Option(
      names = "--quick-path",
      paramLabel = "PATH",
      description = "A quick request, for GET. Default: /.")
  String quickPath = "/";

  @Option(
      names = "--job",
      paramLabel = "PATH",
      description = "A POST that starts background work. Needs --job-done.")
  @Nullable String jobPath;

  @Option(
      names = "--job-done",
      paramLabel = "REGEX",
      description = "Matches the line that your app prints for each finished job.")
  @Nullable String jobDone;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "HEADER",
      description = "\"Name: value\", sent with every request. Repeatable.")
  List<String> headers = new ArrayList<>();

  @Option(
      names = "--clients",
      paramLabel = "N",
      description = "Clients of each kind: short, keep-alive and slow. Default: 3.")
  int clients = 3;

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
      description = "How long your app may take to answer. Default: 60s.")
  String startTimeout = "60s";

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The sidecar's settings. DRAIN_* variables apply too.")
  @Nullable Path config;

  boolean builtIn() {
    return command.isEmpty();
  }

  Plan plan(Map<String, String> inherited) {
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
    if ((jobPath == null) != (jobDone == null)) {
      throw new UserError("--job and --job-done go together: one starts a job, one sees it end");
    }
    return new Plan(
        builtIn() ? Processes.java(DemoApp.class, port.toString()) : List.copyOf(command),
        within("--port", port, 65535),
        paths(),
        headers.stream().map(DrillOptions::header).toList(),
        Optional.ofNullable(jobDone).map(text -> parsed("--job-done", text, Settings::pattern)),
        within("--clients", clients, MOST_CLIENTS),
        duration("--lag", lag),
        duration("--start-timeout", startTimeout),
        parsed("--stop-signal", stopSignal.strip(), Signal::parse),
        environment);
  }

  private void useBuiltInApp(Map<String, String> environment) {
    if (port != null || slowPath != null || jobPath != null || jobDone != null) {
      throw new UserError(
          "--port, --path and --job describe your own app: add -- and the command that starts it");
    }
    port = Ports.free(1).getFirst();
    slowPath = DemoApp.SLOW_PATH;
    jobPath = DemoApp.JOB_PATH;
    jobDone = DemoApp.JOB_DONE;
    environment.putIfAbsent(Settings.variableOf("work.checks"), "jobs=" + DemoApp.PENDING_PATH);
  }

  private Map<ClientKind, String> paths() {
    Map<ClientKind, String> paths = new EnumMap<>(ClientKind.class);
    for (ClientKind kind : ClientKind.values()) {
      String given =
          switch (kind) {
            case SHORT, KEEP_ALIVE -> quickPath;
            case SLOW -> slowPath;
            case JOB -> jobPath;
          };
      if (given != null) {
        paths.put(kind, path(kind.option, given.strip()));
      }
    }
    return paths;
  }

  private static String path(String option, String text) {
    if (text.matches("(?is)https?://.*")) {
      throw invalid(option, text, "expected only the path, such as /slow?seconds=5");
    }
    return UNSAFE_IN_URL
        .matcher(text.startsWith("/") ? text : "/" + text)
        .replaceAll(unsafe -> URLEncoder.encode(unsafe.group(), UTF_8).replace("+", "%20"));
  }

  /** The text may hold a secret, so the error does not repeat it. */
  private static Header header(String text) {
    return Header.parse(text)
        .orElseThrow(() -> new UserError("a --header is not valid: expected \"Name: value\""));
  }

  /** Applies one of the sidecar's own parsers, which says what it expected. */
  private static <T> T parsed(String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw invalid(option, text, String.valueOf(e.getMessage()));
    }
  }

  private static int within(String option, int value, int most) {
    if (value < 1 || value > most) {
      throw invalid(option, value, "expected a number from 1 to " + most);
    }
    return value;
  }

  private static Duration duration(String option, String text) {
    Duration duration = parsed(option, text, Durations::parse);
    if (duration.compareTo(LONGEST_WAIT) > 0) {
      throw invalid(option, text, "expected an hour at most");
    }
    return duration;
  }

  private static UserError invalid(String option, Object value, String expected) {
    return new UserError("%s \"%s\" is not valid: %s".formatted(option, value, expected));
  }
}
