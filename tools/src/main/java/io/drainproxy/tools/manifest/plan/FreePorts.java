package io.drainproxy.tools.manifest.plan;

import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** Hands out ports that nothing in a pod's manifest mentions. */
final class FreePorts {
  private static final int LAST_PORT = 65535;
  private static final Pattern NUMBER = Pattern.compile("(?<![\\w.])\\d{4,5}(?![\\w.])");

  private final Set<Integer> taken = new HashSet<>();

  /** Numbers in commands and variables: a port need not be declared to be in use. */
  private final Set<Integer> mentioned = new HashSet<>();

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
      container.calls().stream()
          .filter(call -> call.isProbe() || !container.hasDrainHook())
          .forEach(call -> call.handler().get("port").integer().ifPresent(taken::add));
      container.commandLine().forEach(this::noteNumbers);
      container.node().get("env").items().forEach(each -> noteNumbers(each.get("value").text()));
    }
    noteNumbers(workload.annotation("prometheus.io/port").text());
    workload.routes().forEach(route -> route.target().integer().ifPresent(taken::add));
  }

  private void noteNumbers(String text) {
    NUMBER.matcher(text).results().forEach(found -> mentioned.add(Integer.parseInt(found.group())));
  }

  /** Takes the first free port from this one on. */
  int take(int preferred) {
    int port = preferred;
    while (mentioned.contains(port) || !taken.add(port)) {
      port++;
    }
    return port;
  }

  /** Takes a port that the user chose, unless the pod is sure to use it. */
  boolean claim(int port) {
    return taken.add(port);
  }
}
