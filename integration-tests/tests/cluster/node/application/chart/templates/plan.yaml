apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: shop
  {{- include "metadata" . | nindent 2 }}
spec:
  workloads: [{name: api}, {name: worker}, {name: cache, kind: StatefulSet}]
  config: {configMaps: Versioned, secrets: Restart}
  release: {{ .Release.Revision | quote }}
  gather: 1s
  failEarly: {after: 1s}
  before:
    - name: migrate
      when: ImageChanged
      pod: {volumes: [shared], command: [sh, -c, "sleep 3; touch /shared/migrated-{{ .Values.tag }}"]}
  batches: [{to: 1}, {to: 2}]
  {{- if .Values.approval }}
  after: [{approval: {}}]
  {{- end }}
