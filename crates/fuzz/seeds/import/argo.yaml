apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, namespace: shop}
spec:
  replicas: 5
  progressDeadlineSeconds: 300
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
  strategy:
    canary:
      maxSurge: 25%
      analysis: {templates: [{templateName: errors}], startingStep: 1, args: [{name: app, value: web}]}
      steps:
        - setWeight: 20
        - pause: {}
        - analysis: {templates: [{templateName: errors}], args: [{name: app, value: web}]}
        - setWeight: 60
        - pause: {duration: 90}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata: {name: errors, namespace: shop}
spec:
  args: [{name: app}]
  metrics:
    - name: rate
      interval: 1m
      count: 3
      failureLimit: 1
      successCondition: result[0] <= 0.05 && result[0] >= 0
      provider: {prometheus: {address: "http://prometheus:9090", query: 'errors{app="{{args.app}}"}'}}
    - name: smoke
      provider: {job: {spec: {template: {spec: {containers: [{name: smoke, image: "tools:1", command: [check]}]}}}}}
