package io.drainproxy.tools.manifest.inject;

import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One port that the proxy is put in front of.
 *
 * @param original where the app listened before
 * @param app where the app listens afterwards
 * @param variable the app's variable that moves it, if the proxy takes its number
 */
record Front(int original, int listen, int app, Optional<String> variable) {
  private static final int LONGEST_PORT_NAME = 15;
  private static final int FIRST_UNPRIVILEGED_PORT = 1024;
  private static final String UNPRIVILEGED_PORTS = "net.ipv4.ip_unprivileged_port_start";

  /** Changes the app's side, and returns the port for the proxy to declare. */
  Node apply(Workload workload, Changes changes, Notes notes) {
    Container owner =
        workload
            .ownerOf(original)
            .orElseThrow(
                () ->
                    workload.error(
                        workload.spec().get(Container.ORDINARY),
                        "cannot tell which container listens on %d; list it under that one's ports"
                            .formatted(original)));
    workload.apps().forEach(container -> aimCallsAtApp(container, changes));
    Node proxyPort = Node.mapping();
    for (Node declared : owner.ports()) {
      if (Container.numberOf(declared) != original) {
        continue;
      }
      if (Container.isTcp(declared)) {
        handOver(workload, owner, declared, proxyPort, changes);
      } else if (variable.isPresent()) {
        throw workload.error(
            declared,
            "port %d also takes %s, which would move with the app, and the proxy relays only TCP"
                .formatted(original, declared.get("protocol").text()));
      }
      if (declared.get("hostPort").isPresent()) {
        notes.add(workload, declared, "traffic to its hostPort bypasses the proxy");
      }
    }
    variable.ifPresent(name -> moveApp(workload, owner, name, changes, notes));
    return proxyPort.put("containerPort", listen);
  }

  /** Probes must go on reaching the app itself: the proxy closes its port while it drains. */
  private void aimCallsAtApp(Container container, Changes changes) {
    for (Container.Call call : container.calls()) {
      Node port = call.handler().get("port");
      if (container.resolve(port).equals(Optional.of(original))) {
        String path = Changes.pathOf(container, String.join("/", call.path()) + "/port");
        changes.set(path, call.handler(), Node.of(app));
      }
    }
  }

  private void handOver(
      Workload workload, Container owner, Node declared, Node proxyPort, Changes changes) {
    String name = declared.get("name").text();
    if (!name.isEmpty() && !proxyPort.get("name").isPresent()) {
      proxyPort.put("name", name);
      // Renamed, because "kubectl apply" cannot remove a field that it did not itself set.
      String kept = name.substring(0, Math.min(name.length(), LONGEST_PORT_NAME - 4));
      String renamed = ("app-" + kept).replaceFirst("-$", "");
      declared.put("name", workload.resolve(Node.of(renamed)).isPresent() ? "app-" + app : renamed);
    }
    changes.set(Changes.pathOf(owner, "ports/" + app + "/containerPort"), declared, Node.of(app));
  }

  private void moveApp(
      Workload workload, Container owner, String name, Changes changes, Notes notes) {
    Pattern number = Pattern.compile("(?<![\\w.])" + original + "(?![\\w.])");
    Node existing = owner.node().get("env").named(name);
    String value = existing.get("value").text();
    if (!existing.isPresent()) {
      changes.addNamed(Changes.pathOf(owner, "env"), owner.node(), name, Integer.toString(app));
    } else if (number.matcher(value).find()) {
      Node moved = Node.of(number.matcher(value).replaceAll(Integer.toString(app)));
      changes.set(Changes.pathOf(owner, "env/" + name + "/value"), existing, moved);
    } else {
      throw workload.error(
          existing,
          "cannot move the app with %s: its value must be written here and hold the port %d"
              .formatted(name, original));
    }
    notes.add(workload, owner.node(), "the app moves to port %d, set by %s".formatted(app, name));
    if (owner.commandLine().stream().anyMatch(word -> number.matcher(word).find())) {
      notes.add(
          workload,
          owner.node(),
          "its command still mentions %d; if that is its port, write $(%s)"
              .formatted(original, name));
    }
    if (listen < FIRST_UNPRIVILEGED_PORT) {
      allowLowPorts(workload, changes);
    }
  }

  /** The proxy is not root. Every Pod Security level allows this sysctl. */
  private static void allowLowPorts(Workload workload, Changes changes) {
    changes.rememberIfEmpty("spec/securityContext");
    Node context = workload.spec().mappingAt("securityContext");
    if (!context.get("sysctls").named(UNPRIVILEGED_PORTS).isPresent()) {
      changes.addNamed("spec/securityContext/sysctls", context, UNPRIVILEGED_PORTS, "0");
    }
  }

  /** Returns the pair as the {@code ports} setting writes it. */
  @Override
  public String toString() {
    return listen + ":" + app;
  }
}
