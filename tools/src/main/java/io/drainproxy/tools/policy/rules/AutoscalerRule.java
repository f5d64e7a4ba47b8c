package io.drainproxy.tools.policy.rules;

import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Quantity;
import io.drainproxy.tools.objects.Resource;
import io.drainproxy.tools.policy.Size;
import io.drainproxy.tools.yaml.Node;
import java.util.Map;
import java.util.TreeMap;

/** Says how far the sidecar's request moves the threshold of an autoscaler on utilisation. */
final class AutoscalerRule {
  /** What a HorizontalPodAutoscaler with no metric aims at, for CPU. */
  private static final int USUAL_PERCENT = 80;

  private AutoscalerRule() {}

  static void check(Subject subject) {
    for (Resource scaler : subject.workload().tree().referrersOf(subject.workload().resource())) {
      targetsOf(scaler).forEach((name, percent) -> report(subject, scaler, name, percent));
    }
  }

  /** Returns the percentages by resource. A metric of one container does not count the sidecar. */
  private static Map<String, Integer> targetsOf(Resource scaler) {
    Node spec = scaler.root().get("spec");
    Map<String, Integer> targets = new TreeMap<>();
    if (scaler.kind().equals("HorizontalPodAutoscaler") && spec.get("metrics").isEmpty()) {
      targets.put(
          Size.CPU, spec.get("targetCPUUtilizationPercentage").integer().orElse(USUAL_PERCENT));
    }
    for (Node metric : spec.get("metrics").items()) {
      metric
          .get("resource", "target", "averageUtilization")
          .integer()
          .ifPresent(percent -> targets.put(metric.get("resource", "name").text(), percent));
    }
    for (Node trigger : spec.get("triggers").items()) {
      if (trigger.get("metricType").text().equals("Utilization")
          && trigger.get("metadata", "containerName").isEmpty()) {
        trigger
            .get("metadata", "value")
            .integer()
            .ifPresent(percent -> targets.put(trigger.get("type").text(), percent));
      }
    }
    return targets;
  }

  private static void report(Subject subject, Resource scaler, String name, int percent) {
    double app = subject.workload().apps().stream().mapToDouble(it -> request(it, name)).sum();
    double sidecar = request(subject.proxy(), name);
    if (app > 0 && sidecar > 0 && subject.workload().spec().get("resources").isEmpty()) {
      double share = app / (app + sidecar);
      subject
          .findings()
          .notice(
              scaler.root(),
              "autoscaler",
              "%s counts the sidecar's %s request, so its %d%% now means up to %d%% of the app's own"
                  .formatted(scaler, name, percent, Math.round(percent / share)),
              "use a ContainerResource metric for the app's container, or aim at about %d%%"
                  .formatted(Math.round(percent * share)));
    }
  }

  private static double request(Container container, String name) {
    Node resources = container.node().get("resources");
    return Quantity.of(resources.get("requests", name))
        .or(() -> Quantity.of(resources.get("limits", name)))
        .map(it -> it.value().doubleValue())
        .orElse(0.0);
  }
}
