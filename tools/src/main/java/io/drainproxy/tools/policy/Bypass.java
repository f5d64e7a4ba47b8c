package io.drainproxy.tools.policy;

import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.clues.Registry;
import io.drainproxy.tools.yaml.Node;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Clients that dial the app's number, and so go round a proxy that has taken only its name. */
public record Bypass(Node at, String problem) {
  /**
   * The target is the port that Services lead to: the app's before injection, the proxy's after.
   */
  public static Stream<Bypass> of(Workload workload, int app, int target) {
    BiFunction<Node, String, Bypass> by =
        (at, what) ->
            new Bypass(
                at, "clients of %s dial port %d, and so bypass the proxy".formatted(what, app));
    return Stream.of(
            workload
                .routesTo(target)
                .filter(
                    route ->
                        route.isHeadless()
                            && (app == target
                                || route.port().get("port").integer().orElse(0) != target))
                .map(route -> by.apply(route.target(), "headless " + route.service())),
            Registry.of(workload)
                .map(it -> by.apply(it.variable(), "its service registry"))
                .stream(),
            AppPorts.hostPorts(workload)
                .filter(declared -> Container.numberOf(declared) == app)
                .map(declared -> by.apply(declared, "its hostPort")))
        .flatMap(each -> each);
  }
}
