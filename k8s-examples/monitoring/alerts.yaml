# A Prometheus rule file. For the Prometheus Operator, put "groups" under the spec of a PrometheusRule.
# A drained pod is gone seconds later, so the rules about drains look back instead of using "for".
# No rule fires on the outcome unverified, which means that nothing is known to be lost.
# The outcomes lossy and deadline always mean a loss, or work left undone.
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
      - alert: DrainWasLossy
        expr: sum by (namespace, pod) (increase(drain_drains_total{outcome="lossy"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} lost something in its drain."
          description: Its drain report gives each result, and what would have helped.
      # Results are counted outside drains too, so this one also asks for a drain that was spoiled.
      - alert: DrainLostRequests
        expr: |
          sum by (namespace, pod, result) (
            increase(drain_exchanges_total{result=~"app_failed|cut|undelivered|missed"}[15m])
          ) > 0
          and on (namespace, pod) increase(drain_drains_total{outcome=~"lossy|deadline"}[15m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} lost requests in its drain: {{ $labels.result }}."
          description: Clients saw errors. Its drain report names the first few requests.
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
      - alert: DrainDeadlineTooShort
        expr: sum by (namespace, pod, port) (increase(drain_overlong_requests_total[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pod }} has requests on port {{ $labels.port }} that take longer than its drain may."
          description: A drain would not wait for them. Its log gives the grace period that would.
      - alert: DrainProxyRestarting
        expr: max by (namespace, pod) (changes(drain_start_time_seconds[30m])) >= 3
        labels:
          severity: warning
        annotations:
          summary: "The sidecar of {{ $labels.namespace }}/{{ $labels.pod }} keeps restarting."
          description: Its previous log and last state say why. If it ran out of memory, raise its limit.
      - alert: DrainPortNotRouted
        expr: max by (namespace, pod, port, reason) (drain_unrouted{reason!~"app_down|unreadable|drained|restarted"}) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Traffic bypasses the sidecar of {{ $labels.namespace }}/{{ $labels.pod }} on port {{ $labels.port }}: {{ $labels.reason }}."
          description: A drain cannot see that traffic. Its log says what to change.
