# Asks a CI system to test the first pod. It needs:
#   kubectl create secret generic ci --from-literal=token='Bearer ...'
#   kubectl label secret ci tranche.dev/secret=true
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
        - name: smoke
          webhook:
            url: https://ci.example.com/smoke/${workload}
            headers:
              - name: Authorization
                valueFrom:
                  secretKeyRef: {name: ci, key: token}
            metadata:
              pods: ${newPods}
            timeout: 2m
