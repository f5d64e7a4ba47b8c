package io.drainproxy.tools.manifest;

import io.drainproxy.config.Settings;
import io.drainproxy.config.UserError;
import io.drainproxy.tools.manifest.model.Routing;
import io.drainproxy.tools.manifest.model.SidecarImage;
import io.drainproxy.tools.manifest.plan.InjectOptions;
import io.drainproxy.tools.manifest.plan.Size;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that describe the sidecar itself, for {@code inject} and {@code install}. */
public final class SidecarOptions {
  @Option(
      names = "--image",
      paramLabel = "IMAGE",
      completionCandidates = DefaultImage.class,
      description = "The sidecar's image. Default: ${COMPLETION-CANDIDATES}")
  @Nullable String image;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "A setting of the sidecar, such as grace-period=60 or balancer=alb.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--cpu",
      paramLabel = "REQUEST[:LIMIT]",
      description = "The sidecar's CPU. Default: 50m, with a limit only where the pod needs one.")
  @Nullable String cpu;

  @Option(
      names = "--memory",
      paramLabel = "REQUEST[:LIMIT]",
      description = "The sidecar's memory. Default: 64Mi:256Mi.")
  @Nullable String memory;

  /** An annotation can hold only a constant, and the build sets this name. */
  static final class DefaultImage implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return List.of(SidecarImage.DEFAULT.name()).iterator();
    }
  }

  /** Returns what {@code inject} would make of these options and a routing, with no others. */
  public InjectOptions alone(Optional<Routing> routing) {
    return new InjectOptions(
        image(),
        routing,
        false,
        variables(),
        Map.of(),
        List.of(),
        List.of(),
        false,
        Optional.empty(),
        sizes());
  }

  Optional<String> image() {
    if (image != null && !image.strip().matches("[\\w.:/@\\[\\]-]+")) {
      throw new UserError("--image: expected an image's name, not \"" + image + "\"");
    }
    return Optional.ofNullable(image).map(String::strip);
  }

  Map<String, Size> sizes() {
    Map<String, Size> sizes = new LinkedHashMap<>();
    if (cpu != null) {
      sizes.put(Size.CPU, Size.parse(Size.CPU, cpu));
    }
    if (memory != null) {
      sizes.put(Size.MEMORY, Size.parse(Size.MEMORY, memory));
    }
    return sizes;
  }

  Map<String, String> variables() {
    Map<String, String> variables = new LinkedHashMap<>();
    settings.forEach(
        (key, value) -> {
          String bare = key.strip().toLowerCase(Locale.ROOT).replaceFirst("^drain[._]", "");
          if (bare.equals("ports") || bare.equals("config")) {
            throw new UserError(
                "--set " + key + ": inject works the ports out itself, and mounts no file");
          }
          if (Settings.variableOf(bare).equals(Settings.variableOf("redirect.user"))) {
            throw new UserError("--set " + key + ": inject takes it from the sidecar's runAsUser");
          }
          if (bare.equals("routing")) {
            throw new UserError("--set " + key + ": choose the routing with --routing");
          }
          variables.put(Settings.variableOf(bare), value.strip());
        });
    return variables;
  }
}
