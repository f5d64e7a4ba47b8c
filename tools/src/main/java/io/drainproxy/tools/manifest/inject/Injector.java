package io.drainproxy.tools.manifest.inject;

import io.drainproxy.config.Settings;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Marker;
import io.drainproxy.tools.manifest.model.Policy;
import io.drainproxy.tools.manifest.model.Route;
import io.drainproxy.tools.manifest.model.SettingsCache;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Adds the sidecar to workloads. It throws, rather than make a change that could lose traffic. */
public final class Injector {
  private final InjectOptions options;
  private final Notes notes;
  private final SettingsCache parser = new SettingsCache();

  public Injector(InjectOptions options, Notes notes) {
    this.options = options;
    this.notes = notes;
  }

  public void inject(Workload workload) {
    Optional<Container> proxy = workload.proxy();
    if (proxy.isPresent()) {
      options.image().ifPresent(image -> proxy.get().node().put("image", image));
      notes.add(workload, "has the sidecar already; no option but --image applies");
      return;
    }
    reasonToSkip(workload)
        .ifPresentOrElse(reason -> notes.add(workload, "skipped: " + reason), () -> add(workload));
  }

  private Optional<String> reasonToSkip(Workload workload) {
    Node spec = workload.spec();
    if (workload.annotation(Marker.INJECT.key()).text().equalsIgnoreCase("false")) {
      return Optional.of(Marker.INJECT.key() + " is false");
    }
    if (workload.isOwned()) {
      return Optional.of("a controller owns it; inject into its owner");
    }
    if (spec.get("hostNetwork").isTrue()) {
      return Optional.of(
          "with hostNetwork the proxy's ports would be the node's, open to every pod on it");
    }
    if (spec.get("os", "name").text().equals("windows")
        || spec.get("nodeSelector", "kubernetes.io/os").text().equals("windows")) {
      return Optional.of("the image runs only on Linux");
    }
    return Optional.empty();
  }

  private void add(Workload workload) {
    Changes changes = new Changes(workload);
    markSkips(workload, changes);
    FreePorts free = new FreePorts(workload);
    Tuning tuning = new Tuning(workload, options.variables(), parser, notes);
    int metricsPort = tuning.port("metrics.port", ProxyContainer.METRICS_PORT, free);
    int adminPort = tuning.port("admin.port", Container.USUAL_ADMIN_PORT, free);
    List<Front> fronts = new PortPlanner(workload, notes).plan(options.appPortVariables(), free);
    if (fronts.isEmpty() && !hasOtherWork()) {
      changes.takeBack();
      notes.add(workload, "skipped: no TCP port to front; a worker needs --set work.checks=...");
      return;
    }
    if (options.ordinary() && workload.runsToCompletion()) {
      throw workload.error(
          workload.spec(),
          "an ordinary sidecar would keep the pod from ever completing; leave out --ordinary");
    }
    List<Node> ports = fronts.stream().map(f -> f.apply(workload, changes, notes)).toList();
    String pairs = fronts.stream().map(Front::toString).collect(Collectors.joining(","));
    tuning.set("ports", pairs);
    Settings settings =
        tuning.fit(Hooks.install(workload, adminPort, options.replaceHooks(), changes, notes));
    setGracePeriod(workload, settings, changes);

    Node proxy = ProxyContainer.build(options, tuning.variables(), ports, metricsPort);
    ProxyContainer.secure(proxy, workload, settings, changes);
    workload.spec().sequenceAt(options.ordinary() ? Container.ORDINARY : Container.INIT).add(proxy);
    for (String key : Annotations.MESH_EXCLUSIONS) {
      Annotations.addItem(workload, key, Integer.toString(adminPort));
    }
    changes.save();
    fronts.forEach(front -> checkRouting(workload, front));
    notes.add(workload, "injected" + (pairs.isEmpty() ? "" : ", ports " + pairs));
  }

  private boolean hasOtherWork() {
    return options.variables().keySet().stream()
            .anyMatch(name -> name.matches("DRAIN_(WORK_(CHECKS|NOTIFY)|STOP_(URL|PROCESS))"))
        || options
            .variables()
            .keySet()
            .containsAll(List.of("DRAIN_WORK_PRESET", "DRAIN_WORK_PORT"));
  }

  /** Writes the exceptions that concern this pod into it, where {@code check} will find them. */
  private void markSkips(Workload workload, Changes changes) {
    for (String name : options.skipContainers()) {
      if (workload.apps().stream().anyMatch(app -> app.name().equals(name))) {
        changes.addItem(Marker.SKIP_CONTAINERS, name);
      }
    }
    for (String port : options.skipPorts()) {
      if (workload.resolve(Node.of(port)).filter(workload::uses).isPresent()) {
        changes.addItem(Marker.SKIP_PORTS, port);
      }
    }
  }

  private static void setGracePeriod(Workload workload, Settings settings, Changes changes) {
    long millis = settings.budget().gracePeriod().toMillis();
    if (millis % 1000 != 0) {
      throw workload.error(workload.spec(), "grace-period must be whole seconds, as a pod's is");
    }
    changes.set("spec/" + Workload.GRACE_PERIOD, workload.spec(), Node.of((int) (millis / 1000)));
  }

  private void checkRouting(Workload workload, Front front) {
    if (front.variable().isEmpty()) {
      for (Policy policy : workload.policies()) {
        Optional<Node> rule = policy.ruleThatMisses(workload, front.app(), front.listen());
        if (rule.isPresent()) {
          throw workload.error(
              rule.get(),
              "%s admits port %d, and would block the proxy's; first add port %d to this rule"
                  .formatted(policy.resource(), front.app(), front.listen()));
        }
      }
    }
    boolean byName =
        front.variable().isEmpty() || workload.routes().stream().anyMatch(Route::isNamed);
    if (byName && !options.ordinary()) {
      notes.add(
          "a Service finds a named port on a native sidecar from Kubernetes 1.33; on an older"
              + " cluster, pass --ordinary");
    }
  }
}
