package io.drainproxy.tools.objects;

import io.drainproxy.tools.yaml.Node;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The policies that know pods by a port. A NetworkPolicy is followed to the pods that it means. Of
 * any other kind, it is only seen that it mentions the number.
 */
public final class PortPolicies {
  private static final String EVERY_NAMESPACE = "";
  private static final String NETWORK_POLICY = "networking.k8s.io/NetworkPolicy";
  private static final Pattern OTHER_KINDS =
      Pattern.compile(".*Policy|.*(istio|linkerd)\\.io/(PeerAuthentication|Sidecar|Server)");
  private static final Pattern NUMBERS = Pattern.compile("\\d{1,5}([:-]\\d{1,5})?");

  /** A place where a policy names a port. */
  public record Mention(Resource policy, Node at) {
    /** Whether the policy is known to be about this workload. */
    public boolean isCertain() {
      return policy.type().equals(NETWORK_POLICY);
    }

    public boolean isOfMesh() {
      return policy.type().matches(".*(istio|linkerd)\\.io/.*");
    }
  }

  private record Rule(Resource policy, List<Node> ports) {}

  private final PodIndex pods;
  private final Map<Workload, List<Rule>> rules = new HashMap<>();
  private final Map<String, Map<String, Mention>> byNumber = new HashMap<>();

  PortPolicies(List<Resource> resources, PodIndex pods) {
    this.pods = pods;
    for (Resource resource : resources) {
      if (resource.type().equals(NETWORK_POLICY)) {
        follow(resource);
      } else if (OTHER_KINDS.matcher(resource.type()).matches()) {
        List.of("spec", "specs").forEach(key -> scan(resource, resource.root().get(key)));
      }
    }
  }

  /** Returns the policies that name the app's port, and not the one that the proxy takes for it. */
  public List<Mention> missing(Workload workload, int app, int proxy, String proxyName) {
    List<Mention> found = new ArrayList<>();
    for (Rule rule : rules.getOrDefault(workload, List.of())) {
      if (rule.ports.stream()
          .noneMatch(it -> covers(it, proxy) || it.get("port").text().equals(proxyName))) {
        rule.ports.stream()
            .filter(it -> covers(it, app) || workload.resolve(it.get("port")).orElse(0) == app)
            .forEach(it -> found.add(new Mention(rule.policy, it.get("port"))));
      }
    }
    Map<String, Mention> others = new TreeMap<>(byNumber.getOrDefault("" + app, Map.of()));
    others.keySet().removeAll(byNumber.getOrDefault("" + proxy, Map.of()).keySet());
    found.addAll(others.values());
    return found;
  }

  /** Returns the NetworkPolicies that know a port of a workload by its name. */
  public Stream<Resource> naming(Workload workload, String name) {
    return rules.getOrDefault(workload, List.of()).stream()
        .filter(rule -> rule.ports.stream().anyMatch(it -> it.get("port").text().equals(name)))
        .map(Rule::policy);
  }

  private static boolean covers(Node entry, int port) {
    int first = entry.get("port").integer().orElse(Integer.MAX_VALUE);
    return first <= port && port <= Math.max(first, entry.get("endPort").integer().orElse(0));
  }

  private void scan(Resource policy, Node node) {
    if (NUMBERS.matcher(node.text()).matches()) {
      for (String number : node.text().split("[:-]", -1)) {
        byNumber
            .computeIfAbsent(number, _ -> new HashMap<>())
            .putIfAbsent(policy.namespace() + "/" + policy, new Mention(policy, node));
      }
    }
    Stream.of(node.keys(), node.entries().values(), node.items())
        .flatMap(Collection::stream)
        .forEach(child -> scan(policy, child));
  }

  private void follow(Resource policy) {
    Node spec = policy.root().get("spec");
    for (Node rule : spec.get("ingress").items()) {
      add(policy, rule, policy.namespace(), spec.get("podSelector"));
    }
    for (Node rule : spec.get("egress").items()) {
      if (rule.get("to").isEmpty()) {
        add(policy, rule, EVERY_NAMESPACE, Node.mapping());
      }
      for (Node peer : rule.get("to").items()) {
        // Of a namespace's labels only its name is sure to be known, so any other may match.
        Node selector = peer.get("namespaceSelector");
        String named = selector.get("matchLabels", "kubernetes.io/metadata.name").text();
        if (!peer.get("ipBlock").isPresent()) {
          add(
              policy,
              rule,
              selector.isPresent() ? named : policy.namespace(),
              peer.get("podSelector"));
        }
      }
    }
  }

  /** An entry that gives only the protocol admits every port. */
  private void add(Resource policy, Node rule, String namespace, Node selector) {
    List<Node> ports = rule.get("ports").items().stream().filter(Container::isTcp).toList();
    if (!ports.isEmpty() && ports.stream().allMatch(entry -> entry.get("port").isPresent())) {
      for (Workload workload : pods.match(namespace, selector)) {
        rules.computeIfAbsent(workload, _ -> new ArrayList<>()).add(new Rule(policy, ports));
      }
    }
  }
}
