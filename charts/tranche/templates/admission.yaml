{{- $scheduler := printf "system:serviceaccount:%s:tranche-scheduler" .Release.Namespace -}}
{{- define "tranche.authorsMatch" }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [tranche.dev], apiVersions: ["*"], resources: [rolloutplans], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: by-an-author
      expression: request.userInfo.username != '{{ . }}'
    - name: changes-the-spec
      expression: oldObject == null || object.spec != oldObject.spec
{{- end -}}
# A plan gives its author no new right. The scheduler makes the same checks of its own callers.
# One expression may ask only two such questions, and one policy 28, so each has its own, and two parts have policies apart.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tranche-authors
  labels: {{- include "tranche.labels" . | nindent 4 }}
spec:
  {{- include "tranche.authorsMatch" $scheduler }}
  variables:
    - name: members
      expression: >-
        (has(object.spec.workload) ? [object.spec.workload] : object.spec.?workloads.orValue([])).map(member,
          {'resource': member.?kind.orValue('Deployment').lowerAscii() + 's', 'name': string(member.name)})
    - name: source
      expression: object.spec.?strategy.?pair.?source.orValue('')
    - name: runsPods
      expression: >-
        has(object.spec.deployer)
        || object.spec.?before.orValue([]).exists(gate, has(gate.pod))
        || object.spec.?after.orValue([]).exists(gate, has(gate.pod))
        || object.spec.?strategy.?recreate.?between.orValue([]).exists(gate, has(gate.pod))
        || object.spec.?batches.orValue([]).exists(batch,
          batch.?before.orValue([]).exists(gate, has(gate.pod)) || batch.?after.orValue([]).exists(gate, has(gate.pod)))
  validations:
    {{- with .Values.namespaces }}
    - expression: request.namespace in {{ toJson . }}
      messageExpression: "'this installation does not cover namespace ' + request.namespace"
    {{- end }}
    {{- range until 20 }}
    {{- $member := printf "variables.members[%d]" . }}
    - expression: >-
        size(variables.members) <= {{ . }} || authorizer.group('apps').resource({{ $member }}.resource)
        .namespace(request.namespace).name({{ $member }}.name).check('patch').allowed()
      messageExpression: "request.userInfo.username + ' may not patch ' + {{ $member }}.resource + '/' + {{ $member }}.name"
      reason: Forbidden
    {{- end }}
    - expression: >-
        variables.source == '' || authorizer.group('apps').resource('deployments').namespace(request.namespace)
        .name(variables.source).check('patch').allowed()
      messageExpression: "request.userInfo.username + ' may not patch deployments/' + variables.source"
      reason: Forbidden
    - expression: >-
        !variables.runsPods || authorizer.group('').resource('pods').namespace(request.namespace).check('create').allowed()
      messageExpression: "request.userInfo.username + ' may not create pods, and this plan runs some'"
      reason: Forbidden
    {{- range list "create" "patch" }}
    - expression: >-
        object.spec.?config.?configMaps.orValue('') != 'Versioned'
        || authorizer.group('').resource('configmaps').namespace(request.namespace).check('{{ . }}').allowed()
      messageExpression: "request.userInfo.username + ' may not {{ . }} configmaps, and this plan has Tranche keep copies'"
      reason: Forbidden
    {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tranche-authors-traffic
  labels: {{- include "tranche.labels" . | nindent 4 }}
spec:
  {{- include "tranche.authorsMatch" $scheduler }}
    - name: has-traffic
      expression: has(object.spec.traffic) || object.spec.?workloads.orValue([]).exists(member, has(member.traffic))
  variables:
    - name: traffic
      expression: >-
        has(object.spec.traffic) ? [object.spec.traffic]
        : object.spec.workloads.map(member, has(member.traffic), member.traffic)
    - name: routes
      expression: >-
        (
        {{- range until 8 }}{{ if . }} + {{ end }}(size(variables.traffic) > {{ . }} ? variables.traffic[{{ . }}].?routes.orValue([]) : []){{ end -}}
        ).map(route, {'resource': route.?kind.orValue('HTTPRoute').lowerAscii() + 's', 'name': string(route.name)})
  validations:
    {{- range until 8 }}
    {{- $traffic := printf "variables.traffic[%d]" . }}
    {{- $route := printf "variables.routes[%d]" . }}
    - expression: >-
        size(variables.traffic) <= {{ . }} || authorizer.group('').resource('services').namespace(request.namespace)
        .name({{ $traffic }}.service).check('patch').allowed()
      messageExpression: "request.userInfo.username + ' may not patch services/' + {{ $traffic }}.service"
      reason: Forbidden
    - expression: >-
        size(variables.traffic) <= {{ . }} || authorizer.group('').resource('services').namespace(request.namespace)
        .name({{ $traffic }}.?previewService.orValue('')).check(has({{ $traffic }}.previewService) ? 'patch' : 'create').allowed()
      messageExpression: >-
        request.userInfo.username + (has({{ $traffic }}.previewService) ? ' may not patch services/' + {{ $traffic }}.previewService
        : ' may not create services, and this plan has Tranche keep one')
      reason: Forbidden
    - expression: >-
        size(variables.routes) <= {{ . }} || authorizer.group('gateway.networking.k8s.io').resource({{ $route }}.resource)
        .namespace(request.namespace).name({{ $route }}.name).check('patch').allowed()
      messageExpression: "request.userInfo.username + ' may not patch ' + {{ $route }}.resource + '/' + {{ $route }}.name"
      reason: Forbidden
    {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tranche-authors-follows
  labels: {{- include "tranche.labels" . | nindent 4 }}
spec:
  {{- include "tranche.authorsMatch" $scheduler }}
    - name: follows
      expression: object.spec.?before.orValue([]).exists(gate, has(gate.follows))
  variables:
    - name: others
      expression: >-
        object.spec.before.map(gate, has(gate.follows) && !has(gate.follows.server), {
          'place': 'namespace' in gate.follows ? string(gate.follows['namespace']) : request.namespace,
          'name': string(gate.follows.?plan.orValue(''))})
  validations:
    {{- range until 10 }}
    {{- $other := printf "variables.others[%d]" . }}
    - expression: >-
        size(variables.others) <= {{ . }} || authorizer.group('tranche.dev').resource('rolloutplans')
        .namespace({{ $other }}.place).name({{ $other }}.name).check('get').allowed()
      messageExpression: "request.userInfo.username + ' may not get the plan that this one follows, in namespace ' + {{ $other }}.place"
      reason: Forbidden
    {{- end }}
---
# A Rollout holds approvals and a copy of a plan, so writing one would get around both.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tranche-rollouts
  labels: {{- include "tranche.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [tranche.dev], apiVersions: ["*"], resources: [rollouts], operations: [CREATE]}
      - {apiGroups: [tranche.dev], apiVersions: ["*"], resources: [rollouts/status], operations: [UPDATE]}
  validations:
    - expression: >-
        request.userInfo.username == '{{ $scheduler }}'
        || authorizer.group('tranche.dev').resource('rollouts').check('restore').allowed()
      message: only the scheduler writes a Rollout
      reason: Forbidden
---
# Every client may forward ports in this namespace, and this keeps that from reaching other pods in it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tranche-port-forward
  labels: {{- include "tranche.labels" . | nindent 4 }}
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ quote .Release.Namespace }}}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/portforward], operations: [CONNECT]}
  validations:
    - expression: >-
        request.name.matches('^tranche-(scheduler|status)-')
        || authorizer.group('').resource('pods').subresource('exec').namespace(request.namespace)
        .name(request.name).check('create').allowed()
      message: in Tranche's namespace, forwarding a port to any other pod takes the right to exec into it
      reason: Forbidden
{{- range list "tranche-authors" "tranche-authors-traffic" "tranche-authors-follows" "tranche-rollouts" "tranche-port-forward" }}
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
