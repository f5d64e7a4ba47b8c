package io.drainproxy.tools.manifest.inject;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Route;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides which ports the proxy fronts, and how. Services are never changed: a Service applies to
 * old and new pods alike, so each pod must answer on the target that the Service already has.
 */
final class PortPlanner {
  private static final int USUAL_LISTEN_PORT = 8000;
  private static final int MOVE_BY = 10_000;

  /** Why a port's number, and not just its name, has to lead to the proxy. */
  private record Pin(Node at, String reason) {}

  private final Workload workload;
  private final Notes notes;
  private final Map<Integer, Optional<Pin>> wanted = new LinkedHashMap<>();

  PortPlanner(Workload workload, Notes notes) {
    this.workload = workload;
    this.notes = notes;
    workload.routes().forEach(this::wantTargetOf);
    if (workload.routes().isEmpty()) {
      workload.needingHook().forEach(app -> app.ports().forEach(this::wantDeclared));
    }
  }

  private void wantTargetOf(Route route) {
    Optional<Integer> port = workload.resolve(route.target()).filter(p -> !workload.skips(p));
    if (port.isEmpty()) {
      return;
    }
    if (!route.isTcp()) {
      noteNotTcp(route.port(), port.get());
    } else if (route.isNamed()) {
      wanted.putIfAbsent(port.get(), Optional.empty());
    } else {
      String reason = "%s targets port %d by number".formatted(route.service(), port.get());
      wanted.put(port.get(), Optional.of(new Pin(route.target(), reason)));
    }
  }

  private void wantDeclared(Node declared) {
    int port = Container.numberOf(declared);
    if (workload.skips(port)) {
      return;
    }
    if (!Container.isTcp(declared)) {
      noteNotTcp(declared, port);
    } else if (declared.get("name").isPresent()) {
      wanted.put(port, Optional.empty());
    } else {
      String reason = "port " + port + " has no name, so clients reach it by number";
      wanted.putIfAbsent(port, Optional.of(new Pin(declared, reason)));
    }
  }

  private void noteNotTcp(Node at, int port) {
    notes.add(
        workload,
        at,
        "%s port %d stays with the app and is not drained: the proxy relays only TCP"
            .formatted(at.get("protocol").text(), port));
  }

  List<Front> plan(Map<Integer, String> variables, FreePorts free) {
    List<Integer> pinned =
        wanted.entrySet().stream()
            .filter(each -> each.getValue().isPresent() && !variables.containsKey(each.getKey()))
            .map(Map.Entry::getKey)
            .toList();
    boolean onlyGuess = workload.routes().isEmpty() && wanted.size() == 1;
    List<Front> fronts = new ArrayList<>();
    wanted.forEach(
        (port, pin) -> {
          String variable = variables.get(port);
          if (variable == null && (onlyGuess || pinned.equals(List.of(port)))) {
            variable = variables.get(InjectOptions.ANY_PORT);
          }
          if (variable != null) {
            int moved = free.take(port < 2 * MOVE_BY ? port + MOVE_BY : port - MOVE_BY);
            fronts.add(new Front(port, port, moved, Optional.of(variable)));
          } else if (pin.isPresent()) {
            throw refusal(port, pin.get(), pinned.size() > 1);
          } else {
            fronts.add(new Front(port, free.take(USUAL_LISTEN_PORT), port, Optional.empty()));
            noteWhatMayBypass(port);
          }
        });
    return fronts;
  }

  private UserError refusal(int port, Pin pin, boolean several) {
    return workload.error(
        pin.at(),
        ("%s, and changing that number would cut off the old pods during the rollout."
                + " Either pass --app-port-env %sNAME, the variable that sets the app's port;"
                + " or (1) name the containerPort and roll that out, (2) set targetPort to the name,"
                + " (3) inject; or leave the port undrained with --skip-ports %d")
            .formatted(pin.reason(), several ? port + "=" : "", port));
  }

  private void noteWhatMayBypass(int port) {
    if (workload.routes().isEmpty()) {
      notes.add(
          workload,
          "no Service in the input selects it; traffic passes the proxy only if targetPort is the"
              + " name of port "
              + port);
    }
    for (Route route : workload.routes()) {
      if (route.isHeadless() && workload.resolve(route.target()).equals(Optional.of(port))) {
        notes.add(
            workload,
            route.target(),
            "clients of headless %s that dial %d bypass the proxy; --app-port-env %d=NAME covers them"
                .formatted(route.service(), port, port));
      }
    }
  }
}
