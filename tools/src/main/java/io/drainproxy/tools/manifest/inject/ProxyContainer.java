package io.drainproxy.tools.manifest.inject;

import io.drainproxy.config.Settings;
import io.drainproxy.config.StopMethod;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.List;
import java.util.Map;

/** Builds the sidecar's container. The examples hold the same one; a test keeps them in step. */
final class ProxyContainer {
  static final int METRICS_PORT = 9902;

  private static final String NODE_IP = Settings.variableOf("admin.node-ip");

  private static final Node COMMON =
      Node.parse(
          "sidecar",
          """
          lifecycle: {preStop: {exec: {command: [drain-proxy, drain]}}}
          startupProbe: {httpGet: {path: /live}, periodSeconds: 1, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /ready}, periodSeconds: 2, failureThreshold: 2}
          livenessProbe: {httpGet: {path: /live}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          """);

  private ProxyContainer() {}

  static Node build(
      InjectOptions options, Map<String, String> variables, List<Node> ports, int metricsPort) {
    Node proxy =
        Node.mapping()
            .put("name", Container.PROXY)
            .put("image", options.image().orElse(InjectOptions.DEFAULT_IMAGE));
    if (!options.ordinary()) {
      proxy.put("restartPolicy", "Always");
    }
    Node env = proxy.sequenceAt("env");
    variables.forEach(
        (name, value) -> env.add(Node.mapping().put("name", name).put("value", value)));
    if (!variables.containsKey(NODE_IP)) {
      Node hostIp =
          Node.mapping().put("fieldRef", Node.mapping().put("fieldPath", "status.hostIP"));
      env.add(Node.mapping().put("name", NODE_IP).put("valueFrom", hostIp));
    }
    ports.forEach(proxy.sequenceAt("ports")::add);
    proxy
        .sequenceAt("ports")
        .add(Node.mapping().put("name", "drain-metrics").put("containerPort", metricsPort));
    COMMON.copy().entries().forEach(proxy::put);
    for (Container.Call probe : new Container(Container.INIT, proxy).calls()) {
      probe.handler().put("port", metricsPort);
    }
    return proxy;
  }

  /** Adds what Pod Security "restricted" asks for, unless the pod sets it for all containers. */
  static void secure(Node proxy, Workload workload, Settings settings, Changes changes) {
    Node pod = workload.spec().get("securityContext");
    Node own = proxy.mappingAt("securityContext");
    if (settings.stop() instanceof StopMethod.BySignal) {
      if (!workload.spec().get("hostPID").isTrue()) {
        changes.set("spec/shareProcessNamespace", workload.spec(), Node.of(true));
      }
      runAsApp(own, workload, settings);
    } else if (!pod.get("runAsNonRoot").isTrue()) {
      own.put("runAsNonRoot", Node.of(true));
      // Otherwise the user is left to the image, or to a platform that assigns one.
      if (pod.get("runAsUser").equals(Node.of(0))) {
        own.put("runAsUser", Container.PROXY_USER);
      }
    }
    if (!pod.get("seccompProfile").isPresent()) {
      own.put("seccompProfile", Node.mapping().put("type", "RuntimeDefault"));
    }
  }

  /** Signalling a process takes its uid, and finding it by its port takes its gid too. */
  private static void runAsApp(Node own, Workload workload, Settings settings) {
    Container app =
        workload
            .signalled(settings)
            .orElseThrow(
                () ->
                    workload.error(
                        workload.spec(),
                        "stop.signal: cannot tell which container is the app; name the others in"
                            + " --skip-containers"));
    for (String id : List.of("runAsUser", "runAsGroup")) {
      if (!workload.security(app, id).isPresent()) {
        throw workload.error(
            app.node(),
            "stop.signal needs the proxy to run as the app's user and group; set securityContext.%s of container %s"
                .formatted(id, app.name()));
      }
    }
    for (String field : List.of("runAsNonRoot", "runAsUser", "runAsGroup")) {
      Node value = app.node().get("securityContext", field);
      if (value.isPresent()) {
        own.put(field, value.copy());
      }
    }
  }
}
