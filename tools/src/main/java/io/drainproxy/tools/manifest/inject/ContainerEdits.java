package io.drainproxy.tools.manifest.inject;

import io.drainproxy.config.Settings;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Routing;
import io.drainproxy.tools.manifest.model.SidecarImage;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.plan.Front;
import io.drainproxy.tools.manifest.plan.InjectOptions;
import io.drainproxy.tools.manifest.plan.Plan;
import io.drainproxy.tools.manifest.plan.Planner;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Fits the {@link AddedContainers} to one pod, and puts them into it. Containers that the pod had
 * are revised where they stood, so that what the user has written into them stays.
 */
final class ContainerEdits {
  /** An added container, and its index in its list. */
  record Slot(Container container, int index) {
    static Slot of(Workload workload, Container container) {
      return new Slot(
          container, workload.spec().get(container.list()).items().indexOf(container.node()));
    }
  }

  /** What the pod had before, as far as this class needs to know. */
  record Former(
      Slot sidecar,
      Optional<Slot> redirector,
      int metricsPort,
      boolean isRerouted,
      boolean neededStartupProbe) {}

  private final Workload workload;
  private final Plan plan;
  private final Optional<Former> former;
  private final Node sidecar;

  ContainerEdits(Workload workload, Plan plan, Optional<Former> former) {
    this.workload = workload;
    this.plan = plan;
    this.former = former;
    this.sidecar =
        former.map(old -> old.sidecar().container().node()).orElseGet(AddedContainers::sidecar);
  }

  /** Returns the sidecar. */
  Container apply(InjectOptions options, Changes changes) {
    if (former.isEmpty() || SidecarImage.DEFAULT.succeeds(sidecar.get("image").text())) {
      sidecar.put("image", SidecarImage.DEFAULT.name());
    }
    options.image().ifPresent(image -> sidecar.put("image", image));
    setVariables(sidecar, AddedVariables.ofSidecar(plan, new Container(Container.INIT, sidecar)));
    setPorts();
    setProbeTimeouts();
    boolean resized = !sidecar.get("resources").equals(plan.resources());
    setResources(sidecar);
    setIdentity(changes);

    changes.rememberIfEmpty("spec/" + Container.INIT);
    Optional<Slot> slot =
        former
            .map(Former::sidecar)
            .filter(old -> !(options.ordinary() && old.container().isInit()));
    String list =
        slot.map(old -> old.container().list())
            .orElse(options.ordinary() ? Container.ORDINARY : Container.INIT);
    if (list.equals(Container.ORDINARY)) {
      sidecar.remove("restartPolicy");
    }
    Node siblings = workload.spec().sequenceAt(list);
    int index = slot.map(Slot::index).orElse(siblings.items().size());
    boolean behindRedirector =
        list.equals(Container.INIT)
            && formerRedirector().filter(r -> r.index() < index).isPresent();
    int at = behindRedirector ? index - 1 : index;
    siblings.insert(at, sidecar);
    Container added = new Container(list, sidecar);
    StartupProbe.fit(added, plan, former.map(Former::neededStartupProbe).orElse(true));
    if (plan.routing() == Routing.REDIRECT) {
      Node inits = workload.spec().sequenceAt(Container.INIT);
      int latest = added.isInit() ? at : inits.items().size();
      int place = Math.min(latest, formerRedirector().map(Slot::index).orElse(latest));
      inits.insert(place, redirector(added, resized));
    }
    return added;
  }

  private Optional<Slot> formerRedirector() {
    return former.flatMap(Former::redirector);
  }

  private Node redirector(Container proxy, boolean resized) {
    Node init =
        formerRedirector()
            .map(old -> old.container().node())
            .orElseGet(AddedContainers::redirector);
    init.put("image", sidecar.get("image").text());
    Map<String, String> variables = AddedVariables.ofRedirector(plan, proxy);
    workload
        .security(proxy, "runAsUser")
        .integer()
        .filter(user -> user != Container.PROXY_USER)
        .ifPresent(user -> variables.put(Settings.variableOf("redirect.user"), user.toString()));
    setVariables(init, variables);
    if (resized || formerRedirector().isEmpty()) {
      setResources(init);
    }
    if (formerRedirector().isEmpty()) {
      confine(init);
      if (sidecar.get("imagePullPolicy").isPresent()) {
        init.put("imagePullPolicy", sidecar.get("imagePullPolicy").copy());
      }
    }
    return init;
  }

