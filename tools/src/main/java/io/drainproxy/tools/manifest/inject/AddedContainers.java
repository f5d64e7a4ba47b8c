package io.drainproxy.tools.manifest.inject;

import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.plan.Planner;
import io.drainproxy.tools.manifest.yaml.Node;

/**
 * The two containers that a pod gains, before anything of that pod is filled in. The examples hold
 * the same ones; a test keeps them in step.
 */
public final class AddedContainers {
  static final String METRICS_PORT_NAME = "drain-metrics";

  private static final Node SIDECAR =
      Node.parse(
          "sidecar",
          """
          name: %s
          image: ""
          restartPolicy: Always
          env:
            - {name: DRAIN_ADMIN_NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
          ports: [{name: %s, containerPort: %3$d}]
          lifecycle: {preStop: {exec: {command: [drain-proxy, drain]}}}
          startupProbe:
            {httpGet: {path: /live, port: %3$d}, periodSeconds: 1, failureThreshold: 60, timeoutSeconds: 5}
          readinessProbe:
            {httpGet: {path: /ready, port: %3$d}, periodSeconds: 2, failureThreshold: 2, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /live, port: %3$d}, timeoutSeconds: 5}
          resources: {}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          """
              .formatted(Container.PROXY, METRICS_PORT_NAME, Planner.USUAL_METRICS_PORT));

  /** Only root keeps an added capability. Saying runAsNonRoot overrides the pod's own. */
  private static final Node REDIRECTOR =
      Node.parse(
          "redirector",
          """
          name: %s
          image: ""
          args: [redirect]
          env: []
          resources: {}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            runAsUser: 0
            runAsNonRoot: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL], add: [NET_ADMIN]}
          """
              .formatted(Container.REDIRECTOR));

  private AddedContainers() {}

  public static Node sidecar() {
    return SIDECAR.copy();
  }

  public static Node redirector() {
    return REDIRECTOR.copy();
  }
}
