package io.drainproxy.tools.inject;

import io.drainproxy.config.Settings;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.SidecarImage;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.Finding;
import io.drainproxy.tools.policy.Injection;
import io.drainproxy.tools.policy.rules.Rules;
import java.util.TreeSet;

/** Says what an injection has done beyond the usual, and what it could not mend. */
final class InjectionNotes {
  private InjectionNotes() {}

  static void add(Notes notes, Workload workload, Injection injection) {
    injection.notes().forEach(note -> notes.add(workload, note.at().place(), note.text()));
    for (Finding finding : Rules.afterInjection(workload)) {
      String fix = finding.remedy().text();
      notes.add(
          workload,
          finding.place(),
          finding.problem() + (fix.isEmpty() ? "" : "; to mend that, " + fix));
    }
    for (Container app : workload.needingHook()) {
      if (app.hasNetAdmin()) {
        notes.add(
            workload,
            "container %s can run a firewall; if it does, that must admit the ports %s"
                .formatted(app.name(), new TreeSet<>(injection.settings().ownPorts().keySet())));
      }
    }
    if (injection.takesPorts()
        && workload.proxy().orElseThrow().isInit()
        && injection.ports().stream().anyMatch(it -> !it.name().isEmpty())) {
      notes.add(
          "a Service finds a named port on a native sidecar from Kubernetes 1.33; on an older cluster, pass --ordinary");
    }
  }

  /** An image that the user once chose stays, and may not know what the pod now asks of it. */
  static void keptImage(Notes notes, Workload workload, Container old) {
    String routing = Settings.variableOf("routing");
    Container now = workload.proxy().orElseThrow();
    if (now.plainSettings().containsKey(routing)
        && !old.plainSettings().containsKey(routing)
        && !now.node().get("image").text().equals(SidecarImage.DEFAULT.name())) {
      notes.add(
          workload,
          "its sidecar's image may be too old for this release's redirect, and would then not start; --image sets it");
    }
  }
}
