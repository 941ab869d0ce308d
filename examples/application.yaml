# Releases an API, a worker and a cache as one, with their ConfigMaps, after a migration. A failure takes all three back.
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: shop
spec:
  workloads:
    - name: api
    - name: worker
    - name: cache
      kind: StatefulSet
      wave: 2
  config:
    configMaps: Versioned
  before:
    - name: migrate
      when: ImageChanged
      pod:
        workload: api
        command: [./migrate]
  batches:
    - to: 25%
      after:
        - wait: 5m