  /** A new container lists them first; in an old one, the lines that it has stay where they are. */
  private static void setVariables(Node container, Map<String, String> variables) {
    Node env = container.sequenceAt("env");
    env.removeItems(
        variable ->
            variables.containsKey(variable.get("name").text())
                ? variable.get("valueFrom").isPresent()
                : isPlainSetting(variable));
    boolean fresh = env.items().stream().noneMatch(ContainerEdits::isPlainSetting);
    int next = fresh ? 0 : env.items().size();
    for (Map.Entry<String, String> variable : variables.entrySet()) {
      Node old = env.named(variable.getKey());
      if (!old.isPresent()) {
        env.insert(
            next++,
            Node.mapping().put("name", variable.getKey()).put("value", variable.getValue()));
      } else if (old.get("value").isPresent() || !variable.getValue().isEmpty()) {
        old.put("value", variable.getValue());
      }
    }
  }

  private static boolean isPlainSetting(Node variable) {
    return variable.get("name").text().startsWith("DRAIN_")
        && !variable.get("valueFrom").isPresent()
        && !variable.get("value").text().contains("$(");
  }

  private void setPorts() {
    int oldMetrics = former.map(Former::metricsPort).orElse(Planner.USUAL_METRICS_PORT);
    int metrics = plan.settings().metricsPort();
    Container proxy = new Container(Container.INIT, sidecar);
    proxy.tcpPort(oldMetrics).ifPresent(port -> port.put("containerPort", metrics));
    proxy.calls().stream()
        .filter(call -> call.handler().get("port").equals(Node.of(oldMetrics)))
        .forEach(call -> call.handler().put("port", metrics));
    if (!former.map(Former::isRerouted).orElse(true)) {
      return;
    }
    Node ports = sidecar.sequenceAt("ports");
    ports.removeItems(port -> Container.numberOf(port) != metrics);
    if (plan.routing() == Routing.PORT) {
      for (Front front : plan.fronts().reversed()) {
        Node port =
            front.name().isEmpty() ? Node.mapping() : Node.mapping().put("name", front.name());
        ports.insert(0, port.put("containerPort", front.listen()));
      }
    }
    sidecar.prune("ports");
    if (!plan.gatesReadiness()) {
      sidecar.remove("readinessProbe");
    }
  }

  /**
   * With Kubernetes's default of one second, a busy node takes a healthy pod out of its Service.
   */
  private void setProbeTimeouts() {
    String key = "timeoutSeconds";
    AddedContainers.sidecar()
        .entries()
        .forEach(
            (field, usual) -> {
              Node own = sidecar.get(field);
              if (usual.get(key).isPresent() && own.isPresent() && !own.get(key).isPresent()) {
                own.put(key, usual.get(key).copy());
              }
            });
  }

  private void setResources(Node container) {
    if (!plan.resources().isEmpty()) {
      container.put("resources", plan.resources().copy());
    } else if (former.isEmpty()) {
      container.remove("resources");
    }
  }

  /** Adds what Pod Security "restricted" asks for, unless the pod sets it for all containers. */
  private void setIdentity(Changes changes) {
    Node pod = workload.spec().get("securityContext");
    boolean podIsRoot = pod.get("runAsUser").equals(Node.of(0));
    boolean redirected = plan.routing() == Routing.REDIRECT;
    if (plan.signalled().isPresent()) {
      runAs(plan.signalled().get(), changes);
    } else {
      if (former.isEmpty() && !pod.get("runAsNonRoot").isTrue()) {
        own().put("runAsNonRoot", Node.of(true));
      }
      // The rules know the sidecar by its user. Without them, a platform may assign one.
      boolean pinned = redirected ? formerRedirector().isEmpty() : former.isEmpty() && podIsRoot;
      Node user = sidecar.get("securityContext", "runAsUser");
      if (pinned && !user.isPresent()) {
        own().put("runAsUser", Container.PROXY_USER);
      } else if (!redirected
          && formerRedirector().isPresent()
          && !podIsRoot
          && user.equals(Node.of(Container.PROXY_USER))) {
        own().remove("runAsUser");
      }
    }
    if (former.isEmpty()) {
      confine(sidecar);
    }
  }

  private void runAs(Container app, Changes changes) {
    if (!workload.spec().get("hostPID").isTrue()) {
      changes.set("spec/shareProcessNamespace", workload.spec(), Node.of(true));
    }
    for (String field : List.of("runAsNonRoot", "runAsUser", "runAsGroup")) {
      Node value = app.node().get("securityContext", field);
      if (value.isPresent()) {
        own().put(field, value.copy());
      } else if (!sidecar.get("securityContext", field).equals(workload.security(app, field))) {
        sidecar.get("securityContext").remove(field);
      }
    }
  }

  private Node own() {
    return sidecar.mappingAt("securityContext");
  }

  private void confine(Node container) {
    if (!workload.spec().get("securityContext", "seccompProfile").isPresent()) {
      container
          .mappingAt("securityContext")
          .put("seccompProfile", Node.mapping().put("type", "RuntimeDefault"));
    }
  }
}
