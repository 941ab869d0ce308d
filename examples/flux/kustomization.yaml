apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
spec:
  interval: 10m
  sourceRef: {kind: GitRepository, name: shop}
  path: ./deploy
  prune: true
  # Longer than the slowest release, approvals included. The default is just under `interval`.
  timeout: 8h
  # The plan, and not `wait: true`, which would also wait on the held Deployment.
  healthChecks:
    - {apiVersion: tranche.dev/v1, kind: RolloutPlan, name: web, namespace: shop}
