package io.drainproxy.tools.patch;

import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.Injection;
import io.drainproxy.tools.yaml.Node;

/** Writes an {@link Injection} into the original workload. It decides nothing. */
record Patch(Workload workload, Injection injection, ReplacedValues replaced) {
  void apply(AddedContainers containers) {
    HookEdits hooks = new HookEdits(workload, injection, replaced);
    hooks.applyToApps();
    if (injection.takesPorts()) {
      injection.ports().forEach(port -> new PortEdits(workload, port, replaced).apply());
    }
    int grace = (int) injection.settings().budget().gracePeriod().toSeconds();
    replaced.set("spec/" + Workload.GRACE_PERIOD, workload.spec(), Node.of(grace));
    Container proxy = new ContainerEdits(workload, injection, containers).apply(replaced);
    hooks.applyToSidecar(proxy);
    TlsEdits.apply(workload, injection, proxy, replaced);
    EventEdits.apply(workload, injection, proxy, replaced);
    new MeshEdits(workload, injection, replaced).apply();
    StoredChoices.write(workload, injection.choices(), replaced);
    replaced.save();
    PortEdits.restoreServices(workload);
  }
}
