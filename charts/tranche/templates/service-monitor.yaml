{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: tranche
  namespace: {{ .Release.Namespace }}
  labels: {{- merge (include "tranche.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: tranche}
  endpoints:
    - port: monitor
      scheme: https
      # Otherwise a plan's namespace would be replaced by Tranche's.
      honorLabels: true
      tlsConfig:
        serverName: tranche-status.{{ .Release.Namespace }}.svc
        ca:
          configMap: {name: tranche-ca, key: ca.crt}
{{- end }}
