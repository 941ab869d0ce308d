# Moves 10 replicas from the Deployment `api-v1` to `api-v2`, which is created with `replicas: 0`.
# A pair needs no admission policy.
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: api
spec:
  workload:
    name: api-v2
  strategy:
    pair:
      source: api-v1
      replicas: 10
      order: IncreaseFirst
  batches:
    - add: 1
      after:
        - approval: {}
    - add: 4
      tolerate: 1
      after:
        - wait: 5m
    - add: 5
