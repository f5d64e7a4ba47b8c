package io.drainproxy.tools.policy.rules;

import io.drainproxy.tools.hook.HookCommand;
import io.drainproxy.tools.hook.ShellHook;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Marker;
import io.drainproxy.tools.yaml.Node;
import java.util.regex.Pattern;

/**
 * Whether each container is held back. The kubelet ignores a hook that fails, and stops the app.
 */
final class HookRules {
  /** The command itself, or the ways in which clients are told to POST. */
  private static final Pattern STARTS_DRAIN =
      Pattern.compile(
          "drain-proxy (drain|hook)|kube-lifecycle/|(?i:post)\\b|data=| --(data|json|form)| -[a-zA-Z]*d");

  private HookRules() {}

  static void check(Subject subject) {
    for (Container app : subject.workload().needingHook()) {
      if (app.hasDrainHook()) {
        aim(subject, app);
      } else if (ShellHook.isChained(app.hookCommand())) {
        chained(subject, app);
      } else if (!app.callsDrain()) {
        missing(subject, app);
      } else {
        requirePost(subject, app);
      }
    }
    Container proxy = subject.proxy();
    if (proxy.hasDrainHook()) {
      aim(subject, proxy);
    } else if (proxy.callsDrain()) {
      requirePost(subject, proxy);
    }
    boolean trustsNobodyElse =
        subject.settings().trusted().isEmpty()
            && subject.read().knows("admin.node-ip")
            && subject.read().knows("admin.trusted");
    if (trustsNobodyElse && !proxy.callsDrain() && proxy.isInit()) {
      subject.fault(
          proxy.node(),
          "hook-untrusted",
          "on many networks the proxy would not recognise the kubelet, and would refuse its hook",
          "give the proxy the preStop exec [drain-proxy, drain], and set DRAIN_ADMIN_NODE_IP from"
              + " status.hostIP");
    }
  }

  /** A chained hook learns of the drain from the sidecar's, through a folder that they share. */
  private static void chained(Subject subject, Container app) {
    String volume = sharedVolume(app);
    if (volume.isEmpty()
        || !volume.equals(sharedVolume(subject.proxy()))
        || !subject.proxy().hookCommand().contains(HookCommand.NAME)) {
      subject.stale(
          app.preStop(),
          "hook-missing",
          "the chained hook of container %s would never hear of the drain".formatted(app.name()),
          "give the proxy the preStop exec [drain-proxy, hook], and mount one emptyDir at %s in both"
              .formatted(ShellHook.FOLDER));
    }
  }

  private static String sharedVolume(Container container) {
    return container.node().get("volumeMounts").items().stream()
        .filter(mount -> mount.get("mountPath").text().equals(ShellHook.FOLDER))
        .map(mount -> mount.get("name").text())
        .findFirst()
        .orElse("");
  }

  private static void requirePost(Subject subject, Container container) {
    Node command = container.preStop().get("exec", "command");
    if (!STARTS_DRAIN.matcher(String.join(" ", Container.words(command))).find()) {
      subject.fault(
          command,
          "hook-get",
          "the hook of container %s calls /drain with GET, and from inside the pod only a POST starts a drain"
              .formatted(container.name()),
          "use curl -X POST or wget --post-data=, or set lifecycle.preStop to httpGet: {path: /drain, port: %d}"
              .formatted(subject.settings().adminPort()));
    }
  }

  private static void missing(Subject subject, Container app) {
    subject.stale(
        app.preStop(),
        "hook-missing",
        "container %s has %s, so the kubelet stops it without waiting for the drain"
            .formatted(
                app.name(), app.preStop().isEmpty() ? "no preStop hook" : "another preStop hook"),
        "set lifecycle.preStop to httpGet: {path: /drain, port: %d}, or list the container in the pod's annotation %s"
            .formatted(subject.settings().adminPort(), Marker.SKIP_CONTAINERS.key()));
  }

  private static void aim(Subject subject, Container container) {
    Node get = container.preStop().get("httpGet");
    Node port = get.get("port");
    int admin = subject.settings().adminPort();
    String hook = "the hook of container " + container.name();
    if (container.resolve(port).isEmpty() || (port.isString() && port.integer().isPresent())) {
      subject.stale(
          port,
          "hook-port",
          "%s is aimed at the name %s, and a name is looked up only in the hook's own container"
              .formatted(hook, port),
          "write port: " + admin);
    } else if (container.resolve(port).get() != admin && subject.read().knows("admin.port")) {
      subject.stale(
          port,
          "hook-port",
          "%s is aimed at port %s, which is not the proxy's admin port".formatted(hook, port),
          "write port: " + admin);
    }
    if (get.get("host").isPresent() && !subject.workload().spec().get("hostNetwork").isTrue()) {
      subject.stale(
          get.get("host"),
          "hook-port",
          hook + " names a host, but is sent from the node, where even localhost is not the pod",
          "remove host");
    }
    if (get.get("scheme").text().equals("HTTPS")) {
      subject.stale(
          get.get("scheme"),
          "hook-port",
          hook + " uses HTTPS, which the admin port does not speak",
          "remove scheme");
    }
  }
}
