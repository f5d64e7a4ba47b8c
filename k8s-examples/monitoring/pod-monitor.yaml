# For the Prometheus Operator: scrapes every pod that has the sidecar, in every namespace. A ServiceMonitor would not
# do, as it drops a pod the moment that its drain starts.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: drain-proxy
spec:
  namespaceSelector:
    any: true
  selector: {}
  podMetricsEndpoints:
    - port: drain-metrics
      interval: 10s # the proxy stays for a last scrape, if one is due within the grace period
