# For a chart whose plan has a release token, as examples/helm-release.yaml has.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  interval: 10m
  chart:
    spec:
      chart: shop
      sourceRef: {kind: HelmRepository, name: shop}
  upgrade:
    # Longer than the slowest release, approvals included. The default is 5m.
    timeout: 8h
    # Tranche takes a failed version back, so Flux need not.
    remediation: {retries: 0, remediateLastFailure: false}
