apiVersion: tranche.dev/v1
kind: ClusterRolloutPolicy
metadata:
  name: production
spec:
  namespaceSelector:
    matchLabels: {env: production}
  defaults:
    batches:
      - {to: 10%, after: [{wait: 5m}]}
      - {to: 50%}
  require:
    before:
      - approval: {groups: [release-team], excludeReleaser: true}
  windows:
    timeZone: Europe/Berlin
    allow:
      - {days: [Mon, Tue, Wed, Thu], from: "09:00", to: "17:00"}
  maxConcurrent: 5
  enforce: true
