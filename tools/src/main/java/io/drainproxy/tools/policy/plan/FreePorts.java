package io.drainproxy.tools.policy.plan;

import io.drainproxy.config.Settings;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.yaml.Node;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Hands out ports that nothing in a pod's manifest mentions. */
final class FreePorts {
  private static final int LAST_PORT = 65535;
  private static final Pattern NUMBER = Pattern.compile("(?<![\\w.])\\d{4,5}(?![\\w.])");

  private final Set<Integer> taken = new HashSet<>();

  /** Numbers in commands and variables: a port need not be declared to be in use. */
  private final Set<Integer> mentioned = new HashSet<>();

  private final Draft draft;

  FreePorts(Draft draft) {
    this.draft = draft;
    Workload workload = draft.workload;
    for (Container container : workload.containers()) {
      for (Node port : container.ports()) {
        int number = Container.numberOf(port);
        if (number < 1 || number > LAST_PORT || port.get("containerPort").isString()) {
          draft.error(
              port, "expected a containerPort from 1 to 65535, not " + port.get("containerPort"));
        }
        taken.add(number);
      }
      container.calls().stream()
          .filter(call -> call.isProbe() || !container.hasDrainHook())
          .forEach(call -> call.handler().get("port").integer().ifPresent(taken::add));
      container.mentions().forEach(this::noteNumbers);
    }
    noteNumbers(workload.annotation("prometheus.io/port").text());
    workload.routes().forEach(route -> route.target().integer().ifPresent(taken::add));
  }

  private void noteNumbers(String text) {
    NUMBER.matcher(text).results().forEach(found -> mentioned.add(Integer.parseInt(found.group())));
  }

  /**
   * Takes the port that was had before; or, if that is in use, the first free one from the usual.
   */
  int take(Optional<Integer> former, int usual) {
    if (former.isPresent() && taken.add(former.get())) {
      return former.get();
    }
    int port = usual;
    while (mentioned.contains(port) || !taken.add(port)) {
      port++;
    }
    return port;
  }

  /** Takes one of the proxy's own ports, and sets it unless it is the one that needs no setting. */
  void takeOwn(String key, int unset, int usual) {
    String name = Settings.variableOf(key);
    String chosen = draft.variables.get(name);
    if (chosen == null) {
      int port = take(Optional.empty(), usual);
      draft.variables.compute(name, (_, _) -> port == unset ? null : Integer.toString(port));
    } else if (Node.of(chosen.strip()).integer().filter(port -> !taken.add(port)).isPresent()) {
      draft.block(
          draft.workload.spec(),
          "%s %s is in use in this pod".formatted(key, chosen),
          "choose another with --set %s=PORT".formatted(key));
    }
  }
}
