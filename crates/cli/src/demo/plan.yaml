apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata: {name: web}
spec:
  workload: {name: web}
  batches:
    - to: 1
      after: [{wait: 3s}]
    - to: 25%
      after: [{approval: {}}]
    - to: 50%
