package io.drainproxy.it.harm;

import io.drainproxy.it.cluster.Manifest;
import io.drainproxy.it.pod.LocalPod;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Project;
import java.util.ArrayList;
import java.util.List;

/** One combination of an app, a routing and a kind of client. */
record Cell(Manner manner, Routing routing, Protocol protocol, boolean kept) {
  /** What the app does on SIGTERM. */
  enum Manner {
    DIES,
    FINISHES,
    /** Leaves its registry and fails its health check, serves on for a while, and then finishes. */
    DEREGISTERS,
    IGNORES,
    /** It stands still from the moment that the pod is deleted. */
    HANGS
  }

  /** What takes new connections elsewhere. */
  enum Routing {
    ENDPOINTS,
    HEALTH_CHECK,
    REGISTRY
  }

  /** Returns a Deployment of the app, which takes calls on 8080 and health checks on 8081. */
  static Manifest app() {
    return LocalPod.running(
            List.of(Needs.program("node"), Project.resource("harm/app.js")), 8080, 8081)
        .edit(
            Manifest.APP,
            "readinessProbe: {httpGet: {port: 8081}, periodSeconds: 2, timeoutSeconds: 5}")
        .env(Manifest.APP, "PROTOCOL", Protocol.HTTP1.name())
        .env(Manifest.APP, "MANNER", Manner.DIES.name());
  }

  static List<Cell> all() {
    List<Cell> all = new ArrayList<>();
    for (Manner manner : Manner.values()) {
      for (Routing routing : Routing.values()) {
        for (Protocol protocol : Protocol.values()) {
          all.add(new Cell(manner, routing, protocol, false));
          all.add(new Cell(manner, routing, protocol, true));
        }
      }
    }
    return all;
  }
}
