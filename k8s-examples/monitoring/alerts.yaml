# A Prometheus rule file. For the Prometheus Operator, put "groups" under the spec of a PrometheusRule.
# A drained pod is gone seconds later, so the rules about drains look back instead of using "for".
groups:
  - name: drain-proxy
    rules:
      - alert: DrainReachedDeadline
        expr: sum by (namespace, pod) (increase(drain_drains_total{outcome="deadline"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} still had work when its drain ran out of time."
          description: Its drain report says what was left. Shorten that work, or raise the grace period.
      - alert: DrainCutRequests
        expr: sum by (namespace, pod) (increase(drain_cut_total{kind=~"request|http2_stream"}[15m])) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} cut requests at its drain's deadline."
          description: Clients saw errors. Raise the grace period above the longest request.
      - alert: DrainHookRefused
        expr: sum by (namespace, pod) (increase(drain_rejected_total{reason="untrusted"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} refused a call to its admin port."
          description: Its log names the caller. If that is the kubelet, add the address to admin.trusted.
      - alert: DrainProxyCannotReachApp
        expr: sum by (namespace, pod) (rate(drain_app_connect_errors_total[2m])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} takes traffic that its app does not accept."
          description: Clients get 502. Check that the app listens on the port in DRAIN_PORTS.
      - alert: DrainProxyAtLimit
        expr: sum by (namespace, pod) (rate(drain_rejected_total{reason=~"connection_limit|memory"}[2m])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} is refusing connections."
          description: Add replicas, or raise limits.connections and the sidecar's memory.
