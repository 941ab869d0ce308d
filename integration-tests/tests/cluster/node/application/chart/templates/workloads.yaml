{{- range $name, $kind := dict "api" "Deployment" "worker" "Deployment" "cache" "StatefulSet" }}
---
apiVersion: apps/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- include "metadata" $ | nindent 2 }}
spec:
  replicas: {{ if eq $name "worker" }}3{{ else }}2{{ end }}
  selector:
    matchLabels: {app: {{ $name }}}
  template:
    metadata:
      labels: {app: {{ $name }}}
    spec:
      terminationGracePeriodSeconds: 0
      volumes:
        - {name: shared, hostPath: {path: /tmp/{{ $.Release.Namespace }}, type: DirectoryOrCreate}}
      containers:
        - name: app
          image: localhost/app:{{ $.Values.tag }}
          imagePullPolicy: Never
          envFrom:
            - configMapRef: {name: {{ include "settings" $ }}}
            - secretRef: {name: db}
          volumeMounts:
            - {name: shared, mountPath: /shared}
          readinessProbe: {httpGet: {port: 8080}, periodSeconds: 1, timeoutSeconds: 10}
          command:
            - sh
            - -ec
            - |
              [ {{ $.Values.tag }} = v1 ] || [ -e /shared/migrated-{{ $.Values.tag }} ] || { echo "not migrated"; exit 1; }
              [ $MODE != bad ]
              {{- if and (eq $name "worker") $.Values.fragileWorker }}
              mkdir /shared/first-worker-{{ $.Values.tag }}
              {{- end }}
              echo {{ $.Values.tag }} $MODE $PASSWORD | tee /tmp/index.html
              exec httpd -f -p 8080 -h /tmp
{{- end }}
