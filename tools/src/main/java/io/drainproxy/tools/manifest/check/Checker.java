package io.drainproxy.tools.manifest.check;

import io.drainproxy.config.Settings;
import io.drainproxy.tools.manifest.check.Fault.Severity;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Manifests;
import io.drainproxy.tools.manifest.model.ProxySettings;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import io.drainproxy.tools.manifest.yaml.Place;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Runs every rule on workloads, with the sidecar or without. It judges one at a time. */
public final class Checker {
  private final Manifests manifests;
  private final boolean seesServices;
  private final StrayServices strays;
  private final Set<Fault> faults = new LinkedHashSet<>();
  private final List<Unseen> unchecked = new ArrayList<>();

  /** Something that could not be judged, because it is not in the input. */
  public record Unseen(Place place, String what) {}

  /**
   * What was found in one workload.
   *
   * @param need nothing if it has the sidecar
   */
  public record Result(
      Workload workload, List<Fault> faults, List<Unseen> unchecked, Optional<Need> need) {}

  /** The flag says that the input is known to hold every Service, even if that is none. */
  public Checker(Manifests manifests, boolean hasEveryService) {
    this.manifests = manifests;
    this.seesServices =
        hasEveryService
            || manifests.resources().stream().anyMatch(it -> it.type().equals("Service"));
    this.strays = new StrayServices(manifests);
  }

  public Result check(Workload workload) {
    faults.clear();
    unchecked.clear();
    Findings findings = new Findings(workload, this);
    Optional<Settings> sidecar = workload.proxy().flatMap(proxy -> check(workload, proxy));
    Optional<Need> need = Optional.empty();
    if (workload.proxy().isEmpty()) {
      checkWithoutProxy(workload);
      need = Optional.of(Need.of(workload, manifests, seesServices));
    }
    if (need.flatMap(Need::exemption).isEmpty()) {
      // What is left of a sidecar has been reported, and its hook is not the app's own.
      need.filter(_ -> faults.isEmpty()).ifPresent(it -> it.report(findings));
      RolloutRules.check(findings, need);
      MeshRules.check(findings, sidecar);
    }
    if (need.filter(Need::isOptedOut).isEmpty()) {
      PortRules.check(findings, sidecar);
      strays.check(findings);
    }
    return new Result(workload, List.copyOf(faults), List.copyOf(unchecked), need);
  }

  void cannotSee(Node at, String what) {
    unchecked.add(new Unseen(at.place(), what));
  }

  void add(Fault fault) {
    faults.add(fault);
  }

  void fault(Workload workload, Node at, String rule, String problem, String fix) {
    new Findings(workload, this).add(Severity.FAULT, at, rule, problem, fix);
  }

  private Optional<Settings> check(Workload workload, Container proxy) {
    ProxySettings read = new ProxySettings(manifests, workload, proxy);
    for (ProxySettings.Refusal refusal : read.refusals()) {
      boolean budget = refusal.message().matches(".*(not fit|no time to drain|the budget).*");
      fault(
          workload,
          refusal.at(),
          budget ? "budget" : "settings",
          "the sidecar would refuse to start: " + refusal.message(),
          budget
              ? "shorten that time, or raise DRAIN_GRACE_PERIOD and " + Workload.GRACE_PERIOD
              : "correct or remove the setting");
    }
    read.unseen().forEach(source -> cannotSee(proxy.node(), source));
    read.settings()
        .map(settings -> new Subject(workload, proxy, read, settings, this))
        .ifPresent(
            subject -> {
              PodRules.check(subject);
              HookRules.check(subject);
              RoutingRules.check(subject);
              workload
                  .redirector()
                  .ifPresent(
                      init ->
                          RedirectRules.check(
                              subject, init, new ProxySettings(manifests, workload, init)));
              ProbeRules.check(subject);
              SignalRules.check(subject);
              EventRules.check(subject, manifests);
              ReachRules.check(subject, manifests.tlsPorts());
              SidecarRules.check(subject);
              TlsRules.check(subject);
            });
    return read.settings();
  }

  private void checkWithoutProxy(Workload workload) {
    workload
        .redirector()
        .ifPresent(
            init ->
                fault(
                    workload,
                    init.node(),
                    "no-sidecar",
                    "the pod installs the redirect, but has no drain-proxy",
                    "remove container %s, then run drain-proxy inject".formatted(init.name())));
    for (Container app : workload.apps()) {
      Node port = app.preStop().get("httpGet", "port");
      // Other programs have a /drain too, so only the proxy's usual ports give this away.
      boolean atAdminPort =
          Stream.of(Container.USUAL_ADMIN_PORT, Container.DEFAULT_ADMIN_PORT)
              .anyMatch(usual -> port.equals(Node.of(usual)) && !workload.uses(usual));
      if (app.hasDrainHook() && atAdminPort) {
        fault(
            workload,
            port,
            "no-sidecar",
            "container %s has the hook, but the pod has no drain-proxy".formatted(app.name()),
            "remove the hook, then run drain-proxy inject");
      }
    }
  }
}
