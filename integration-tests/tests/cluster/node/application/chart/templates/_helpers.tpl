{{/* Helm adds its label and annotations by itself, but leaves them out of `helm get manifest`. */}}
{{- define "metadata" -}}
labels:
  app.kubernetes.io/managed-by: Helm
annotations:
  meta.helm.sh/release-name: {{ .Release.Name }}
  meta.helm.sh/release-namespace: {{ .Release.Namespace }}
  tranche.dev/release: {{ .Release.Revision | quote }}
{{- end }}

{{- define "settings" -}}
settings{{ if .Values.hashed }}-{{ sha256sum .Values.mode | trunc 8 }}{{ end }}
{{- end }}
