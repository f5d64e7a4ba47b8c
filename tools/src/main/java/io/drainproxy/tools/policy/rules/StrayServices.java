package io.drainproxy.tools.policy.rules;

import io.drainproxy.tools.objects.Resource;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.yaml.Node;

/**
 * Finds a Service that has a workload's name and selects none of the input. Any other Service may
 * be for pods that are not in the input.
 */
final class StrayServices {
  private StrayServices() {}

  static void check(Findings findings) {
    Workload workload = findings.workload();
    Resource own = workload.resource();
    Resource service = workload.tree().find("Service", own.namespace(), own.name()).orElse(null);
    if (service == null || !workload.routes().isEmpty() || workload.tree().selectsAny(service)) {
      return;
    }
    Node selector = service.root().get("spec", "selector");
    if (!selector.isEmpty() && !service.root().get("spec", "ports").isEmpty()) {
      findings.risk(
          selector,
          "service-selector",
          "%s selects %s, which its pods do not match".formatted(service, selector),
          "make the Service's selector and the pod's labels agree");
    }
  }
}
