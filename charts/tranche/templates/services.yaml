{{- $hasWebhook := not (include "tranche.policyVersion" .) }}
{{- $domain := printf "%s.svc" .Release.Namespace }}
{{- range $service, $port := dict "scheduler" 7470 "executor" 7471 "status" 7472 }}
{{- $name := printf "tranche-%s" $service }}
{{- $values := get $.Values $service }}
{{- $servesWebhook := and $hasWebhook (eq $service "executor") }}
{{- $proxy := $.Values.proxy | default dict }}
{{- if contains "@" ($proxy.url | default "") }}{{ fail "proxy.url: clients can read it, so give one with a password in proxy.secretName" }}{{ end }}
{{- $usesProxy := and (or $proxy.url $proxy.secretName) (ne $service "scheduler") }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "tranche.metadata" (list $ $name) | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "tranche.metadata" (list $ $name) | nindent 2 }}
spec:
  selector: {{- include "tranche.selector" $service | nindent 4 }}
  ports:
    # A mesh would otherwise go by the names, and take TLS for plain HTTP/2.
    - {name: grpc, port: {{ $port }}, targetPort: grpc, appProtocol: tls}
    - {name: monitor, port: 7480, targetPort: monitor, appProtocol: https}
    {{- if $servesWebhook }}
    - {name: webhook, port: 443, targetPort: webhook, appProtocol: https}
    {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "tranche.metadata" (list $ $name) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "tranche.selector" $service | nindent 6 }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "tranche.metadata" (list $ $name) | nindent 2 }}
spec:
  replicas: {{ $values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "tranche.selector" $service | nindent 6 }}
  template:
    metadata:
      labels: {{- include "tranche.selector" $service | nindent 8 }}
      annotations: {{ toJson $.Values.podAnnotations }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "tranche.pod" $ | nindent 6 }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "tranche.selector" $service | nindent 14 }}
        {{- end }}
      volumes:
        - {{- include "tranche.tokenVolume" $ | nindent 10 }}
      containers:
        - name: {{ $service }}
          {{- include "tranche.container" $ | nindent 10 }}
          command: [{{ $name }}]
          args:
            - --listen=[::]:{{ $port }}
            - --monitor=[::]:7480
            - --installation={{ $.Release.Namespace }}
            - --token-file=/var/run/secrets/tranche.dev/token
            - {{ printf "--log=%s" $.Values.log | quote }}
            {{- range $.Values.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- if ne $service "status" }}
            - --lease-namespace={{ $.Release.Namespace }}
            {{- end }}
            {{- if ne $service "executor" }}
            - --executor=https://tranche-executor.{{ $domain }}:7471
            {{- end }}
            {{- if eq $service "scheduler" }}
            - --advertise=$(POD_IP)
            - --deployer-server=https://tranche-scheduler.{{ $domain }}:7470
            - {{ $.Values.deployer.image | default (include "tranche.image" $) | printf "--deployer-image=%s" | quote }}
            {{- with $.Values.deployer.serviceAccountName }}
            - {{ printf "--deployer-service-account=%s" . | quote }}
            {{- end }}
            {{- range $key, $value := $.Values.deployer.env }}
            - {{ printf "--deployer-env=%s=%s" $key $value | replace "$" "$$" | quote }}
            {{- end }}
            {{- else if eq $service "executor" }}
            - --certificate-lifetime={{ $.Values.tls.lifetime }}
            {{- range $.Values.tls.extraNames }}
            - --certificate-name={{ . }}
            {{- end }}
            {{- if $.Values.tls.certManager.enabled }}
            - --external-certificates
            {{- end }}
            {{- if ($.Values.config).secrets }}
            - --watch-secrets
            {{- end }}
            {{- if $servesWebhook }}
            - --webhook=[::]:{{ include "tranche.webhookPort" $ }}
            {{- end }}
            {{- else }}
            - --scheduler=https://tranche-scheduler.{{ $domain }}:7470
            {{- if ($.Values.metrics).perPlan }}
            - --plan-metrics
            {{- end }}
            {{- end }}
            {{- if ne $service "scheduler" }}
            {{- range $.Values.allowedAddresses }}
            - {{ printf "--allow-address=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- if $usesProxy }}
            {{- range $proxy.noProxy }}
            - {{ printf "--no-proxy=%s" . | quote }}
            {{- end }}
            {{- end }}
          env:
            {{- if $usesProxy }}
            - name: TRANCHE_PROXY
              {{- if $proxy.secretName }}
              valueFrom: {secretKeyRef: {name: {{ quote $proxy.secretName }}, key: url}}
              {{- else }}
              value: {{ $proxy.url | replace "$" "$$" | quote }}
              {{- end }}
            {{- end }}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          ports:
            - {name: grpc, containerPort: {{ $port }}}
            - {name: monitor, containerPort: 7480}
            {{- if $servesWebhook }}
            - {name: webhook, containerPort: {{ include "tranche.webhookPort" $ }}}
            {{- end }}
          startupProbe:
            httpGet: {path: /livez, port: monitor, scheme: HTTPS}
            periodSeconds: 1
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /livez, port: monitor, scheme: HTTPS}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: monitor, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 5
          {{- if ne $service "scheduler" }}
          # Calls keep coming until the Service has dropped this pod. A scheduler frees its Lease at once instead.
          lifecycle:
            preStop: {sleep: {seconds: 3}}
          {{- end }}
          resources: {{ toJson $values.resources }}
          volumeMounts:
            - {name: token, mountPath: /var/run/secrets/tranche.dev, readOnly: true}
{{- end }}
