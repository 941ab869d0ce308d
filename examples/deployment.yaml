# An ordinary Deployment for in-place.yaml to release. Nothing in it is about Tranche.
#   kubectl apply -f examples/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 10
  strategy:
    # Tranche keeps to this budget.
    rollingUpdate: {maxSurge: 2, maxUnavailable: 0}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: nginx:1.28
          readinessProbe:
            httpGet: {path: /, port: 80}
