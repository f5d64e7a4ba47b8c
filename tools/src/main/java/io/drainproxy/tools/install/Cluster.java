package io.drainproxy.tools.install;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.kube.Kubectl;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code install} asks a cluster. It changes nothing there. */
record Cluster(Kubectl kubectl) {
  static final String GROUP = "admissionregistration.k8s.io/";

  /** The newest comes first. */
  static final List<String> API_VERSIONS = List.of(GROUP + "v1", GROUP + "v1beta1");

  String apiVersion() {
    return kubectl
        .servedVersion("mutatingadmissionpolicies", API_VERSIONS)
        .orElseThrow(
            () ->
                new UserError(
                    "the cluster of context %s does not serve MutatingAdmissionPolicy, which needs Kubernetes 1.36, or 1.34 with the feature gate of that name and %s turned on; use drain-proxy inject instead"
                        .formatted(kubectl.context(), API_VERSIONS.getLast())));
  }

  List<Monitoring> monitoring() {
    Set<String> served =
        Stream.of(Monitoring.values())
            .map(Monitoring::resource)
            .distinct()
            .filter(
                each -> kubectl.servedVersion(each, List.of(Monitoring.API_VERSION)).isPresent())
            .collect(Collectors.toSet());
    return Stream.of(Monitoring.values()).filter(each -> served.contains(each.resource())).toList();
  }
}
