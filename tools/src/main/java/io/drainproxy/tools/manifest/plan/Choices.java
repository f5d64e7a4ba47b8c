package io.drainproxy.tools.manifest.plan;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.manifest.model.Marker;
import io.drainproxy.tools.manifest.model.Mesh;
import io.drainproxy.tools.manifest.model.Routing;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;

/** Reads the choices that an option and a pod's annotation can both make. */
public final class Choices {
  private Choices() {}

  /** Returns nothing for {@code auto}. The source names the option or annotation in an error. */
  public static Optional<Routing> routing(String source, String text) {
    return switch (plain(text)) {
      case "auto" -> Optional.empty();
      case "redirect" -> Optional.of(Routing.REDIRECT);
      case "port" -> Optional.of(Routing.PORT);
      default -> throw unexpected(source, "auto, redirect or port", text);
    };
  }

  public static HookSide side(String source, String text) {
    return switch (plain(text)) {
      case "before" -> HookSide.BEFORE;
      case "after" -> HookSide.AFTER;
      default -> throw unexpected(source, "before or after", text);
    };
  }

  public static Mesh mesh(String source, String text) {
    return switch (plain(text)) {
      case "istio" -> Mesh.ISTIO;
      case "linkerd" -> Mesh.LINKERD;
      default -> throw unexpected(source, "istio or linkerd", text);
    };
  }

  /** Returns the routing that is asked for, or nothing if it is left to {@code inject}. */
  static Optional<Routing> routingOf(Workload workload, InjectOptions options) {
    Optional<Routing> implied =
        Optional.of(Routing.PORT).filter(_ -> !options.appPortVariables().isEmpty());
    return annotated(workload, Marker.ROUTING, Choices::routing)
        .orElse(options.routing())
        .or(() -> implied);
  }

  static Optional<HookSide> sideOf(Workload workload) {
    return annotated(workload, Marker.KEEP_HOOKS, Choices::side);
  }

  /** Whether the pod's annotation {@code inject} is {@code true}, or is {@code false}. */
  static boolean injectIs(Workload workload, boolean value) {
    return plain(workload.choice(Marker.INJECT).text()).equals(Boolean.toString(value));
  }

  private static <T> Optional<T> annotated(
      Workload workload, Marker marker, BiFunction<String, String, T> parser) {
    Node value = workload.choice(marker);
    try {
      return Optional.of(value.text())
          .filter(text -> !text.isBlank())
          .map(text -> parser.apply(marker.key(), text));
    } catch (UserError e) {
      throw workload.error(value, String.valueOf(e.getMessage()));
    }
  }

  private static String plain(String text) {
    return text.strip().toLowerCase(Locale.ROOT);
  }

  private static UserError unexpected(String source, String expected, String text) {
    return new UserError("%s: expected %s, not \"%s\"".formatted(source, expected, text));
  }
}
