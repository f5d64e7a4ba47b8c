package io.drainproxy.tools.manifest.inject;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.manifest.model.Mesh;
import io.drainproxy.tools.manifest.model.Routing;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.plan.Front;
import io.drainproxy.tools.manifest.plan.Plan;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the annotations by which Istio and Linkerd get on with the sidecar. */
public record MeshEdits(Workload workload, Plan plan, Changes changes, Notes notes) {
  /** Ports that a mesh leaves alone. Through a mesh, the kubelet looks like a stranger. */
  public static final List<String> EXCLUSIONS =
      List.of(
          "traffic.sidecar.istio.io/excludeInboundPorts", "config.linkerd.io/skip-inbound-ports");

  private static final List<String> OTHER_PORT_LISTS =
      List.of("traffic.sidecar.istio.io/includeInboundPorts", "config.linkerd.io/opaque-ports");

  /** Takes the admin port out of the exclusions whose old values are not remembered. */
  static void remove(Workload workload, int adminPort, Changes changes) {
    String port = Integer.toString(adminPort);
    for (String key : EXCLUSIONS) {
      if (workload.listed(key).contains(port) && !changes.remembers(Changes.annotationPath(key))) {
        changes.annotateUnrecorded(
            key,
            Stream.of(workload.annotation(key).text().split(",", -1))
                .filter(item -> !item.strip().equals(port))
                .collect(Collectors.joining(",")));
      }
    }
  }

  void apply() {
    EXCLUSIONS.forEach(this::exclude);
    for (String key : OTHER_PORT_LISTS) {
      List<String> added = proxyPortsFor(inForce(key));
      if (!added.isEmpty()) {
        changes.annotate(key, appended(inForce(key), added));
      }
    }
    // A mesh's proxy that is an ordinary container is signalled at once, and would exit mid-drain.
    long seconds = plan.settings().budget().deadline().toSeconds() + Mesh.USUAL_LINGER_SECONDS;
    if (Mesh.ISTIO.isOrdinaryIn(workload)) {
      holdIstio(seconds);
    }
    if (Mesh.LINKERD.isOrdinaryIn(workload)
        && inForce(Mesh.LINKERD_WAIT).integer().orElse(0) < seconds) {
      changes.annotate(Mesh.LINKERD_WAIT, Long.toString(seconds));
    }
    if (Mesh.ordinaryIn(workload).isPresent()) {
      dropStartupProbe();
    }
  }

  /** The mesh sends the probe to its own proxy, which starts only once that probe has passed. */
  private void dropStartupProbe() {
    workload
        .proxy()
        .filter(proxy -> proxy.isInit() && proxy.node().get("startupProbe", "httpGet").isPresent())
        .ifPresent(proxy -> proxy.node().remove("startupProbe"));
  }

  private void exclude(String key) {
    Node old = inForce(key);
    List<String> added = proxyPortsFor(old);
    boolean onlyAdmin = added.isEmpty();
    int admin = plan.settings().adminPort();
    if (!covers(old, admin)) {
      added.add(Integer.toString(admin));
    }
    Node own = workload.annotation(key);
    boolean appendsToOwn = own.isPresent() ? !own.text().isBlank() : !old.isPresent();
    if (onlyAdmin && !added.isEmpty() && appendsToOwn) {
      changes.annotateUnrecorded(key, appended(old, added));
    } else {
      changes.annotate(key, appended(old, added));
    }
  }

  /** What a list says of the app's port must hold for the one that now takes its traffic. */
  private List<String> proxyPortsFor(Node list) {
    List<String> ports = new ArrayList<>();
    for (Front front : plan.fronts()) {
      if (plan.routing() == Routing.PORT
          && covers(list, front.original())
          && !covers(list, front.listen())) {
        ports.add(Integer.toString(front.listen()));
      }
    }
    return ports;
  }

  private static boolean covers(Node list, int port) {
    return Workload.itemsOf(list).stream()
        .filter(item -> item.matches("\\d{1,5}(-\\d{1,5})?"))
        .map(item -> Stream.of(item.split("-", -1)).map(Integer::valueOf).toList())
        .anyMatch(range -> range.getFirst() <= port && port <= range.getLast());
  }

  private static String appended(Node list, List<String> items) {
    return Stream.concat(Stream.of(list.text()).filter(text -> !text.isBlank()), items.stream())
        .collect(Collectors.joining(","));
  }

  private Node inForce(String key) {
    return Mesh.inForce(workload, key);
  }

  private void holdIstio(long seconds) {
    Node written = workload.annotation(Mesh.ISTIO_CONFIG);
    Node config;
    try {
      config = Node.parse("", written.text());
      if (!config.get(Mesh.ISTIO_WAIT).isPresent()
          && !written.text().contains("EXIT_ON_ZERO_ACTIVE")) {
        changes.annotate(Mesh.ISTIO_CONFIG, config.put(Mesh.ISTIO_WAIT, seconds + "s").toString());
        return;
      }
    } catch (UserError e) {
      throw workload.error(
          written, "the annotation " + Mesh.ISTIO_CONFIG + " is not a YAML mapping");
    }
    notes.add(
        workload,
        written,
        "it says itself when Istio's proxy exits; a drain may need it for %ds".formatted(seconds));
  }
}
