{{- if (.Values.config).secrets }}
{{- /* It is empty, so every rendering is the same. The executor fills it in. */}}
apiVersion: v1
kind: Secret
metadata: {{- include "tranche.metadata" (list . "tranche-digest-key") | nindent 2 }}
{{- end }}
