package io.drainproxy.tools.patch;

import io.drainproxy.config.Settings;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.EventRole;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.Injection;
import io.drainproxy.tools.yaml.Node;

/** Gives a sidecar that records Events, or sends reports, what it needs inside the pod. */
final class EventEdits {
  private static final String OWNER = Settings.variableOf("report.owner");

  /** What Kubernetes would mount by itself, unless the pod or its account has turned that off. */
  private static final Node VOLUME =
      Node.parse(
          "volume",
          """
          name: %s
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
              - downwardAPI:
                  items:
                    - {path: namespace, fieldRef: {fieldPath: metadata.namespace}}
                    - {path: pod, fieldRef: {fieldPath: metadata.name}}
          """
              .formatted(EventRole.VOLUME));

  private EventEdits() {}

  static void apply(
      Workload workload, Injection injection, Container proxy, ReplacedValues replaced) {
    Node sidecar = proxy.node();
    String folder = injection.settings().report().account().toString();
    sidecar
        .get("volumeMounts")
        .removeItems(mount -> mount.get("name").text().equals(EventRole.VOLUME));
    boolean hasOwnToken =
        sidecar.get("volumeMounts").items().stream()
            .anyMatch(mount -> mount.get("mountPath").text().equals(folder));
    if (injection.settings().report().events() && !hasOwnToken) {
      replaced.addNamed("spec/volumes", workload.spec(), VOLUME.copy());
      Node mount = Node.mapping().put("name", EventRole.VOLUME).put("mountPath", folder);
      sidecar.sequenceAt("volumeMounts").add(mount.put("readOnly", Node.of(true)));
    }
    sidecar.prune("volumeMounts");
    // A POST names its pod anyway, and what a plain pod gets, an admission policy gives to all.
    boolean plainPod = workload.resource().type().equals("Pod");
    if (injection.settings().report().events()
        || (injection.settings().report().isOn() && !plainPod)) {
      new EventRole(workload)
          .owner()
          .ifPresent(owner -> name(sidecar.sequenceAt("env"), owner.toString()));
    }
  }

  private static void name(Node env, String owner) {
    if (env.named(OWNER).isPresent()) {
      env.named(OWNER).put("value", owner);
    } else {
      env.add(Node.mapping().put("name", OWNER).put("value", owner));
    }
  }
}
