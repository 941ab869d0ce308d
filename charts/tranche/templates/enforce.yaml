{{- $accounts := printf "system:serviceaccount:%s:tranche" .Release.Namespace -}}
# For policies with `enforce`. It has no binding here: the scheduler keeps one, for the namespaces that those cover.
# It sees a workload after the hold has, so an edit that the hold undoes is no fault.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tranche-enforce
  labels: {{- include "tranche.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets, daemonsets], operations: [UPDATE, DELETE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [replicasets, replicasets/scale], operations: [CREATE, UPDATE, DELETE]}
      - {apiGroups: [tranche.dev], apiVersions: ["*"], resources: [rollouts], operations: [UPDATE, DELETE]}
  matchConditions:
    - name: not-by-tranche
      expression: "!(request.userInfo.username in ['{{ $accounts }}-scheduler', '{{ $accounts }}-executor', '{{ $accounts }}-uninstall'])"
    # An autoscaler would scale a ReplicaSet for anyone who asked.
    - name: not-by-kubernetes
      expression: >-
        request.?subResource.orValue('') == 'scale' || request.userInfo.username != 'system:kube-controller-manager'
        && !('system:serviceaccounts:kube-system' in request.userInfo.?groups.orValue([]))
    - name: has-a-plan
      expression: >-
        request.resource.resource in ['replicasets', 'rollouts'] || oldObject.metadata.?labels[?'tranche.dev/plan'].hasValue()
  variables:
    - name: resource
      expression: request.resource.resource
    - name: isWorkload
      expression: "!(variables.resource in ['replicasets', 'rollouts'])"
    - name: editsWorkload
      expression: variables.isWorkload && request.operation == 'UPDATE'
    {{- range $name, $object := dict "old" "oldObject" "new" "object" }}
    - name: {{ $name }}
      expression: >-
        {
        {{- range list "plan" "hold" "partition" "from-backup" }}
        '{{ . }}': string({{ $object }}.metadata.?labels[?'tranche.dev/{{ . }}'].orValue('')),
        {{- end }}
        {{- range list "policy" "override" }}
        '{{ . }}': string({{ $object }}.metadata.?annotations[?'tranche.dev/{{ . }}'].orValue('')),
        {{- end }}
        'strategy': string({{ $object }}.spec.?updateStrategy.?type.orValue(''))}
    {{- end }}
    # Under OnDelete, a pod that is deleted comes back on the new template.
    - name: liftsHold
      expression: >-
        variables.editsWorkload && (
          variables.new.plan != variables.old.plan
          || !(variables.new['from-backup'] in ['', variables.old['from-backup']])
          || variables.resource == 'statefulsets' && variables.new.strategy == 'OnDelete' && variables.old.strategy != 'OnDelete'
          || (variables.new.hold in ['tranche', 'user']
            ? !(variables.new.partition in ['', '1000000', variables.old.partition])
            : variables.old.hold in ['tranche', 'user'] || object.spec.template != oldObject.spec.template))
    - name: leavesPolicy
      expression: variables.editsWorkload && !(variables.old.policy in ['', variables.new.policy])
    # A workload that was then made again, without the label, would roll those pods by itself.
    - name: orphans
      expression: >-
        variables.isWorkload && (request.operation == 'DELETE'
          ? request.?options.?propagationPolicy.orValue('') == 'Orphan' || request.?options.?orphanDependents.orValue(false)
          : 'orphan' in object.metadata.?finalizers.orValue([]))
    - name: movesReplicaSet
      expression: >-
        variables.resource == 'replicasets' && (request.?subResource.orValue('') == 'scale'
          || [object, oldObject].exists(set, set != null && (set.metadata.?labels[?'pod-template-hash'].hasValue()
            || set.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'Deployment' || owner.apiVersion.startsWith('tranche.dev/'))))
          && (request.operation != 'DELETE' || oldObject.spec.?replicas.orValue(1) > 0))
    - name: touchesRollout
      expression: variables.resource == 'rollouts'
    - name: mayOverride
      expression: >-
        authorizer.group('tranche.dev').resource('rolloutplans').namespace(request.namespace)
        .name(variables.isWorkload ? variables.old.plan : '').check('override').allowed()
  validations:
    {{- $deeds := list
      (list "liftsHold" "lifting or loosening the hold")
      (list "leavesPolicy" "changing or removing the annotation tranche.dev/policy")
      (list "orphans" "deleting a workload and leaving its pods")
      (list "movesReplicaSet" "changing the ReplicaSets of a Deployment")
      (list "touchesRollout" "changing or deleting a Rollout") }}
    {{- range $deeds }}
    - expression: "!variables.{{ first . }} || variables.mayOverride"
      message: a rollout policy is enforced in this namespace, so {{ last . }} takes the verb override on rolloutplans
      reason: Forbidden
    {{- end }}
    - expression: "!variables.liftsHold || !(variables.new.override.trim() in ['', variables.old.override])"
      message: a rollout policy is enforced in this namespace; give a new reason in the annotation tranche.dev/override, in the same write
      reason: Forbidden
  auditAnnotations:
    - key: override
      valueExpression: >-
        variables.liftsHold ? 'lifting the hold: ' + variables.new.override
        {{- range rest $deeds }}
        : variables.{{ first . }} ? '{{ last . }}'
        {{- end }}
        : ''
