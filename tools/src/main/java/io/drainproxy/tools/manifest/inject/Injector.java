package io.drainproxy.tools.manifest.inject;

import io.drainproxy.tools.manifest.inject.ContainerEdits.Former;
import io.drainproxy.tools.manifest.inject.ContainerEdits.Slot;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Manifests;
import io.drainproxy.tools.manifest.model.Marker;
import io.drainproxy.tools.manifest.model.Mesh;
import io.drainproxy.tools.manifest.model.ProxySettings;
import io.drainproxy.tools.manifest.model.Routing;
import io.drainproxy.tools.manifest.model.SidecarImage;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.plan.Decision;
import io.drainproxy.tools.manifest.plan.Existing;
import io.drainproxy.tools.manifest.plan.InjectOptions;
import io.drainproxy.tools.manifest.plan.LeftAlone;
import io.drainproxy.tools.manifest.plan.LeftAlone.Reason;
import io.drainproxy.tools.manifest.plan.Plan;
import io.drainproxy.tools.manifest.plan.Planner;
import io.drainproxy.tools.manifest.plan.Sizing;
import io.drainproxy.tools.manifest.plan.TlsSecrets;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Adds the sidecar to workloads, as {@link Planner} decides. A pod that has one is first taken back
 * to what it was, so that it gets what a first injection would give it now.
 */
public final class Injector {
  private final Manifests manifests;
  private final InjectOptions options;
  private final Notes notes;
  private final Summary summary;
  private Optional<TlsSecrets> secrets = Optional.empty();
  private Optional<Mesh> mesh = Optional.empty();

  public Injector(Manifests manifests, InjectOptions options, Notes notes, Summary summary) {
    this.manifests = manifests;
    this.options = options;
    this.notes = notes;
    this.summary = summary;
  }

  /** Has it share these keys with the sidecar, and point out other ports that look like TLS. */
  public Injector withTls(TlsSecrets given) {
    secrets = Optional.of(given);
    return this;
  }

  /** Has it take every pod to be in this mesh, whatever the input shows. */
  public Injector inMesh(Optional<Mesh> given) {
    mesh = given;
    return this;
  }

  public void inject(Workload workload) {
    Planner.exclusion(workload)
        .or(() -> workload.proxy().isPresent() ? revise(workload) : add(workload))
        .ifPresentOrElse(
            left -> summary.leftAlone(workload.resource(), left), () -> summary.covered(workload));
  }

  private Optional<LeftAlone> add(Workload workload) {
    Runnable takeBack = workload.pod().checkpoint();
    Changes changes = new Changes(workload.pod());
    Uninjector.removeContainers(workload);
    Optional<LeftAlone> left = carryOut(workload, Optional.empty(), Optional.empty(), changes);
    left.ifPresent(_ -> takeBack.run());
    return left;
  }

  private Optional<LeftAlone> revise(Workload workload) {
    Container proxy = workload.proxy().orElseThrow();
    Changes changes = new Changes(workload.pod());
    ProxySettings read = new ProxySettings(manifests, workload, proxy);
    Optional<Existing> found = Existing.read(workload, proxy, read, changes.movers(), options);
    if (found.isEmpty()) {
      reviseOutside(workload, proxy);
      return Optional.empty();
    }
    Existing existing = found.get();
    Optional<LeftAlone> left =
        Uninjector.obstacle(workload, proxy, existing.settings(), changes)
            .filter(_ -> existing.isRerouted())
            .map(note -> new LeftAlone(Reason.ROUTING, note.at().place(), note.text(), ""));
    if (left.isEmpty()) {
      Runnable takeBack = workload.pod().checkpoint();
      Former former =
          new Former(
              Slot.of(workload, proxy),
              workload.redirector().map(init -> Slot.of(workload, init)),
              existing.settings().metricsPort(),
              existing.isRerouted(),
              StartupProbe.isNeeded(
                  proxy, existing.fronts(), existing.routing(), existing.settings()));
      Uninjector.strip(
          workload,
          existing.settings(),
          changes,
          path -> isRedone(path, existing),
          existing.isRerouted());
      left = carryOut(workload, found, Optional.of(former), changes);
      left.ifPresent(_ -> takeBack.run());
    }
    if (left.isEmpty() && workload.redirector().isPresent()) {
      if (existing.routing() == Routing.PORT) {
        PortEdits.restoreServices(workload);
      }
      noteKeptImage(workload, existing);
    }
    return left.map(
        cause ->
            new LeftAlone(
                cause.reason(),
                cause.place(),
                "its sidecar stays as it is, since " + cause.why(),
                cause.remedy()));
  }

