{{/* Helm adds this label and these annotations by itself, but leaves them out of `helm get manifest`. */}}
{{- define "metadata" -}}
name: web
labels:
  app.kubernetes.io/managed-by: Helm
annotations:
  meta.helm.sh/release-name: {{ .Release.Name }}
  meta.helm.sh/release-namespace: {{ .Release.Namespace }}
{{- end }}
