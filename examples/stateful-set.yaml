# Replaces the last pod of a StatefulSet, waits for someone to look, and then does two at a time.
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: db
spec:
  workload:
    kind: StatefulSet
    name: db
  budget:
    maxUnavailable: 2
  batches:
    - to: 1
      after:
        - approval: {}
