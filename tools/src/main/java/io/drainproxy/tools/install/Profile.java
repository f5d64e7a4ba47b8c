package io.drainproxy.tools.install;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.objects.Marker;
import io.drainproxy.tools.yaml.Node;
import java.util.List;
import java.util.Locale;

/** Names one set of policies, so that namespaces can choose between several by their label. */
record Profile(String name) {
  static final String DEFAULT = "default";

  private static final String PRODUCT = "drain-proxy";

  /** The second is what fingers used to Istio and Linkerd type. */
  private static final List<String> YES = List.of("true", "enabled");

  static Profile parse(String text) {
    String name = text.strip().toLowerCase(Locale.ROOT);
    if (!name.matches("[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?")) {
      throw new UserError(
          "--profile: expected up to 40 letters, digits and dashes, not \"%s\"".formatted(text));
    }
    if (YES.contains(name) || List.of("false", "disabled").contains(name)) {
      throw new UserError(
          "--profile: as a namespace's label, \"%s\" has a meaning already".formatted(name));
    }
    return new Profile(name);
  }

  String policyName() {
    return name.equals(DEFAULT) ? PRODUCT : name + "." + PRODUCT;
  }

  /** Returns the values of a namespace's label that choose this profile. */
  List<String> labelValues() {
    return name.equals(DEFAULT) ? YES : List.of(name);
  }

  String namespaceLabel() {
    return Marker.INJECT.key() + "=" + labelValues().getFirst();
  }

  Node objectLabels() {
    return productLabels().put("app.kubernetes.io/instance", name);
  }

  static Node productLabels() {
    return Node.mapping().put("app.kubernetes.io/name", PRODUCT);
  }
}
