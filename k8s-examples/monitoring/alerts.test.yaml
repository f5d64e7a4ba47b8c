# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 30s
tests:
  - name: an outcome seen in one last scrape fires, and clears by itself
    interval: 10s
    input_series:
      - series: 'drain_drains_total{namespace="shop", pod="late", outcome="deadline"}'
        values: 0x30 1 stale
      - series: 'drain_drains_total{namespace="shop", pod="clean", outcome="clean"}'
        values: 0x30 1 stale
    alert_rule_test:
      - eval_time: 4m
        alertname: DrainReachedDeadline
        exp_alerts: []
      - eval_time: 10m
        alertname: DrainReachedDeadline
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, pod: late}
            exp_annotations:
              summary: "shop/late still had work when its drain ran out of time."
              description: Its drain report says what was left. Shorten that work, or raise the grace period.
      - eval_time: 25m
        alertname: DrainReachedDeadline
        exp_alerts: []

  - name: a loss in a drain fires, and a doubt or a failure while serving does not
    interval: 10s
    input_series:
      - series: 'drain_drains_total{namespace="shop", pod="slow", outcome="deadline"}'
        values: 0x30 1 stale
      - series: 'drain_exchanges_total{namespace="shop", pod="slow", port="8000", result="cut"}'
        values: 0x30 1 stale
      - series: 'drain_exchanges_total{namespace="shop", pod="slow", port="8000", result="client_left"}'
        values: 0x30 1 stale
      - series: 'drain_drains_total{namespace="shop", pod="crashed", outcome="lossy"}'
        values: 0x30 1 stale
      - series: 'drain_exchanges_total{namespace="shop", pod="crashed", port="8000", result="app_failed"}'
        values: 0x30 1 stale
      - series: 'drain_drains_total{namespace="shop", pod="db", outcome="unverified"}'
        values: 0x30 1 stale
      - series: 'drain_exchanges_total{namespace="shop", pod="db", port="8000", result="unverified"}'
        values: 0x30 1 stale
      - series: 'drain_exchanges_total{namespace="shop", pod="db", port="8000", result="app_failed"}'
        values: 0 1x30 stale
      - series: 'drain_drains_total{namespace="shop", pod="flaky", outcome="clean"}'
        values: 0x30 1 stale
      - series: 'drain_exchanges_total{namespace="shop", pod="flaky", port="8000", result="app_failed"}'
        values: 0x30 1 stale
    alert_rule_test:
      - eval_time: 10m
        alertname: DrainLostRequests
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, pod: slow, result: cut}
            exp_annotations:
              summary: "shop/slow lost requests in its drain: cut."
              description: Clients saw errors. Its drain report names the first few requests.
          - exp_labels: {severity: critical, namespace: shop, pod: crashed, result: app_failed}
            exp_annotations:
              summary: "shop/crashed lost requests in its drain: app_failed."
              description: Clients saw errors. Its drain report names the first few requests.
      - eval_time: 10m
        alertname: DrainWasLossy
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, pod: crashed}
            exp_annotations:
              summary: "shop/crashed lost something in its drain."
              description: Its drain report gives each result, and what would have helped.
      - eval_time: 10m
        alertname: DrainReachedDeadline
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, pod: slow}
            exp_annotations:
              summary: "shop/slow still had work when its drain ran out of time."
              description: Its drain report says what was left. Shorten that work, or raise the grace period.

  - name: a refused hook fires, and a bad request does not
    interval: 10s
    input_series:
      - series: 'drain_rejected_total{namespace="shop", pod="web", reason="untrusted"}'
        values: 0x30 1 stale
      - series: 'drain_rejected_total{namespace="shop", pod="scanned", reason="bad_request"}'
        values: 0+1x60
    alert_rule_test:
      - eval_time: 10m
        alertname: DrainHookRefused
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, pod: web}
            exp_annotations:
              summary: "shop/web refused a call to its admin port."
              description: Its log names the caller. If that is the kubelet, add the address to admin.trusted.
      - eval_time: 10m
        alertname: DrainProxyAtLimit
        exp_alerts: []

  - name: lasting connect errors fire, and a restart of the app does not
    interval: 10s
    input_series:
      - series: 'drain_app_connect_errors_total{namespace="shop", pod="down", port="8000"}'
        values: 0+1x60
      - series: 'drain_app_connect_errors_total{namespace="shop", pod="restarted", port="8000"}'
        values: 0x20 9x40
    alert_rule_test:
      - eval_time: 4m
        alertname: DrainProxyCannotReachApp
        exp_alerts: []
      - eval_time: 7m
        alertname: DrainProxyCannotReachApp
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, pod: down}
            exp_annotations:
              summary: "shop/down takes traffic that its app does not accept."
              description: Clients get 502. Check that the app listens on the port in DRAIN_PORTS.

  - name: lasting refusals fire
    interval: 10s
    input_series:
      - series: 'drain_rejected_total{namespace="shop", pod="full", reason="connection_limit"}'
        values: 0+5x60
    alert_rule_test:
      - eval_time: 7m
        alertname: DrainProxyAtLimit
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, pod: full}
            exp_annotations:
              summary: "shop/full is refusing connections."
              description: Add replicas, or raise limits.connections and the sidecar's memory.

  - name: a request that outlasts the deadline fires before any drain, and clears
    interval: 1m
    input_series:
      - series: 'drain_overlong_requests_total{namespace="shop", pod="slow", port="8000"}'
        values: 0x5 1x90
      - series: 'drain_overlong_requests_total{namespace="shop", pod="quick", port="8000"}'
        values: 0x95
    alert_rule_test:
      - eval_time: 30m
        alertname: DrainDeadlineTooShort
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, pod: slow, port: "8000"}
            exp_annotations:
              summary: "shop/slow has requests on port 8000 that take longer than its drain may."
              description: A drain would not wait for them. Its log gives the grace period that would.
      - eval_time: 90m
        alertname: DrainDeadlineTooShort
        exp_alerts: []

  - name: three restarts fire, though scrapes fail between them, and one does not
    interval: 1m
    input_series:
      - series: 'drain_start_time_seconds{namespace="shop", pod="looping"}'
        values: 100x2 stale _ 400x2 stale _ 700x2 stale _x4 1200x60
      - series: 'drain_start_time_seconds{namespace="shop", pod="once"}'
        values: 100x5 400x70
    alert_rule_test:
      - eval_time: 15m
        alertname: DrainProxyRestarting
        exp_alerts: []
      - eval_time: 25m
        alertname: DrainProxyRestarting
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, pod: looping}
            exp_annotations:
              summary: "The sidecar of shop/looping keeps restarting."
              description: Its previous log and last state say why. If it ran out of memory, raise its limit.
      - eval_time: 70m
        alertname: DrainProxyRestarting
        exp_alerts: []

  - name: a port that stays unrouted for a fault fires, and a usual reason or a moment does not
    interval: 1m
    input_series:
      - series: 'drain_unrouted{namespace="shop", pod="bare", port="8000", reason="no_rules"}'
        values: 1x20
      - series: 'drain_unrouted{namespace="shop", pod="busy", port="8000", reason="full"}'
        values: 0x8 1x2 0x10
      - series: 'drain_unrouted{namespace="shop", pod="app-down", port="8000", reason="app_down"}'
        values: 1x20
      - series: 'drain_unrouted{namespace="shop", pod="unreadable", port="8000", reason="unreadable"}'
        values: 1x20
      - series: 'drain_unrouted{namespace="shop", pod="drained", port="8000", reason="drained"}'
        values: 1x20
      - series: 'drain_unrouted{namespace="shop", pod="restarted", port="8000", reason="restarted"}'
        values: 1x20
    alert_rule_test:
      - eval_time: 4m
        alertname: DrainPortNotRouted
        exp_alerts: []
      - eval_time: 11m
        alertname: DrainPortNotRouted
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, pod: bare, port: "8000", reason: no_rules}
            exp_annotations:
              summary: "Traffic bypasses the sidecar of shop/bare on port 8000: no_rules."
              description: A drain cannot see that traffic. Its log says what to change.