  /** An image that the user once chose stays, and may not know what the pod now asks of it. */
  private void noteKeptImage(Workload workload, Existing existing) {
    Node sidecar = workload.proxy().orElseThrow().node();
    boolean gainsSetting =
        sidecar.get("env").named(AddedVariables.ROUTING).isPresent()
            && !existing.variables().containsKey(AddedVariables.ROUTING);
    if ((gainsSetting || existing.routing() == Routing.PORT)
        && options.image().isEmpty()
        && !sidecar.get("image").text().equals(SidecarImage.DEFAULT.name())) {
      notes.add(
          workload,
          "its sidecar's image may be too old for this release's redirect, and would then not"
              + " start; --image sets it");
    }
  }

  /** The exceptions stay, and so do the ports unless they are to change. */
  private static boolean isRedone(String path, Existing existing) {
    return Stream.of(Marker.SKIP_PORTS, Marker.SKIP_CONTAINERS, Marker.MESH)
            .noneMatch(marker -> path.equals(Changes.annotationPath(marker.key())))
        && (existing.isRerouted() || !PortEdits.concerns(path));
  }

  /** Changes only what does not depend on the settings. */
  private void reviseOutside(Workload workload, Container proxy) {
    for (Container added :
        Stream.concat(Stream.of(proxy), workload.redirector().stream()).toList()) {
      options.image().ifPresent(image -> added.node().put("image", image));
      options
          .sizes()
          .forEach((name, size) -> Sizing.write(added.node().mappingAt("resources"), name, size));
    }
    notes.add(
        workload,
        proxy.node(),
        "its sidecar's settings are not ones that inject can revise, so only --image, --cpu and"
            + " --memory apply; see drain-proxy check");
  }

  private Optional<LeftAlone> carryOut(
      Workload workload, Optional<Existing> existing, Optional<Former> former, Changes changes) {
    markSkips(workload, changes);
    mesh.ifPresent(named -> mark(workload, Marker.MESH, named.label(), changes));
    Decision decision = Planner.decide(workload, options, existing, manifests.settings(), secrets);
    return switch (decision) {
      case LeftAlone left -> Optional.of(left);
      case Plan plan -> {
        apply(workload, plan, former, changes);
        yield Optional.empty();
      }
    };
  }

  private void apply(Workload workload, Plan plan, Optional<Former> former, Changes changes) {
    plan.notes().forEach(note -> notes.add(workload, note.at(), note.text()));
    HookEdits hooks = new HookEdits(workload, plan, changes);
    hooks.applyToApps();
    boolean takesPorts =
        plan.routing() == Routing.PORT && former.map(Former::isRerouted).orElse(true);
    if (takesPorts) {
      plan.fronts().forEach(front -> new PortEdits(workload, front, changes, notes).apply());
    }
    int grace = (int) plan.settings().budget().gracePeriod().toSeconds();
    changes.set("spec/" + Workload.GRACE_PERIOD, workload.spec(), Node.of(grace));
    Container proxy = new ContainerEdits(workload, plan, former).apply(options, changes);
    hooks.applyToSidecar(proxy);
    new TlsEdits(workload, plan, changes).apply(proxy);
    EventEdits.apply(workload, plan, proxy, changes);
    new MeshEdits(workload, plan, changes, notes).apply();
    changes.save();
    if (takesPorts && proxy.isInit() && plan.fronts().stream().anyMatch(f -> !f.name().isEmpty())) {
      notes.add(
          "a Service finds a named port on a native sidecar from Kubernetes 1.33; on an older"
              + " cluster, pass --ordinary");
    }
  }

  /** Writes the exceptions that concern this pod into it, where {@code check} will find them. */
  private void markSkips(Workload workload, Changes changes) {
    for (String name : options.skipContainers()) {
      if (workload.apps().stream().anyMatch(app -> app.name().equals(name))) {
        mark(workload, Marker.SKIP_CONTAINERS, name, changes);
      }
    }
    for (String port : options.skipPorts()) {
      if (workload.resolve(Node.of(port)).filter(workload::uses).isPresent()) {
        mark(workload, Marker.SKIP_PORTS, port, changes);
      }
    }
  }

  private static void mark(Workload workload, Marker marker, String item, Changes changes) {
    String old = workload.annotation(marker.key()).text();
    if (!workload.listed(marker.key()).contains(item)) {
      changes.annotate(marker.key(), old.isBlank() ? item : old + "," + item);
    }
  }
}
