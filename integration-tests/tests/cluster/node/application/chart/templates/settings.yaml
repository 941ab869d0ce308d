apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "settings" . }}
  {{- include "metadata" . | nindent 2 }}
data:
  MODE: {{ .Values.mode }}
