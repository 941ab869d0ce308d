{{- /* Egress is open, since the API server's address is not known here. `allowedAddresses` limits checks. */}}
{{- if .Values.networkPolicy.enabled }}
{{- range $service, $port := dict "scheduler" 7470 "executor" 7471 "status" 7472 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "tranche.metadata" (list $ (print "tranche-" $service)) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "tranche.selector" $service | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7480}]
    - ports: [{port: {{ $port }}}]
      {{- if eq $service "executor" }}
      from:
        {{- range list "scheduler" "status" }}
        - podSelector:
            matchLabels: {{- include "tranche.selector" . | nindent 14 }}
        {{- end }}
    - ports: [{port: {{ include "tranche.webhookPort" $ }}}]
      {{- end }}
{{- end }}
{{- end }}
