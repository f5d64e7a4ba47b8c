package io.drainproxy.tools.drill.cluster;

import io.drainproxy.tools.kube.Json;
import io.drainproxy.tools.objects.Container;

/**
 * A pod that has taken an old one's place.
 *
 * @param ready when the drill saw it become ready
 * @param isProbed whether its app has a probe that keeps requests from it while it starts
 */
record NewPod(String name, double ready, boolean isProbed) {
  static NewPod of(Json pod, double ready) {
    boolean probed =
        pod.items("spec", "containers").stream()
            .filter(container -> !container.text("name").equals(Container.PROXY))
            .anyMatch(
                container -> container.has("readinessProbe") || container.has("startupProbe"));
    return new NewPod(pod.name(), ready, probed);
  }
}
