# Reverts a version whose new pods fail more than 1% of requests, by Datadog's counts.
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: web
spec:
  workload: {name: web}
  batches:
    - to: 25%
      after:
        - name: errors
          metric:
            address: https://api.datadoghq.com
            datadog:
              apiKeyFrom: {secretKeyRef: {name: datadog, key: api-key}}
              applicationKeyFrom: {secretKeyRef: {name: datadog, key: app-key}}
              queries:
                errors: sum:web.errors{kube_replica_set:${workload}-${newHash}}.as_count()
                requests: sum:web.requests{kube_replica_set:${workload}-${newHash}}.as_count()
              formula: errors / requests
              aggregator: sum
            max: 0.01
            initialDelay: 6m
