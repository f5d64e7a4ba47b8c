package io.drainproxy.tools.objects;

import io.drainproxy.config.PortMapping;
import io.drainproxy.tools.yaml.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Says whether a port of a pod looks like TLS, and why. A manifest can only hint at that. */
public final class TlsPorts {
  private static final int USUAL_PORT = 443;
  private static final List<Integer> NUMBERS = List.of(USUAL_PORT, 6443, 8443, 9443);
  private static final Pattern SECURE = word("https|tls|ssl|wss|grpcs");
  private static final Pattern PLAIN = word("http|h2c|ws");

  private record ServicePort(String namespace, String name, int port) {}

  private final Map<ServicePort, Resource> webhooks = new HashMap<>();

  TlsPorts(List<Resource> resources) {
    for (Resource resource : resources) {
      servicesCalledBy(resource)
          .filter(Node::isPresent)
          .forEach(service -> addWebhook(resource, service));
    }
  }

  /** As {@link #sign(Workload, int)}, for a port whose name or number the proxy may have taken. */
  public Optional<String> sign(Workload workload, PortMapping mapping) {
    return mapping.app() instanceof PortMapping.Tcp(int app)
        ? sign(workload, List.of(app, mapping.listen()))
        : sign(workload, List.of(mapping.listen()));
  }

  /** Returns the best evidence, as a clause such as "it is named https". */
  public Optional<String> sign(Workload workload, int port) {
    return sign(workload, List.of(port));
  }

  private Optional<String> sign(Workload workload, List<Integer> ports) {
    List<Route> routes = ports.stream().flatMap(workload::routesTo).toList();
    Optional<String> webhook =
        routes.stream()
            .flatMap(route -> callerOf(route).stream())
            .findFirst()
            .map(it -> it + " calls it");
    List<String> schemes = probeSchemes(workload, ports);
    if (webhook.isPresent() || !schemes.isEmpty()) {
      // A probe that passes is proof either way: port 443 often leads to plain HTTP.
      return webhook.or(
          () -> Optional.of("its probe uses HTTPS").filter(_ -> schemes.contains("HTTPS")));
    }
    List<String> protocols = routes.stream().map(r -> r.port().get("appProtocol").text()).toList();
    List<String> own =
        workload.containers().stream()
            .flatMap(container -> ports.stream().flatMap(port -> container.tcpPort(port).stream()))
            .map(declared -> declared.get("name").text())
            .toList();
    // A balancer may end TLS on a Service's port named https, and send it where plain HTTP goes.
    List<String> ofServices = routes.stream().map(r -> r.port().get("name").text()).toList();
    for (List<String> labels : List.of(protocols, own, ofServices)) {
      Optional<String> secure = labels.stream().filter(SECURE.asPredicate()).findFirst();
      if (labels.stream().anyMatch(PLAIN.asPredicate().and(SECURE.asPredicate().negate()))) {
        return Optional.empty();
      } else if (secure.isPresent()) {
        return secure.map(
            it -> (protocols.contains(it) ? "its appProtocol is " : "it is named ") + it);
      }
    }
    return ports.stream().filter(NUMBERS::contains).findFirst().map(n -> "its number is " + n);
  }

  private static List<String> probeSchemes(Workload workload, List<Integer> ports) {
    return workload.apps().stream()
        .flatMap(
            app ->
                app.calls().stream()
                    .filter(call -> call.isProbe() && !call.path().contains("tcpSocket"))
                    .map(Container.Call::handler)
                    .filter(
                        get -> app.resolve(get.get("port")).filter(ports::contains).isPresent()))
        .map(handler -> handler.get("scheme").text())
        .toList();
  }

  private Optional<Resource> callerOf(Route route) {
    Resource service = route.service();
    int port = route.port().get("port").integer().orElse(0);
    return Optional.ofNullable(
        webhooks.get(new ServicePort(service.namespace(), service.name(), port)));
  }

  /** A Service that names no namespace may go into the webhook's. */
  private void addWebhook(Resource caller, Node service) {
    int port = service.get("port").integer().orElse(USUAL_PORT);
    for (String namespace : List.of(service.get("namespace").text(), "")) {
      webhooks.putIfAbsent(new ServicePort(namespace, service.get("name").text(), port), caller);
    }
  }

  /** The API server calls these Services, and only over TLS. */
  private static Stream<Node> servicesCalledBy(Resource resource) {
    Node root = resource.root();
    return switch (root.get("kind").text()) {
      case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration" ->
          root.get("webhooks").items().stream().map(hook -> hook.get("clientConfig", "service"));
      case "APIService" -> Stream.of(root.get("spec", "service"));
      case "CustomResourceDefinition" ->
          Stream.of(root.get("spec", "conversion", "webhook", "clientConfig", "service"));
      default -> Stream.empty();
    };
  }

  private static Pattern word(String choices) {
    return Pattern.compile("(?i)(^|[-/])(" + choices + ")($|-)");
  }
}
