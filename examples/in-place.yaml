# From now on, every change to the pod template of the Deployment `web` goes out in batches.
#   tranche apply -f examples/in-place.yaml
#   kubectl set image deployment/web web=nginx:1.29
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: web
spec:
  workload:
    name: web
  batches:
    - to: 1
      after:
        - wait: 1m
    - to: 25%
      after:
        - approval: {}
    - to: 50%
    # The last batch, to 100%, is implied.
