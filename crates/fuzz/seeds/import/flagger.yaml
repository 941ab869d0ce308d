apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {name: web}
spec:
  provider: istio
  metricsServer: http://prometheus
  targetRef: {kind: Deployment, name: web}
  service: {port: 80, portDiscovery: true, gateways: [mesh], match: [{uri: {prefix: /a}}], rewrite: {uri: /}, timeout: 5s}
  analysis:
    interval: 30s
    threshold: 3
    stepWeight: 20
    maxWeight: 50
    metrics:
      - {name: request-duration, thresholdRange: {max: 500}}
      - {name: errors, templateRef: {name: errors}, templateVariables: {code: "500"}, threshold: 1}
    webhooks:
      - {name: test, type: pre-rollout, url: "http://tester/", metadata: {cmd: "true"}}
---
apiVersion: flagger.app/v1beta1
kind: MetricTemplate
metadata: {name: errors}
spec:
  provider: {type: datadog, secretRef: {name: keys}}
  query: 100 * sum:errors{kube_deployment:{{ target }},code:{{ variables.code }}}.as_count()
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {spec: {containers: [{name: web, image: web, ports: [{containerPort: 9090}]}]}}
