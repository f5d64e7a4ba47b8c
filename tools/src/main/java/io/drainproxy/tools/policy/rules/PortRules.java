package io.drainproxy.tools.policy.rules;

import io.drainproxy.config.PortMapping;
import io.drainproxy.config.Settings;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Route;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.Finding.Severity;
import io.drainproxy.tools.yaml.Node;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Whether Services and probes lead to ports that are there, in a pod with or without a sidecar. */
final class PortRules {
  private final Findings findings;
  private final Workload workload;
  private final Optional<Settings> sidecar;

  private PortRules(Findings findings) {
    this.findings = findings;
    this.workload = findings.workload();
    this.sidecar = findings.sidecar();
  }

  static void check(Findings findings) {
    PortRules rules = new PortRules(findings);
    findings.workload().routes().stream().filter(Route::isTcp).forEach(rules::route);
    // The probes of a ready pod are answered, whatever it declares.
    for (Container app :
        findings.pods().areAllReady() ? List.<Container>of() : findings.workload().apps()) {
      app.calls().stream().filter(Container.Call::isProbe).forEach(call -> rules.probe(app, call));
    }
  }

  /**
   * Whether an app may well listen on a port. Declaring ports is optional, so only a pod that
   * declares others, and has this number in no command or variable, gives cause for doubt.
   */
  static boolean mayListenOn(Workload workload, int port) {
    List<Container> apps = workload.apps();
    if (apps.stream().allMatch(app -> app.ports().isEmpty())
        || apps.stream().anyMatch(app -> app.tcpPort(port).isPresent())) {
      return true;
    }
    return apps.stream()
        .flatMap(Container::mentions)
        .anyMatch(Pattern.compile("(?<!\\d)" + port + "(?!\\d)").asPredicate());
  }

  static boolean isProbed(Workload workload, int port) {
    return workload.apps().stream().flatMap(Container::probedPorts).anyMatch(it -> it == port);
  }

  static boolean isTargeted(Workload workload, int port) {
    return workload.routesTo(port).anyMatch(route -> !route.isNamed());
  }

  private void route(Route route) {
    if (route.isNamed()) {
      named(route);
    } else if (!isAnswered(route) && !isJudgedWithSidecar(route)) {
      // A chart often lists a port for a feature that is off, beside the one that is used.
      boolean alone =
          workload.routes().stream()
              .noneMatch(
                  other ->
                      other.service().name().equals(route.service().name()) && isAnswered(other));
      findings.add(
          alone ? Severity.RISK : Severity.NOTICE,
          route.target(),
          "service-port",
          "%s targets port %s, but the pod declares only %s"
              .formatted(route.service(), route.target().text(), declared()),
          "correct its targetPort, or declare that port if the app does listen on it");
    }
  }

  /** One Service may stand before pods of several kinds, each with some of its ports. */
  private void named(Route route) {
    boolean isFault = sidecar.isPresent() && workload.routes().stream().noneMatch(this::resolves);
    if (!isFault
        && !resolves(route)
        && route.selected().stream().allMatch(each -> each.resolve(route.target()).isEmpty())) {
      findings.risk(
          route.target(),
          "service-port",
          "%s targets the name %s, which no port of the pod has"
              .formatted(route.service(), route.target()),
          "give a port that name, or correct the targetPort");
    }
  }

  private boolean resolves(Route route) {
    return workload.resolve(route.target()).isPresent();
  }

  private boolean isAnswered(Route route) {
    return workload
        .resolve(route.target())
        .filter(port -> route.isNamed() || mayListenOn(workload, port) || isProbed(workload, port))
        .isPresent();
  }

  /** {@link RoutingRules} judges every target but one that the sidecar fronts without question. */
  private boolean isJudgedWithSidecar(Route route) {
    PortMapping.Tcp target = new PortMapping.Tcp(route.target().integer().orElse(0));
    return workload.proxy().isPresent()
        && sidecar.stream()
            .flatMap(it -> it.ports().stream())
            .noneMatch(m -> m.app().equals(target));
  }

  private void probe(Container app, Container.Call call) {
    Node port = call.handler().get("port");
    String subject =
        "the %s of container %s is aimed at ".formatted(call.path().getFirst(), app.name());
    Optional<Integer> number = app.resolve(port);
    if (number.isEmpty()) {
      if (workload.proxy().flatMap(proxy -> proxy.resolve(port)).isEmpty()) {
        findings.risk(
            port,
            "probe-port",
            subject + "the name %s, which this container's own ports lack".formatted(port),
            "write the port's number");
      }
    } else if (!mayListenOn(workload, number.get())
        && !isTargeted(workload, number.get())
        && sidecar.filter(it -> it.ownPorts().containsKey(number.get())).isEmpty()) {
      // Health often has a port of its own that nobody declares, and then the probes agree on it.
      boolean agreed =
          app.calls().stream().filter(other -> other.handler().get("port").equals(port)).count()
              > 1;
      findings.add(
          agreed ? Severity.NOTICE : Severity.RISK,
          port,
          "probe-port",
          subject + "port %d, but the pod declares only %s".formatted(number.get(), declared()),
          "correct the probe, or declare that port if the app does listen on it");
    }
  }

  private String declared() {
    return workload.apps().stream()
        .flatMap(app -> app.ports().stream())
        .map(
            port ->
                Container.numberOf(port)
                    + (Container.isTcp(port) ? "" : "/" + port.get("protocol").text()))
        .distinct()
        .collect(Collectors.joining(", "));
  }
}
