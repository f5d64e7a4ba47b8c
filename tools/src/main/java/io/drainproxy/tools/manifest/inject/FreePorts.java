package io.drainproxy.tools.manifest.inject;

import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Workload;
import java.util.HashSet;
import java.util.Set;

/** Hands out ports that nothing in a pod's manifest mentions. */
final class FreePorts {
  private final Set<Integer> taken = new HashSet<>();

  FreePorts(Workload workload) {
    for (Container container : workload.containers()) {
      container.ports().forEach(port -> taken.add(Container.numberOf(port)));
      if (!container.hasDrainHook()) {
        container
            .calls()
            .forEach(call -> call.handler().get("port").integer().ifPresent(taken::add));
      }
    }
    workload.routes().forEach(route -> route.target().integer().ifPresent(taken::add));
  }

  /** Takes the first free port from this one on. */
  int take(int preferred) {
    int port = preferred;
    while (!taken.add(port)) {
      port++;
    }
    return port;
  }
}
