{{- if (.Values.grafana).enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: tranche-grafana
  namespace: {{ .Release.Namespace }}
  {{- $labels := .Values.grafana.labels | default (dict "grafana_dashboard" "1") }}
  labels: {{- merge (include "tranche.labels" . | fromYaml) $labels | toYaml | nindent 4 }}
data:
  tranche.json: {{ .Files.Get "files/grafana.yaml" | fromYaml | toJson | quote }}
{{- end }}
