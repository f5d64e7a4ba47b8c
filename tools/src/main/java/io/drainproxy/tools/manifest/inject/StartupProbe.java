package io.drainproxy.tools.manifest.inject;

import io.drainproxy.config.Settings;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Routing;
import io.drainproxy.tools.manifest.plan.Front;
import io.drainproxy.tools.manifest.plan.Plan;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.List;

/**
 * The sidecar's startup probe costs each start of a pod a second of the kubelet's, so it is kept
 * only where it guards something.
 */
final class StartupProbe {
  private static final String KEY = "startupProbe";

  private StartupProbe() {}

  /**
   * Without a readiness probe, it alone keeps traffic from a sidecar that is not up. In a native
   * sidecar it also holds back the app, which matters if the app can be busy before the pod is
   * ready: with background work, or with callers that know its number. Those dial the sidecar
   * wherever that number leads to it, as soon as the app has registered or begun to call itself.
   */
  static boolean isNeeded(
      Container sidecar, List<Front> fronts, Routing routing, Settings settings) {
    boolean busyEarly =
        routing == Routing.REDIRECT
            || fronts.stream().anyMatch(front -> front.variable().isPresent())
            || settings.workEndpoints().findAny().isPresent();
    return !sidecar.node().get("readinessProbe").isPresent() || (sidecar.isInit() && busyEarly);
  }

  /**
   * The probe comes and goes only when the need does. One that is there for no known need may guard
   * an app that was moved by hand, so it stays, as does one that the user has changed.
   */
  static void fit(Container sidecar, Plan plan, boolean wasNeeded) {
    Node usual = AddedContainers.sidecar().get(KEY);
    usual.get("httpGet").put("port", plan.settings().metricsPort());
    Node own = sidecar.node().get(KEY);
    if (!isNeeded(sidecar, plan.fronts(), plan.routing(), plan.settings())) {
      if (wasNeeded && own.equals(usual)) {
        sidecar.node().remove(KEY);
      }
    } else if (!wasNeeded && !own.isPresent()) {
      sidecar.node().put(KEY, usual);
    }
  }
}
