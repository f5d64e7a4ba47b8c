package io.drainproxy.tools.manifest.inject;

import io.drainproxy.config.PortMapping;
import io.drainproxy.config.Settings;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Manifests;
import io.drainproxy.tools.manifest.model.ProxySettings;
import io.drainproxy.tools.manifest.model.Route;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.Optional;

/** Takes the sidecar out of workloads, whether it was injected or written by hand. */
public final class Uninjector {
  private final Manifests manifests;
  private final Notes notes;

  public Uninjector(Manifests manifests, Notes notes) {
    this.manifests = manifests;
    this.notes = notes;
  }

  public void uninject(Workload workload) {
    if (!workload.isOwned()) {
      workload.proxy().ifPresent(proxy -> remove(workload, proxy));
    }
  }

  private void remove(Workload workload, Container proxy) {
    ProxySettings read = new ProxySettings(manifests, workload, proxy);
    Settings settings =
        read.settings()
            .filter(_ -> read.knows("ports"))
            .orElseThrow(
                () ->
                    workload.error(
                        read.sourceOf("ports"),
                        "cannot tell which ports to give back to the app; see drain-proxy check"));
    workload.spec().get(proxy.list()).removeItems(proxy.node()::equals);
    workload.spec().prune(proxy.list());
    for (Container app : workload.apps()) {
      if (app.hasDrainHook()) {
        app.node().get("lifecycle").remove("preStop");
        app.node().prune("lifecycle");
      }
    }
    for (String key : Annotations.MESH_EXCLUSIONS) {
      Annotations.removeItem(workload, key, Integer.toString(settings.adminPort()));
    }
    settings.ports().forEach(mapping -> giveNameBack(workload, proxy, mapping));
    if (!Changes.movedApp(workload)) {
      workload.routes().forEach(route -> requireAnswer(workload, route, settings));
    }
    Changes.undo(workload);
    notes.add(workload, "uninjected");
  }

  private static void giveNameBack(Workload workload, Container proxy, PortMapping mapping) {
    String name = proxy.tcpPort(mapping.listen()).map(port -> port.get("name").text()).orElse("");
    if (name.isEmpty()) {
      return;
    }
    if (!(mapping.app() instanceof PortMapping.Tcp(int port))) {
      throw workload.error(proxy.node(), "the app listens on a Unix socket; give it a port first");
    }
    Container owner =
        workload
            .ownerOf(port)
            .orElseThrow(
                () -> workload.error(proxy.node(), "no container lists the app's port " + port));
    if (owner.tcpPort(port).isEmpty()) {
      owner.node().sequenceAt("ports").add(Node.mapping().put("containerPort", port));
    }
    Node declared = owner.tcpPort(port).orElseThrow();
    for (Container.Call call : owner.calls()) {
      if (call.handler().get("port").equals(declared.get("name"))) {
        call.handler().put("port", name);
      }
    }
    declared.put("name", name);
  }

  /** A Service that has the proxy's number would be left with nothing behind it. */
  private static void requireAnswer(Workload workload, Route route, Settings settings) {
    Optional<Integer> target = route.target().integer();
    for (PortMapping mapping : settings.ports()) {
      if (route.isTcp() && target.equals(Optional.of(mapping.listen()))) {
        throw workload.error(
            route.target(),
            "%s targets the proxy's port %d by number; first set its targetPort to %s, the app's"
                .formatted(route.service(), mapping.listen(), mapping.app()));
      }
    }
  }
}
