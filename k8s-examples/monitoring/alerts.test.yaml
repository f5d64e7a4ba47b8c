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
