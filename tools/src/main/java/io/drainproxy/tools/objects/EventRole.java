package io.drainproxy.tools.objects;

import io.drainproxy.config.Owner;
import io.drainproxy.config.Settings;
import io.drainproxy.tools.yaml.Node;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The Role and the RoleBinding that let one workload's sidecar record its drains as Events. */
public record EventRole(Workload workload) {
  public static final String SWITCH = Settings.variableOf("report.events");

  /** The volume that gives the sidecar, and no other container, the service account's token. */
  public static final String VOLUME = "drain-proxy-events";

  public static final String ROLE = "Role";
  public static final String BINDING = "RoleBinding";

  /** Whether {@code inject} has set the pod up for Events. */
  public boolean isWanted() {
    return workload
        .proxy()
        .filter(it -> it.node().get("volumeMounts").named(VOLUME).isPresent())
        .isPresent();
  }

  public String name() {
    Resource resource = workload.resource();
    String kind = resource.root().get("kind").text().toLowerCase(Locale.ROOT);
    return VOLUME + "-" + kind + "-" + resource.name();
  }

  /** Finds its {@link #ROLE} or its {@link #BINDING} in the input. */
  public Optional<Resource> find(String kind) {
    return workload.tree().find(kind, workload.resource().namespace(), name());
  }

  /** Returns nothing for a workload whose name the cluster is yet to make up. */
  public Optional<Owner> owner() {
    try {
      return Optional.of(workload.resource())
          .filter(resource -> resource.root().get("metadata", "name").isPresent())
          .map(resource -> Owner.parse(resource.toString()));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  public String serviceAccount() {
    return Stream.of("serviceAccountName", "serviceAccount")
        .map(field -> workload.spec().get(field).text())
        .filter(name -> !name.isEmpty())
        .findFirst()
        .orElse("default");
  }

  /** It may create Events, and read this one workload for its uid. */
  public Node role() {
    Node rules = Node.sequence().add(rule("", "events", "create"));
    owner()
        .ifPresent(
            it ->
                rules.add(
                    rule(it.group(), it.resource(), "get")
                        .put("resourceNames", Node.of(List.of(it.name())))));
    return object("Role").put("rules", rules);
  }

  /** A subject without a namespace is in the binding's own. */
  public Node binding() {
    Node role =
        Node.mapping()
            .put("apiGroup", "rbac.authorization.k8s.io")
            .put("kind", "Role")
            .put("name", name());
    Node subject = Node.mapping().put("kind", "ServiceAccount").put("name", serviceAccount());
    return object("RoleBinding").put("roleRef", role).put("subjects", Node.sequence().add(subject));
  }

  private Node object(String kind) {
    Node metadata = Node.mapping().put("name", name());
    if (!workload.resource().namespace().isEmpty()) {
      metadata.put("namespace", workload.resource().namespace());
    }
    return Node.mapping()
        .put("apiVersion", "rbac.authorization.k8s.io/v1")
        .put("kind", kind)
        .put("metadata", metadata);
  }

  private static Node rule(String group, String resource, String verb) {
    return Node.mapping()
        .put("apiGroups", Node.of(List.of(group)))
        .put("resources", Node.of(List.of(resource)))
        .put("verbs", Node.of(List.of(verb)));
  }
}
