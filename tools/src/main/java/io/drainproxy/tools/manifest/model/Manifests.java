package io.drainproxy.tools.manifest.model;

import io.drainproxy.tools.manifest.yaml.Node;
import io.drainproxy.tools.manifest.yaml.YamlFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** All the objects of all the input, linked to one another. */
public final class Manifests {
  private final List<Resource> resources = new ArrayList<>();
  private final Map<List<String>, Node> configMaps = new HashMap<>();
  private final SettingsCache settings = new SettingsCache();
  private final List<Workload> workloads;

  public Manifests(List<YamlFile> files) {
    files.forEach(file -> file.documents().forEach(this::collect));
    workloads = resources.stream().flatMap(resource -> Workload.of(resource).stream()).toList();
    PodIndex pods = new PodIndex(workloads);
    for (Resource resource : resources) {
      switch (resource.type()) {
        case "Service" -> linkService(resource, pods);
        case "networking.k8s.io/NetworkPolicy" -> linkPolicy(resource, pods);
        case "ConfigMap" ->
            configMaps.put(
                List.of(resource.namespace(), resource.name()), resource.root().get("data"));
        default -> {}
      }
    }
  }

  public List<Workload> workloads() {
    return workloads;
  }

  public boolean isEmpty() {
    return resources.isEmpty();
  }

  /** Returns the objects that have a pod template, but are of no kind that is known here. */
  public List<Resource> unknownWorkloads() {
    return resources.stream()
        .filter(each -> each.root().get("spec", "template", "spec", Container.ORDINARY).isPresent())
        .filter(each -> Workload.of(each).isEmpty())
        .toList();
  }

  /** Returns the data of a ConfigMap that a workload refers to, if it is in the input. */
  public Optional<Node> configMap(Workload user, String name) {
    return Optional.ofNullable(configMaps.get(List.of(user.resource().namespace(), name)))
        .or(() -> Optional.ofNullable(configMaps.get(List.of("", name))));
  }

  SettingsCache settings() {
    return settings;
  }

  private void collect(Node document) {
    document.items().forEach(this::collect);
    if (document.get("kind").text().endsWith("List")) {
      collect(document.get("items"));
    } else if (document.get("kind").isPresent()) {
      resources.add(new Resource(document));
    }
  }

  private static void linkService(Resource service, PodIndex pods) {
    Node spec = service.root().get("spec");
    if (spec.get("selector").entries().isEmpty()) {
      return;
    }
    for (Workload workload : pods.select(service.namespace(), spec.get("selector"))) {
      spec.get("ports").items().forEach(port -> workload.routes().add(new Route(service, port)));
    }
  }

  private static void linkPolicy(Resource policy, PodIndex pods) {
    Node selector = policy.root().get("spec", "podSelector");
    for (Workload workload : pods.select(policy.namespace(), selector.get("matchLabels"))) {
      if (PodIndex.meets(workload, selector.get("matchExpressions"))) {
        workload.policies().add(new Policy(policy));
      }
    }
  }
}
