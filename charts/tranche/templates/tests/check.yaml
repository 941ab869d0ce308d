apiVersion: v1
kind: Pod
metadata:
  {{- include "tranche.metadata" (list . "tranche-check") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  restartPolicy: Never
  serviceAccountName: default
  automountServiceAccountToken: false
  {{- include "tranche.pod" . | nindent 2 }}
  volumes:
    - {{- include "tranche.tokenVolume" . | nindent 6 }}
  containers:
    - name: check
      {{- include "tranche.container" . | nindent 6 }}
      command: [tranche, check]
      env:
        - {name: TRANCHE_SERVER, value: "https://tranche-scheduler.{{ .Release.Namespace }}.svc:7470"}
        - {name: TRANCHE_STATUS_SERVER, value: "https://tranche-status.{{ .Release.Namespace }}.svc:7472"}
        - {name: TRANCHE_TOKEN_FILE, value: /var/run/secrets/tranche.dev/token}
        - name: TRANCHE_CA
          valueFrom: {configMapKeyRef: {name: tranche-ca, key: ca.crt}}
      resources: {{ toJson .Values.status.resources }}
      volumeMounts:
        - {name: token, mountPath: /var/run/secrets/tranche.dev, readOnly: true}
