package io.drainproxy.tools.manifest.inject;

import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.HashSet;
import java.util.Set;

/** Hands out ports that nothing in a pod's manifest mentions. */
final class FreePorts {
  private static final int LAST_PORT = 65535;

  private final Set<Integer> taken = new HashSet<>();

  FreePorts(Workload workload) {
    for (Container container : workload.containers()) {
      for (Node port : container.ports()) {
        int number = Container.numberOf(port);
        if (number < 1 || number > LAST_PORT || port.get("containerPort").isString()) {
          throw workload.error(
              port, "expected a containerPort from 1 to 65535, not " + port.get("containerPort"));
        }
        taken.add(number);
      }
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
