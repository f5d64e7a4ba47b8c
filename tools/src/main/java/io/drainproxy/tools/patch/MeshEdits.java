package io.drainproxy.tools.patch;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.objects.Mesh;
import io.drainproxy.tools.objects.Routing;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.Choice;
import io.drainproxy.tools.policy.Injection;
import io.drainproxy.tools.policy.ProxiedPort;
import io.drainproxy.tools.text.Words;
import io.drainproxy.tools.yaml.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the annotations by which Istio and Linkerd get on with the sidecar. */
record MeshEdits(Workload workload, Injection injection, ReplacedValues replaced) {

  private static final List<String> OTHER_PORT_LISTS =
      List.of("traffic.sidecar.istio.io/includeInboundPorts", "config.linkerd.io/opaque-ports");

  /** Takes the admin port out of the exclusions whose old values are not remembered. */
  static void remove(Workload workload, int adminPort, ReplacedValues replaced) {
    String port = Integer.toString(adminPort);
    for (Mesh mesh : Mesh.values()) {
      String key = mesh.skipKey();
      if (workload.listed(key).contains(port)
          && !replaced.remembers(ReplacedValues.annotationPath(key))) {
        replaced.annotateUnrecorded(
            key,
            Stream.of(workload.annotation(key).text().split(",", -1))
                .filter(item -> !item.strip().equals(port))
                .collect(Collectors.joining(",")));
      }
    }
  }

  void apply() {
    Stream.of(Mesh.values()).forEach(this::exclude);
    for (String key : OTHER_PORT_LISTS) {
      List<String> added = proxyPortsFor(inForce(key).text());
      if (!added.isEmpty()) {
        replaced.annotate(key, appended(inForce(key).text(), added));
      }
    }
    // A mesh's proxy that is an ordinary container is signalled at once, and would exit mid-drain.
    long seconds = injection.settings().budget().deadline().toSeconds() + Mesh.USUAL_LINGER_SECONDS;
    if (Mesh.ISTIO.isOrdinaryIn(workload)) {
      holdIstio(seconds);
    }
    if (Mesh.LINKERD.isOrdinaryIn(workload)
        && inForce(Mesh.LINKERD_WAIT).integer().orElse(0) < seconds) {
      replaced.annotate(Mesh.LINKERD_WAIT, Long.toString(seconds));
    }
  }

  /**
   * Through a mesh, the kubelet looks like a stranger. But a pod's list hides those of its
   * Namespace and of the whole mesh, so it is written only where a mesh is known to be, and repeats
   * them.
   */
  private void exclude(Mesh mesh) {
    Node own = workload.annotation(mesh.skipKey());
    Optional<String> chosen = injection.choices().get(Choice.skipsOf(mesh));
    if (!mesh.isIn(workload) && !inForce(mesh.skipKey()).isPresent() && chosen.isEmpty()) {
      return;
    }
    String old =
        mesh.skipped(workload)
            .orElse(mesh == Mesh.LINKERD && chosen.isEmpty() ? Mesh.LINKERD_USUAL_SKIPS : "");
    List<String> more = new ArrayList<>(Words.items(chosen.orElse("")));
    more.removeAll(Words.items(old));
    String list = appended(appended(old, more), proxyPortsFor(appended(old, more)));
    int admin = injection.settings().adminPort();
    String whole =
        Mesh.covers(list, admin) ? list : appended(list, List.of(Integer.toString(admin)));
    // Taking the port out again undoes this, and keeps what the user has added since.
    if (!whole.equals(list) && list.equals(own.text()) && own.isPresent() != list.isBlank()) {
      replaced.annotateUnrecorded(mesh.skipKey(), whole);
    } else {
      replaced.annotate(mesh.skipKey(), whole);
    }
  }

  /** What a list says of the app's port must hold for the one that now takes its traffic. */
  private List<String> proxyPortsFor(String list) {
    List<String> ports = new ArrayList<>();
    for (ProxiedPort proxied : injection.ports()) {
      if (injection.routing() == Routing.PORT
          && Mesh.covers(list, proxied.original())
          && !Mesh.covers(list, proxied.listen())) {
        ports.add(Integer.toString(proxied.listen()));
      }
    }
    return ports;
  }

  private static String appended(String list, List<String> items) {
    return Stream.concat(Stream.of(list).filter(text -> !text.isBlank()), items.stream())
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
        replaced.annotate(Mesh.ISTIO_CONFIG, config.put(Mesh.ISTIO_WAIT, seconds + "s").toString());
      }
    } catch (UserError e) {
      throw workload.error(
          written, "the annotation " + Mesh.ISTIO_CONFIG + " is not a YAML mapping");
    }
  }
}
