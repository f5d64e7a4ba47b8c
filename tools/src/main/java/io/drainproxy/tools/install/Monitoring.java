package io.drainproxy.tools.install;

import io.drainproxy.tools.yaml.Node;
import io.drainproxy.tools.yaml.YamlFile;
import java.util.Optional;

/** The objects that are made from k8s-examples/monitoring, which the build copies into the jar. */
enum Monitoring {
  POD_MONITOR("PodMonitor", "podmonitors"),
  ALERTS("PrometheusRule", "prometheusrules"),
  /** Every cluster has ConfigMaps, but the dashboard is empty unless the pods are scraped. */
  DASHBOARD("a Grafana dashboard", "podmonitors");

  static final String API_VERSION = "monitoring.coreos.com/v1";

  private final String title;
  private final String resource;

  Monitoring(String title, String resource) {
    this.title = title;
    this.resource = resource;
  }

  String title() {
    return title;
  }

  /** Returns what the cluster must serve in {@link #API_VERSION}. */
  String resource() {
    return resource;
  }

  String document(Optional<String> namespace) {
    YamlFile file = new YamlFile(name(), text());
    Node metadata = file.documents().getFirst().mappingAt("metadata");
    namespace.ifPresent(name -> metadata.put("namespace", name));
    Profile.productLabels().entries().forEach(metadata.mappingAt("labels")::put);
    return file.text().stripTrailing();
  }

  private String text() {
    return switch (this) {
      case POD_MONITOR -> Template.resource("monitoring/pod-monitor.yaml");
      case ALERTS ->
          """
          apiVersion: %s
          kind: PrometheusRule
          metadata:
            name: drain-proxy
          spec:
          %s"""
              .formatted(
                  API_VERSION,
                  Template.resource("monitoring/alerts.yaml")
                      .replaceFirst("\\A(#.*\\R)*", "")
                      .indent(2));
      case DASHBOARD ->
          """
          apiVersion: v1
          kind: ConfigMap
          metadata:
            name: drain-proxy-dashboard
            labels:
              grafana_dashboard: "1"
          data:
            drain-proxy.json: |
          %s"""
              .formatted(Template.resource("monitoring/dashboard.json").indent(4));
    };
  }
}
