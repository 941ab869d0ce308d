{{- with .Values.alerts }}
{{- if .enabled }}
{{- if not ($.Values.metrics).perPlan }}{{ fail "alerts.enabled: the alerts name plans, so set metrics.perPlan too" }}{{ end }}
{{- $rules := $.Files.Get "files/alerts.yaml" }}
{{- if hasKey . "stuckMinutes" }}{{ $rules = replace "> 60 * 15\n" (printf "> %d * 60\n" (int .stuckMinutes)) $rules }}{{ end }}
{{- if hasKey . "waitingMinutes" }}{{ $rules = replace "> 60 * 240\n" (printf "> %d * 60\n" (int .waitingMinutes)) $rules }}{{ end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: tranche
  namespace: {{ $.Release.Namespace }}
  labels: {{- merge (include "tranche.labels" $ | fromYaml) (.labels | default dict) | toYaml | nindent 4 }}
spec: {{- fromYaml $rules | toYaml | nindent 2 }}
{{- end }}
{{- end }}
