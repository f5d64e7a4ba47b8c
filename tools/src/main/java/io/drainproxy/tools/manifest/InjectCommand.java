package io.drainproxy.tools.manifest;

import io.drainproxy.config.Settings;
import io.drainproxy.config.UserError;
import io.drainproxy.tools.manifest.inject.InjectOptions;
import io.drainproxy.tools.manifest.inject.Injector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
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

  @Option(
      names = "--image",
      paramLabel = "IMAGE",
      description = "The sidecar's image. Default: " + InjectOptions.DEFAULT_IMAGE)
  @Nullable String image;

  @Option(
      names = "--ordinary",
      description = "Add an ordinary container, for clusters older than Kubernetes 1.33.")
  boolean ordinary;

  @Option(
      names = "--app-port-env",
      paramLabel = "[PORT=]NAME",
      description =
          "For a numeric targetPort: the variable that sets the app's port. The app moves, and the"
              + " proxy takes its number.")
  List<String> appPortVariables = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "A setting of the sidecar, such as grace-period=60 or balancer=alb.")
  Map<String, String> settings = new LinkedHashMap<>();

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

  @Option(names = "--replace-hooks", description = "Replace preStop hooks that do more than sleep.")
  boolean replaceHooks;

  @Mixin Editing editing = new Editing();

  @Override
  public void run() {
    if (image != null && !image.strip().matches("[\\w.:/@\\[\\]-]+")) {
      throw new UserError("--image: expected an image's name, not \"" + image + "\"");
    }
    InjectOptions options =
        new InjectOptions(
            Optional.ofNullable(image).map(String::strip),
            ordinary,
            variables(),
            appPortVariables(),
            skipPorts.stream().map(String::strip).toList(),
            skipContainers.stream().map(String::strip).toList(),
            replaceHooks);
    editing.run(spec.commandLine(), (_, notes) -> new Injector(options, notes)::inject);
  }

  private Map<String, String> variables() {
    Map<String, String> variables = new LinkedHashMap<>();
    settings.forEach(
        (key, value) -> {
          String bare = key.strip().toLowerCase(Locale.ROOT).replaceFirst("^drain[._]", "");
          if (bare.equals("ports") || bare.equals("config")) {
            throw new UserError(
                "--set " + key + ": inject works the ports out itself, and mounts no file");
          }
          variables.put(Settings.variableOf(bare), value.strip());
        });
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
