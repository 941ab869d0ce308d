# Takes a version back as soon as more than 1% of its requests fail.
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: web
spec:
  workload:
    name: web
  batches:
    - to: 1
    - to: 50%
      after:
        - wait: 5m
  during:
    - name: errors
      metric:
        address: http://prometheus.monitoring:9090
        query: |
          sum(rate(errors_total{namespace="${namespace}", pod=~"${newPods}"}[1m]))
          / sum(rate(requests_total{namespace="${namespace}", pod=~"${newPods}"}[1m]))
        max: 0.01
        every: 30s
        count: 3
