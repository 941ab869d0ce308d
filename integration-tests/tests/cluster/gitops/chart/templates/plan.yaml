apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  {{- include "metadata" . | nindent 2 }}
spec:
  workload: {name: web}
  release: {{ .Release.Revision | quote }}
  failEarly: {after: 1s}
  batches:
    - to: 50%
      after:
        - approval: {}
  # By now the Deployment looks finished. The wait gives Helm the chance to return too soon.
  after:
    - wait: 2s
    - approval: {}
