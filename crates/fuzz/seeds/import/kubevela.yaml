apiVersion: standard.oam.dev/v1alpha1
kind: Rollout
metadata: {name: web}
spec:
  sourceRevisionName: web-v1
  targetRevisionName: web-v2
  componentName: web
  rolloutPlan:
    rolloutStrategy: DecreaseFirst
    targetSize: 10
    batchPartition: 1
    rolloutBatches: [{replicas: 1}, {replicas: 30%, maxUnavailable: 1}, {replicas: 60%}]
    rolloutWebhooks: [{name: smoke, type: finalize-rollout, url: "http://ci/smoke", expectedStatus: [200]}]
---
apiVersion: core.oam.dev/v1beta1
kind: AppRollout
metadata: {name: api}
spec:
  sourceAppRevisionName: api-v1
  targetAppRevisionName: api-v2
  componentList: [api]
  rolloutPlan: {targetSize: 10, numBatches: 4}
