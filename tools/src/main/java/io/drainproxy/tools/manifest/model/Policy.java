package io.drainproxy.tools.manifest.model;

import io.drainproxy.tools.manifest.yaml.Node;
import java.util.List;
import java.util.Optional;

/** A NetworkPolicy that selects a workload. */
public record Policy(Resource resource) {
  /**
   * Returns the port of an ingress rule that lets its peers reach the app's port by number, and
   * would not let them reach the proxy in front of it.
   */
  public Optional<Node> ruleThatMisses(Workload workload, int app, int proxy) {
    for (Node rule : resource.root().get("spec", "ingress").items()) {
      List<Node> ports = rule.get("ports").items().stream().filter(Container::isTcp).toList();
      Optional<Node> forApp = ports.stream().filter(p -> admits(workload, p, app)).findFirst();
      if (forApp.isPresent() && ports.stream().noneMatch(p -> admits(workload, p, proxy))) {
        return forApp;
      }
    }
    return Optional.empty();
  }

  private static boolean admits(Workload workload, Node entry, int port) {
    if (!entry.get("port").isPresent()) {
      return true;
    }
    return workload
        .resolve(entry.get("port"))
        .filter(first -> first <= port && port <= entry.get("endPort").integer().orElse(first))
        .isPresent();
  }
}
