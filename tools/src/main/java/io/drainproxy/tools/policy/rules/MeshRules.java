package io.drainproxy.tools.policy.rules;

import io.drainproxy.config.Durations;
import io.drainproxy.config.Settings;
import io.drainproxy.tools.objects.Mesh;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.Finding.Effect;
import io.drainproxy.tools.policy.Finding.Severity;
import io.drainproxy.tools.policy.Remedy;
import io.drainproxy.tools.yaml.Node;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whether a mesh's proxy, which all requests pass, stays for as long as the app is held back. */
final class MeshRules {
  private static final Pattern ISTIO_WAIT =
      Pattern.compile(Mesh.ISTIO_WAIT + "[\"']?\\s*:\\s*[\"']?([\\w.]+)");

  private MeshRules() {}

  static void check(Findings findings) {
    Optional<Settings> sidecar = findings.sidecar();
    Workload workload = findings.workload();
    int longestSleep =
        workload.needingHook().stream()
            .flatMap(app -> app.sleepSeconds().stream())
            .reduce(0, Math::max);
    long held = sidecar.map(it -> it.budget().deadline().toSeconds()).orElse((long) longestSleep);
    String reason =
        (sidecar.isPresent() ? "a drain may take %ds" : "the app sleeps for %ds").formatted(held);
    for (Mesh mesh : Mesh.values()) {
      boolean written =
          workload.containers().stream().anyMatch(it -> it.name().equals(mesh.container()));
      Node setting =
          Mesh.inForce(workload, mesh == Mesh.ISTIO ? Mesh.ISTIO_CONFIG : Mesh.LINKERD_WAIT);
      long stays = mesh == Mesh.ISTIO ? istioStays(setting.text()) : setting.integer().orElse(0);
      if (!written && mesh.isOrdinaryIn(workload) && stays < held) {
        long enough = held + Mesh.USUAL_LINGER_SECONDS;
        String annotation =
            mesh == Mesh.ISTIO
                ? "%s: '%s: %ds'".formatted(Mesh.ISTIO_CONFIG, Mesh.ISTIO_WAIT, enough)
                : "%s: \"%d\"".formatted(Mesh.LINKERD_WAIT, enough);
        findings.add(
            Severity.RISK,
            Effect.LOSS,
            setting,
            "mesh-exits-first",
            "%s stops after %ds, but %s".formatted(mesh.container(), stays, reason),
            remedy(
                sidecar,
                "annotate the pod with %s, or make that proxy a native sidecar"
                    .formatted(annotation)));
      }
      sidecar
          .filter(_ -> mesh.isIn(workload))
          .ifPresent(settings -> hook(findings, mesh, settings.adminPort()));
    }
  }

  private static Remedy remedy(Optional<Settings> sidecar, String fix) {
    return sidecar.isPresent() ? new Remedy.Inject(fix, Map.of()) : new Remedy.Edit(fix);
  }

  private static void hook(Findings findings, Mesh mesh, int admin) {
    if (!Mesh.covers(mesh.skipped(findings.workload()).orElse(""), admin)) {
      findings.stale(
          Severity.RISK,
          findings.workload().annotation(mesh.skipKey()),
          "mesh-hook",
          "%s takes the kubelet's hook on port %d for a stranger's call, and may refuse it"
              .formatted(mesh.container(), admin),
          "add that port to the pod's annotation " + mesh.skipKey());
    }
  }

  private static long istioStays(String config) {
    if (config.contains("EXIT_ON_ZERO_ACTIVE")) {
      return Long.MAX_VALUE;
    }
    Matcher wait = ISTIO_WAIT.matcher(config);
    try {
      return wait.find() ? Durations.parse(wait.group(1)).toSeconds() : Mesh.USUAL_LINGER_SECONDS;
    } catch (IllegalArgumentException e) {
      return Mesh.USUAL_LINGER_SECONDS;
    }
  }
}
