# A plan as an application's chart renders it. Its `release` makes `helm upgrade --wait` wait for
# the rollout: the plan is not Ready until the Deployment carries the same text and is rolled out.
#
# In the chart, write the same value in both places:
#   RolloutPlan  spec.release:                              "{{ .Release.Revision }}"
#   Deployment   metadata.annotations.tranche.dev/release:  "{{ .Release.Revision }}"
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: shop
spec:
  workload:
    name: shop
  release: "7"
  batches:
    - to: 10%
      after:
        - wait: 1m
    - to: 50%
      after:
        - wait: 1m
