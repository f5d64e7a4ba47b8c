package io.drainproxy.tools.patch;

import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Marker;
import io.drainproxy.tools.objects.Route;
import io.drainproxy.tools.objects.Routing;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.ProxiedPort;
import io.drainproxy.tools.policy.plan.PortPlanner;
import io.drainproxy.tools.yaml.Node;
import java.util.Optional;

/** Hands one of the app's ports over to the proxy, for {@code port} routing. */
record PortEdits(Workload workload, ProxiedPort proxied, ReplacedValues replaced) {
  private static final int LONGEST_PORT_NAME = 15;
  private static final int FIRST_UNPRIVILEGED_PORT = 1024;
  private static final String UNPRIVILEGED_PORTS = "net.ipv4.ip_unprivileged_port_start";

  /** Gives Services their numbers back, once no pod behind them needs the name. */
  static void restoreServices(Workload workload) {
    for (Route route : workload.routes()) {
      Node service = route.service().root();
      if (service.get("metadata", "annotations", Marker.REPLACED.key()).isPresent()
          && route.selected().reversed().stream()
              .noneMatch(each -> each.routing().equals(Optional.of(Routing.PORT)))) {
        new ReplacedValues(service).undo();
      }
    }
  }

  void apply() {
    Container owner = workload.ownerOf(proxied.original()).orElseThrow();
    if (proxied.variable().isEmpty()) {
      PortPlanner.numericRoutes(workload, proxied.original()).forEach(this::targetByName);
    }
    workload.apps().forEach(this::aimCallsAtApp);
    owner.tcpPort(proxied.original()).ifPresent(declared -> handOver(owner, declared));
    proxied.variable().ifPresent(name -> moveApp(owner, name));
  }

  private void targetByName(Route route) {
    ReplacedValues ofService = new ReplacedValues(route.service().root());
    String path = "spec/ports/" + route.port().get("port").text() + "/targetPort";
    ofService.set(path, route.port(), Node.of(proxied.name()));
    ofService.save();
  }

  /** Probes must go on reaching the app itself: the proxy closes its port while it drains. */
  private void aimCallsAtApp(Container container) {
    for (Container.Call call : container.calls()) {
      Node port = call.handler().get("port");
      if (container.resolve(port).equals(Optional.of(proxied.original()))) {
        String path = ReplacedValues.pathOf(container, String.join("/", call.path()) + "/port");
        replaced.set(path, call.handler(), Node.of(proxied.app()));
      }
    }
  }

  private void handOver(Container owner, Node declared) {
    String name = proxied.name();
    if (!name.isEmpty()) {
      // Renamed, because "kubectl apply" cannot remove a field that it did not itself set.
      String kept = name.substring(0, Math.min(name.length(), LONGEST_PORT_NAME - 4));
      String renamed = ("app-" + kept).replaceFirst("-$", "");
      boolean inUse = workload.resolve(Node.of(renamed)).isPresent();
      declared.put("name", inUse ? "app-" + proxied.app() : renamed);
    }
    String path = ReplacedValues.pathOf(owner, "ports/" + proxied.app() + "/containerPort");
    replaced.set(path, declared, Node.of(proxied.app()));
  }

  private void moveApp(Container owner, String name) {
    String port = Integer.toString(proxied.app());
    Node existing = owner.node().get("env").named(name);
    if (existing.isPresent()) {
      String moved =
          PortPlanner.mentionOf(proxied.original())
              .matcher(existing.get("value").text())
              .replaceAll(port);
      replaced.set(
          ReplacedValues.pathOf(owner, "env/" + name + "/value"), existing, Node.of(moved));
    } else {
      replaced.addNamed(ReplacedValues.pathOf(owner, "env"), owner.node(), named(name, port));
    }

    if (proxied.listen() < FIRST_UNPRIVILEGED_PORT) {
      allowLowPorts();
    }
  }

  /** The proxy is not root. Every Pod Security level allows this sysctl. */
  private void allowLowPorts() {
    replaced.rememberIfEmpty("spec/securityContext");
    Node context = workload.spec().mappingAt("securityContext");
    if (!context.get("sysctls").named(UNPRIVILEGED_PORTS).isPresent()) {
      replaced.addNamed("spec/securityContext/sysctls", context, named(UNPRIVILEGED_PORTS, "0"));
    }
  }

  private static Node named(String name, String value) {
    return Node.mapping().put("name", name).put("value", value);
  }
}
