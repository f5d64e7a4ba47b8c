package io.drainproxy.tools.patch;

import io.drainproxy.tools.hook.HookCommand;
import io.drainproxy.tools.hook.ShellHook;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Marker;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.HookSide;
import io.drainproxy.tools.policy.Injection;
import io.drainproxy.tools.policy.ProxiedPort;
import io.drainproxy.tools.yaml.Node;
import java.util.List;
import java.util.Optional;

/** Gives each of the app's containers the preStop hook that holds back its stop signal. */
record HookEdits(Workload workload, Injection injection, ReplacedValues replaced) {
  private static final String VOLUME = "drain-proxy-hooks";

  void applyToApps() {
    injection.hooks().forEach(this::install);
    if (!workload.choice(Marker.KEEP_HOOKS).isPresent()) {
      injection
          .keptSide()
          .ifPresent(side -> replaced.annotate(Marker.KEEP_HOOKS.key(), side.toString()));
    }
    if (injection.chainsShell()) {
      // The cluster autoscaler will not evict a pod with an emptyDir, unless that is in memory.
      Node emptyDir = Node.mapping().put("medium", "Memory").put("sizeLimit", "1Mi");
      Node volume = Node.mapping().put("name", VOLUME).put("emptyDir", emptyDir);
      replaced.addNamed("spec/volumes", workload.spec(), volume);
    }
  }

  void applyToSidecar(Container proxy) {
    Node sidecar = proxy.node();
    sidecar.get("volumeMounts").removeItems(mount()::equals);
    sidecar.prune("volumeMounts");
    if (injection.chainsShell()) {
      sidecar.sequenceAt("volumeMounts").add(mount());
      String wait = "--wait=" + injection.settings().budget().deadline().toSeconds();
      run(
          sidecar,
          comesFirst()
              ? List.of("drain-proxy", HookCommand.NAME, wait)
              : List.of("drain-proxy", HookCommand.NAME));
    } else if (proxy.hookCommand().contains(HookCommand.NAME)) {
      sidecar.put("lifecycle", AddedContainers.SIDECAR.get("lifecycle").copy());
    }
  }

  private static void run(Node container, List<String> command) {
    container.mappingAt("lifecycle").put("preStop", exec(command));
  }

  private void install(Injection.Hook hook) {
    Container app = hook.container();
    Node get =
        Node.mapping().put("path", hookPath(app)).put("port", injection.settings().adminPort());
    Node preStop = Node.mapping().put("httpGet", get);
    if (hook.chained()) {
      List<String> own = app.hookCommand();
      preStop =
          exec(comesFirst() ? ShellHook.before(app.name(), own) : ShellHook.after(app.name(), own));
      replaced.addNamed(ReplacedValues.pathOf(app, "volumeMounts"), app.node(), mount());
    }
    if (app.preStop().isEmpty()) {
      replaced.rememberIfEmpty(ReplacedValues.pathOf(app, "lifecycle"));
      replaced.rememberIfEmpty(ReplacedValues.pathOf(app, "lifecycle/preStop"));
      app.node().mappingAt("lifecycle").put("preStop", preStop);
    } else {
      replaced.set(
          ReplacedValues.pathOf(app, "lifecycle/preStop"), app.node().get("lifecycle"), preStop);
    }
  }

  /**
   * The kubelet also runs a hook to restart just that container. For one that takes no traffic, a
   * drain would shut out the pod's clients, and no port would show when to let them back in.
   */
  private String hookPath(Container app) {
    boolean anotherStarts =
        injection.hooks().stream().anyMatch(h -> !h.chained() && serves(h.container()));
    boolean allDeclared =
        injection.ports().stream()
            .allMatch(f -> workload.apps().stream().anyMatch(c -> declares(c, f)));
    return anotherStarts && allDeclared && !serves(app) ? Container.JOIN_PATH : "/drain";
  }

  private boolean serves(Container app) {
    return injection.ports().stream().anyMatch(proxied -> declares(app, proxied));
  }

  private static boolean declares(Container app, ProxiedPort proxied) {
    return app.tcpPort(proxied.original()).or(() -> app.tcpPort(proxied.app())).isPresent();
  }

  private boolean comesFirst() {
    return injection.keptSide().equals(Optional.of(HookSide.BEFORE));
  }

  private static Node exec(List<String> command) {
    return Node.mapping().put("exec", Node.mapping().put("command", Node.of(command)));
  }

  private static Node mount() {
    return Node.mapping().put("name", VOLUME).put("mountPath", ShellHook.FOLDER);
  }
}
