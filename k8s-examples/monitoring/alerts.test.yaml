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

  - name: cut requests fire, and cut endless connections do not
    interval: 10s
    input_series:
      - series: 'drain_cut_total{namespace="shop", pod="web", kind="request"}'
        values: 0x30 1 stale
      - series: 'drain_cut_total{namespace="shop", pod="db", kind="opaque"}'
        values: 0x30 1 stale
    alert_rule_test:
      - eval_time: 10m
        alertname: DrainCutRequests
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, pod: web}
            exp_annotations:
              summary: "shop/web cut requests at its drain's deadline."
              description: Clients saw errors. Raise the grace period above the longest request.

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
