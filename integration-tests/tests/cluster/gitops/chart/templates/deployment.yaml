apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "metadata" . | nindent 2 }}
    tranche.dev/release: {{ .Release.Revision | quote }}
spec:
  {{- if .Values.explicit }}
  paused: false
  replicas: 4
  {{- end }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations:
        sandbox.tranche.dev/state: {{ .Values.state }}
    spec:
      containers:
        - name: app
          image: localhost/app:{{ .Values.tag }}
