# Reverts a version whose pods fail more often than the stable ones, or are slow more often.
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: web
spec:
  workload: {name: web}
  batches:
    - to: 25%
    - to: 50%
      after:
        - wait: 10m
  during:
    - name: errors
      compare:
        address: http://prometheus.monitoring:9090
        bad: http_requests_total{namespace="${namespace}", pod=~"${pods}", code=~"5.."}
        total: http_requests_total{namespace="${namespace}", pod=~"${pods}"}
    - name: latency
      compare:
        address: http://prometheus.monitoring:9090
        good: http_request_duration_seconds_bucket{namespace="${namespace}", pod=~"${pods}", le="0.5"}
        total: http_request_duration_seconds_count{namespace="${namespace}", pod=~"${pods}"}
