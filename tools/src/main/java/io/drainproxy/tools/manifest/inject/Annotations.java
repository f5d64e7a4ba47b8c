package io.drainproxy.tools.manifest.inject;

import io.drainproxy.tools.manifest.model.Workload;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Changes a pod's annotations. */
final class Annotations {
  /**
   * Ports that Istio and Linkerd leave alone. Through a mesh, the kubelet looks like a stranger.
   */
  static final List<String> MESH_EXCLUSIONS =
      List.of(
          "traffic.sidecar.istio.io/excludeInboundPorts", "config.linkerd.io/skip-inbound-ports");

  private Annotations() {}

  /** Sets an annotation, or removes it if the value is empty. */
  static void set(Workload workload, String key, String value) {
    if (!value.isEmpty()) {
      workload.pod().mappingAt("metadata").mappingAt("annotations").put(key, value);
    } else if (workload.annotation(key).isWritten()) {
      workload.pod().get("metadata", "annotations").remove(key);
      workload.pod().get("metadata").prune("annotations");
      workload.pod().prune("metadata");
    }
  }

  static void addItem(Workload workload, String key, String item) {
    List<String> items = workload.listed(key);
    if (!items.contains(item)) {
      set(workload, key, items.isEmpty() ? item : workload.annotation(key).text() + "," + item);
    }
  }

  static void removeItem(Workload workload, String key, String item) {
    if (workload.listed(key).contains(item)) {
      set(
          workload,
          key,
          Arrays.stream(workload.annotation(key).text().split(",", -1))
              .filter(other -> !other.strip().equals(item))
              .collect(Collectors.joining(",")));
    }
  }
}
