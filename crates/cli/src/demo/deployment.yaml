apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 10
  strategy:
    rollingUpdate: {maxSurge: 2, maxUnavailable: 0}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations:
        # Slow enough to watch.
        sandbox.tranche.dev/start-after: 1s
    spec:
      containers:
        - name: web
          image: shop/web:v1
