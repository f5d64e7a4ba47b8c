package io.drainproxy.tools.manifest;

import static io.drainproxy.tools.text.Words.counted;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.manifest.inject.Injector;
import io.drainproxy.tools.manifest.inject.Notes;
import io.drainproxy.tools.manifest.inject.Summary;
import io.drainproxy.tools.manifest.model.EventRole;
import io.drainproxy.tools.manifest.model.Routing;
import io.drainproxy.tools.manifest.plan.Choices;
import io.drainproxy.tools.manifest.plan.InjectOptions;
import io.drainproxy.tools.manifest.plan.TlsSecrets;
import io.drainproxy.tools.text.Terminal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code drain-proxy inject}. */
@Command(
    name = "inject",
    description = {
      "Adds the sidecar to Kubernetes manifests, and prints them.",
      "Give it the Services too. What it did goes to standard error."
    },
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = "%nExample: drain-proxy inject app.yaml | kubectl apply -f -")
public final class InjectCommand implements Runnable {
  private static final Pattern PORT_VARIABLE =
      Pattern.compile("(?:([1-9]\\d{0,4})\\s*=\\s*)?([A-Za-z_][\\w.-]*)");

  @Spec CommandSpec spec = CommandSpec.create();

  @Mixin SidecarOptions sidecar = new SidecarOptions();

  @Option(
      names = "--routing",
      paramLabel = "auto|redirect|port",
      description =
          "How traffic reaches the proxy. redirect changes no port, and needs an init container with"
              + " NET_ADMIN. port takes over the app's port, and needs no privilege. auto, the"
              + " default, redirects unless Pod Security is likely to forbid it.")
  String routing = "auto";

  @Option(
      names = "--strict",
      description = "Print nothing and exit with 2 if any workload would be left unprotected.")
  boolean strict;

  @Option(
      names = "--ordinary",
      description = "Add an ordinary container, for clusters without native sidecars.")
  boolean ordinary;

  @Option(
      names = "--mesh",
      paramLabel = "istio|linkerd",
      description =
          "The mesh that adds its proxy to these pods as an ordinary container, if their Namespace"
              + " is not in the input.")
  @Nullable String mesh;

  @Option(
      names = "--app-port-env",
      paramLabel = "[PORT=]NAME",
      description =
          "The variable that sets the app's port. The app moves, and the proxy takes its number."
              + " Implies --routing port.")
  List<String> appPortVariables = new ArrayList<>();

  @Option(
      names = "--skip-ports",
      paramLabel = "PORT",
      split = ",",
      description = "Ports, by number or name, that go on leading straight to the app.")
  List<String> skipPorts = new ArrayList<>();

  @Option(
      names = "--skip-containers",
      paramLabel = "NAME",
      split = ",",
      description = "Containers that get no hook.")
  List<String> skipContainers = new ArrayList<>();

  @Option(
      names = "--keep-hooks",
      paramLabel = "before|after",
      description =
          "Keep a shell or httpGet preStop hook: before the drain if it deregisters, after it if it"
              + " stops the app.")
  @Nullable String keepHooks;

  @Option(names = "--replace-hooks", description = "Replace preStop hooks that do more than sleep.")
  boolean replaceHooks;

  @Option(
      names = "--tls-secret",
      paramLabel = "[PORT=]NAME",
      description =
          "The Secret with the app's certificate and key. The sidecar mounts it, and reads the"
              + " requests inside that port's TLS.")
  List<String> tlsSecrets = new ArrayList<>();

  @Option(
      names = "--events",
      negatable = true,
      description = "Record each drain as an Event on the workload, and add the Role for that.")
  @Nullable Boolean events;

  @Mixin Editing editing = new Editing();

  @Override
  public void run() {
    Optional<Routing> asked = Choices.routing("--routing", routing);
    if (asked.equals(Optional.of(Routing.REDIRECT)) && !appPortVariables.isEmpty()) {
      throw new UserError("--app-port-env is for --routing port; with redirect the app stays put");
    }
    InjectOptions options =
        new InjectOptions(
            sidecar.image(),
            asked,
            ordinary,
            variables(),
            appPortVariables(),
            skipPorts.stream().map(String::strip).toList(),
            skipContainers.stream().map(String::strip).toList(),
            replaceHooks,
            Optional.ofNullable(keepHooks).map(side -> Choices.side("--keep-hooks", side)),
            sidecar.sizes());
    editing.run(spec.commandLine(), (selection, notes) -> inject(selection, options, notes));
  }

  private void inject(Editing.Selection selection, InjectOptions options, Notes notes) {
    Summary summary = new Summary();
    TlsSecrets secrets =
        new TlsSecrets(
            tlsSecrets, selection.manifests().tlsPorts(), selection.workloads().size() == 1);
    selection
        .workloads()
        .forEach(
            new Injector(selection.manifests(), options, notes, summary)
                    .withTls(secrets)
                    .inMesh(Optional.ofNullable(mesh).map(name -> Choices.mesh("--mesh", name)))
                ::inject);
    secrets.requireAllMet();
    selection.unknown().forEach(summary::unknown);
    // Unasked, a Role that is missing from the input is taken to be kept elsewhere.
    if (options.variables().containsKey(EventRole.SWITCH)) {
      selection.workloads().forEach(each -> selection.roles().add(each));
    }
    List<String> shortfalls = summary.shortfalls();
    if (strict && !shortfalls.isEmpty()) {
      shortfalls.forEach(line -> spec.commandLine().getErr().println(Terminal.safe(line)));
      throw new UserError(
          "--strict: %s would be left alone, so nothing is printed"
              .formatted(counted(shortfalls.size(), "workload")));
    }
    summary.lines().forEach(notes::add);
  }

  private Map<String, String> variables() {
    Map<String, String> variables = new LinkedHashMap<>(sidecar.variables());
    if (events != null) {
      variables.put(EventRole.SWITCH, events.toString());
    }
    return variables;
  }

  private Map<Integer, String> appPortVariables() {
    Map<Integer, String> byPort = new HashMap<>();
    for (String given : appPortVariables) {
      Matcher form = PORT_VARIABLE.matcher(given.strip());
      if (!form.matches()) {
        throw new UserError(
            "--app-port-env: expected a variable's name, as in PORT or 8080=PORT, not \"%s\""
                .formatted(given));
      }
      int port = form.group(1) == null ? InjectOptions.ANY_PORT : Integer.parseInt(form.group(1));
      if (byPort.put(port, form.group(2)) != null) {
        throw new UserError("--app-port-env: give each variable its own port, as in 8080=PORT");
      }
    }
    return byPort;
  }
}
