{{- range $service, $rules := .Files.Get "files/service-rules.yaml" | fromYaml }}
{{- $name := printf "tranche-%s" $service }}
{{- $secrets := and ($.Values.config).secrets $rules.secrets | default dict }}
{{- $subjects := list (dict "kind" "ServiceAccount" "name" $name "namespace" $.Release.Namespace) | toJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "tranche.labels" $ | nindent 4 }}
rules: {{- concat $rules.workloads ($secrets.workloads | default list) | toYaml | nindent 2 }}
{{- include "tranche.bindings" (list $ $name dict) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-cluster
  labels: {{- include "tranche.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  {{- with $rules.cluster }}{{ toYaml . | nindent 2 }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-cluster
  labels: {{- include "tranche.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-cluster}
subjects: {{ $subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "tranche.metadata" (list $ (print $name "-own")) | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [tranche-tls], verbs: [list, watch]}
  {{- with $rules.own }}{{ toYaml . | nindent 2 }}{{ end }}
  {{- with $secrets.own }}{{ toYaml . | nindent 2 }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "tranche.metadata" (list $ (print $name "-own")) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-own}
subjects: {{ $subjects }}
---
# For the cluster's client CA.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-client-ca
  namespace: kube-system
  labels: {{- include "tranche.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects: {{ $subjects }}
{{- end }}
