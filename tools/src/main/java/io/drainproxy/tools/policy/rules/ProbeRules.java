package io.drainproxy.tools.policy.rules;

import io.drainproxy.config.PortMapping;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Mesh;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.yaml.Node;
import java.util.Optional;
import java.util.Set;

/** Whether each probe asks the right process the right question. */
final class ProbeRules {
  private static final Set<String> GATES = Set.of("readinessProbe", "startupProbe");

  private final Subject subject;
  private final Container container;
  private final Node handler;
  private final String probe;

  private ProbeRules(Subject subject, Container container, Container.Call call) {
    this.subject = subject;
    this.container = container;
    this.handler = call.handler();
    this.probe = call.path().getFirst();
  }

  static void check(Subject subject) {
    for (Container container : subject.workload().containers()) {
      container.calls().stream()
          .filter(Container.Call::isProbe)
          .forEach(call -> new ProbeRules(subject, container, call).check());
    }
    if (!subject.isRedirected() && subject.read().knows("ports") && !isAwaited(subject)) {
      subject
          .findings()
          .risk(
              subject.proxy().node(),
              "no-readiness",
              "no probe waits for the sidecar, so a new pod gets requests before the proxy listens",
              "give the sidecar a startupProbe with httpGet: {path: /live, port: %d}"
                  .formatted(subject.settings().metricsPort()));
    }
  }

  /** Beside a mesh's ordinary proxy there can be no startup probe, so none is asked for. */
  private static boolean isAwaited(Subject subject) {
    Workload workload = subject.workload();
    return subject.settings().ports().isEmpty()
        || GATES.stream().anyMatch(gate -> subject.proxy().node().get(gate).isPresent())
        || Mesh.ordinaryIn(workload).isPresent()
        || workload.containers().stream()
            .anyMatch(each -> each.calls().stream().anyMatch(call -> awaits(subject, each, call)));
  }

  private static boolean awaits(Subject subject, Container container, Container.Call call) {
    return GATES.contains(call.path().getFirst())
        && container
            .resolve(call.handler().get("port"))
            .filter(subject.settings().ownPorts()::containsKey)
            .isPresent();
  }

  private void check() {
    Optional<Integer> port = container.resolve(handler.get("port"));
    if (port.isEmpty()) {
      // Any other name was missing before the sidecar came, and is left to PortRules.
      if (container.equals(subject.proxy())
          || subject.proxy().resolve(handler.get("port")).isPresent()) {
        fault(
            "port",
            "is aimed at the name %s, which this container's own ports lack"
                .formatted(handler.get("port")),
            "write the port's number");
      }
    } else if (subject.read().knows("metrics.port") && subject.read().knows("admin.port")) {
      if (container.name().equals(subject.proxy().name())) {
        ofProxy(port.get());
      } else {
        ofApp(port.get());
      }
    }
  }

  private void ofProxy(int port) {
    int metrics = subject.settings().metricsPort();
    String wanted = isReadiness() ? "/ready" : "/live";
    String fix = "use httpGet: {path: %s, port: %d}".formatted(wanted, metrics);
    String path = Container.pathOf(handler);
    if (port != metrics) {
      fault(
          "port",
          "is aimed at port %d, not at the one that serves %s".formatted(port, wanted),
          fix);
    } else if (!path.equals(wanted) && (isReadiness() || handler.get("path").isPresent())) {
      wrongPath(path, fix);
    }
  }

  private void wrongPath(String path, String fix) {
    if (isReadiness()) {
      fault("path", "does not ask for /ready, so the pod stays ready while it drains", fix);
    } else if (!path.equals("/ready")) {
      fault("path", "asks for " + path + ", which is not the proxy's health", fix);
    } else if (probe.equals("livenessProbe")) {
      fault("path", "asks for /ready, so the proxy is killed whenever the app is down", fix);
    } else if (container.isInit()) {
      fault("path", "waits for the app, which starts only after this probe passes", fix);
    }
  }

  private void ofApp(int port) {
    if (port == subject.settings().adminPort()) {
      fault("port", "is aimed at the proxy's admin port", "aim it at the app's own port");
    }
    if (isReadiness() || !subject.read().knows("ports")) {
      return;
    }
    for (PortMapping mapping : subject.settings().ports()) {
      // An app behind a Unix socket has no port of its own to offer.
      if (mapping.listen() == port && mapping.app() instanceof PortMapping.Tcp) {
        fault(
            "port",
            "goes through the proxy, so a drain or a restart of the proxy would kill the app",
            "write port: " + mapping.app());
      }
    }
  }

  private boolean isReadiness() {
    return probe.equals("readinessProbe");
  }

  private void fault(String field, String problem, String fix) {
    subject.fault(
        handler.get(field),
        "probe",
        "the %s of container %s %s".formatted(probe, container.name(), problem),
        fix);
  }
}
