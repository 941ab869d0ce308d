{{- $roles := dict
  "viewer" (list "view" (list))
  "operator" (list "edit" (list "create" "update" "patch" "delete" "start" "pause" "resume" "abort" "retry" "undo" "restart" "reap"))
  "approver" (list "admin" (list "approve" "promote" "abort" "freeze" "unfreeze"))
  "overrider" (list "" (list "override" "promote" "freeze" "unfreeze")) }}
{{- range $role, $parts := $roles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tranche-{{ $role }}
  labels:
    {{- include "tranche.labels" $ | nindent 4 }}
    {{- if and $.Values.rbac.aggregate (first $parts) }}
    rbac.authorization.k8s.io/aggregate-to-{{ first $parts }}: "true"
    {{- end }}
rules:
  - {apiGroups: [tranche.dev], resources: [rolloutplans, rollouts, clusterrolloutpolicies], verbs: [get, list, watch]}
  {{- with last $parts }}
  - {apiGroups: [tranche.dev], resources: [rolloutplans], verbs: {{ toJson . }}}
  {{- end }}
{{- end }}
---
# A policy can have Tranche run pods in any namespace, and send the labelled Secrets of this one anywhere.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tranche-policy-author
  labels: {{- include "tranche.labels" . | nindent 4 }}
rules:
  - {apiGroups: [tranche.dev], resources: [clusterrolloutpolicies], verbs: [get, list, watch, create, update, patch, delete]}
---
# Lets a client find the installation: it may read this very role, and so its annotation.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tranche-discovery
  labels: {{- include "tranche.labels" . | nindent 4 }}
  annotations:
    tranche.dev/namespace: {{ quote .Release.Namespace }}
rules:
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [tranche-discovery], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tranche-discovery
  labels: {{- include "tranche.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tranche-discovery}
subjects: {{ include "tranche.clients" . }}
---
# The tranche-port-forward policy narrows this to the scheduler's and the status service's pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "tranche.metadata" (list . "tranche-client") | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [tranche-ca], verbs: [get]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
  - {apiGroups: [""], resources: [pods/portforward], verbs: [get, create]}
  # `kubectl port-forward` finds a Service's pod with these.
  - {apiGroups: [""], resources: [services], resourceNames: [tranche-scheduler, tranche-status], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "tranche.metadata" (list . "tranche-client") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tranche-client}
subjects: {{ include "tranche.clients" . }}
