{{/* Objects have fixed names, since clients look for them and a cluster has one installation. */}}

{{- define "tranche.labels" -}}
app.kubernetes.io/name: tranche
app.kubernetes.io/instance: {{ .Release.Name }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of a namespaced object: (list $ NAME). */}}
{{- define "tranche.metadata" -}}
{{- $root := first . -}}
name: {{ last . }}
namespace: {{ $root.Release.Namespace }}
labels: {{- include "tranche.labels" $root | nindent 2 }}
{{- end }}

{{- define "tranche.selector" -}}
app.kubernetes.io/name: tranche
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- define "tranche.image" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion }}
{{- /* Helm reads every number in a values file as a float, which keeps 15 digits and prints with an exponent. */}}
{{- if kindIs "float64" $tag }}
{{- if ge $tag 1e15 }}{{ fail "image.tag: a number this long loses digits, so quote it" }}{{ end }}
{{- $tag = int64 $tag }}
{{- end -}}
{{ .Values.image.repository }}:{{ $tag }}
{{- end }}

{{/* Values that 0.1.0 lacked are read with defaults, since `helm upgrade --reuse-values` leaves them out. */}}
{{- define "tranche.webhookPort" -}}
{{ (.Values.webhook).port | default 10250 }}
{{- end }}

{{/* On GKE, system:authenticated is anyone with a Google account. */}}
{{- define "tranche.clients" -}}
{{- if kindIs "slice" .Values.rbac.clients -}}
{{ toJson .Values.rbac.clients }}
{{- else -}}
[{"kind": "Group", "name": "system:{{ if include "tranche.isGke" . }}serviceaccounts{{ else }}authenticated{{ end }}"}]
{{- end }}
{{- end }}

{{- define "tranche.isGke" -}}
{{ if contains "-gke." .Capabilities.KubeVersion.Version }}true{{ end }}
{{- end }}

{{- define "tranche.pod" -}}
securityContext:
  runAsNonRoot: true
  {{- /* OpenShift assigns each namespace its own range, and refuses the image's usual user. */}}
  {{- $isAssigned := and (.Capabilities.APIVersions.Has "security.openshift.io/v1") (eq (int64 .Values.runAsUser) 65532) }}
  {{- if and .Values.runAsUser (not $isAssigned) }}
  runAsUser: {{ int64 .Values.runAsUser }}
  runAsGroup: {{ int64 .Values.runAsUser }}
  {{- end }}
  seccompProfile: {type: RuntimeDefault}
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
priorityClassName: {{ quote .Values.priorityClassName }}
{{- end }}

{{- define "tranche.container" -}}
image: {{ include "tranche.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* A token that is good for Tranche's services, and not for the API server. */}}
{{- define "tranche.tokenVolume" -}}
name: token
projected:
  sources:
    - serviceAccountToken: {audience: tranche.dev, path: token}
{{- end }}

{{- define "tranche.namespaceSelector" -}}
{{- if .Values.namespaces -}}
{"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "In", "values": {{ toJson .Values.namespaces }}}]}
{{- else -}}
{}
{{- end }}
{{- end }}

{{/* The API version of the hold policy, or nothing if the webhook is to hold. */}}
{{- define "tranche.policyVersion" -}}
{{- if eq .Values.hold "webhook" -}}
{{- else if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" -}}
admissionregistration.k8s.io/v1
{{- else if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy" -}}
admissionregistration.k8s.io/v1beta1
{{- else if eq .Values.hold "policy" -}}
admissionregistration.k8s.io/{{ ternary "v1" "v1beta1" (semverCompare ">=1.36.0-0" .Capabilities.KubeVersion.Version) }}
{{- end }}
{{- end }}

{{/* Gives a service account a ClusterRole in every namespace that Tranche works in: (list $ NAME ANNOTATIONS). */}}
{{- define "tranche.bindings" -}}
{{- $root := index . 0 }}{{ $name := index . 1 }}{{ $annotations := index . 2 }}
{{- range $root.Values.namespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if . }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: {{ $name }}
  {{- with . }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "tranche.labels" $root | nindent 4 }}
  annotations: {{ toJson $annotations }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $root.Release.Namespace }}}
{{- end }}
{{- end }}
