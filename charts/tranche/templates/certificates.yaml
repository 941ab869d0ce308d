{{- /* These are empty, so every rendering is the same. The executor fills them in. */ -}}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "tranche.metadata" (list . "tranche-ca") | nindent 2 }}
{{- if not .Values.tls.certManager.enabled }}
{{- range list "tranche-tls" "tranche-authority" }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "tranche.metadata" (list $ .) | nindent 2 }}
{{- end }}
{{- else }}
{{- if not .Values.tls.certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "tranche.metadata" (list . "tranche-root") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "tranche.metadata" (list . "tranche-authority") | nindent 2 }}
spec:
  isCA: true
  commonName: Tranche CA
  duration: 87600h
  secretName: tranche-authority
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: tranche-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "tranche.metadata" (list . "tranche") | nindent 2 }}
spec:
  ca: {secretName: tranche-authority}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "tranche.metadata" (list . "tranche") | nindent 2 }}
spec:
  secretName: tranche-tls
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA}
  dnsNames:
    {{- range list "scheduler" "executor" "status" }}
    - tranche-{{ . }}.{{ $.Release.Namespace }}.svc
    {{- end }}
    - localhost
    {{- range .Values.tls.extraNames }}
    - {{ quote . }}
    {{- end }}
  issuerRef: {{ .Values.tls.certManager.issuerRef | default (dict "name" "tranche") | toJson }}
{{- end }}
