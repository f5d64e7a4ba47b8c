package io.drainproxy.tools.policy.rules;

import io.drainproxy.config.ReportSettings;
import io.drainproxy.tools.objects.EventRole;
import io.drainproxy.tools.objects.Resource;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.yaml.Node;
import java.util.List;

/**
 * Whether a sidecar that is to record Events can. If it cannot, only its dying log would say so.
 */
final class EventRules {
  private static final String RULE = "events";
  private static final String FIX = "run drain-proxy inject --events";

  private EventRules() {}

  static void check(Subject subject) {
    ReportSettings report = subject.settings().report();
    if (!report.events()) {
      return;
    }
    Workload workload = subject.workload();
    EventRole role = new EventRole(workload);
    Node at = subject.read().sourceOf("report.events");
    boolean mounted =
        subject.proxy().node().get("volumeMounts").items().stream()
            .anyMatch(mount -> mount.get("mountPath").text().equals(report.account().toString()));
    if (!mounted && workload.spec().get("automountServiceAccountToken").equals(Node.of(false))) {
      subject.fault(at, RULE, "report.events is on, but the sidecar has no token", FIX);
    }
    if (!workload.isOwned() && role.owner().isPresent()) {
      report
          .owner()
          .filter(owner -> !role.owner().get().equals(owner))
          .ifPresent(
              owner ->
                  subject.fault(
                      subject.read().sourceOf("report.owner"),
                      RULE,
                      "its Events would go to " + owner,
                      FIX));
      checkBinding(subject, role);
    }
  }

  private static void checkBinding(Subject subject, EventRole role) {
    List<Resource> bindings = role.find(EventRole.BINDING).stream().toList();
    if (bindings.isEmpty()) {
      Node at = subject.read().sourceOf("report.events");
      subject.findings().cannotSee(at, "a Role that lets it create Events");
    }
    for (Resource binding : bindings) {
      Node subjects = binding.root().get("subjects");
      if (!subjects.named(role.serviceAccount()).isPresent()) {
        String problem =
            binding + " does not name the pod's service account, " + role.serviceAccount();
        subject.fault(subjects, RULE, problem, FIX);
      }
    }
  }
}
