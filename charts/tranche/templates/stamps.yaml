{{- $stamp := "metadata.?annotations[?'tranche.dev/changed-by'].orValue('')" -}}
# The hold writes who made a release. These two close the ways around it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tranche-status-stamps
  labels: {{- include "tranche.labels" . | nindent 4 }}
spec:
  matchConstraints:
    objectSelector:
      matchExpressions:
        - {key: tranche.dev/plan, operator: Exists}
    resourceRules:
      # A write of the status can change annotations too.
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments/status, statefulsets/status, daemonsets/status]
        operations: [UPDATE]
  validations:
    - expression: object.{{ $stamp }} == oldObject.{{ $stamp }}
      message: only the hold writes the annotation tranche.dev/changed-by
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tranche-pair-stamps
  labels: {{- include "tranche.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [tranche.dev], apiVersions: ["*"], resources: [rolloutplans], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: is-a-pair
      expression: object.?spec.?strategy.?pair.hasValue()
    - name: by-an-author
      expression: request.userInfo.username != 'system:serviceaccount:{{ .Release.Namespace }}:tranche-scheduler'
  validations:
    - expression: >-
        object.{{ $stamp }} in ['', request.userInfo.username]
        || oldObject != null && object.{{ $stamp }} == oldObject.{{ $stamp }}
        && object.spec.?workload == oldObject.spec.?workload && object.spec.?strategy == oldObject.spec.?strategy
      message: >-
        Tranche's webhook did not answer, so this release would keep someone else's name;
        remove the plan's annotation tranche.dev/changed-by first
      reason: Forbidden
{{- range list "tranche-status-stamps" "tranche-pair-stamps" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ . }}
  labels: {{- include "tranche.labels" $ | nindent 4 }}
spec:
  policyName: {{ . }}
  validationActions: [Deny]
{{- end }}
