# Migrates the database while no pod runs, with a check before and a smoke test after.
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: web
spec:
  workload:
    name: web
  before:
    - name: config
      pod:
        command: [nginx, -t]
  strategy:
    recreate:
      between:
        - name: migrate
          pod:
            container: web
            command: [sh, -c, "echo migrating for $RELEASE"]
            env:
              - {name: RELEASE, value: "${rollout}"}
            timeout: 30m
  after:
    - name: smoke
      pod:
        command: [nginx, -v]
        onFailure: Retry
        timeout: 5m
