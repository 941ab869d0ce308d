# Pauses a workload that has a plan in the very write that changes its pod template, or that creates a
# Deployment, and keeps it paused until its tranche.dev/hold label says otherwise:
#
#   tranche   held by Tranche
#   user      held, and its owner had paused it first; resuming it makes this `tranche`
#   released  let go, and unpause a Deployment unless the pause was the owner's
#   detached  let go, and leave it paused
#
# A Deployment is paused by `paused`, a DaemonSet by OnDelete, and a StatefulSet by its partition, which follows
# the tranche.dev/partition label. Admission sets those, so no field manager owns them and no manifest conflicts.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: tranche-hold
spec:
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  matchConstraints:
    objectSelector:
      matchExpressions:
        - {key: tranche.dev/plan, operator: Exists}
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets, daemonsets], operations: [UPDATE]}
  variables:
    - name: kind
      expression: request.kind.kind
    - name: before
      expression: "oldObject == null ? '' : oldObject.metadata.?labels[?'tranche.dev/hold'].orValue('')"
    - name: asked
      expression: object.metadata.?labels[?'tranche.dev/hold'].orValue('')
    - name: wasHeld
      expression: variables.before in ['tranche', 'user']
    - name: lettingGo
      expression: variables.asked in ['released', 'detached']
    - name: newTemplate
      expression: oldObject == null || object.spec.template != oldObject.spec.template
    - name: staysHeld
      expression: variables.newTemplate || (variables.wasHeld && !variables.lettingGo)
    - name: onDelete
      expression: object.spec.?updateStrategy.?type.orValue('') == 'OnDelete'
    - name: paused
      expression: >-
        object.spec.?paused.orValue(false) || variables.onDelete
        || object.spec.?updateStrategy.?rollingUpdate.?partition.orValue(0) > 0
    # On a second invocation the pause is our own, which the label from the first one tells.
    - name: ownersPause
      expression: >-
        (variables.paused && variables.before != 'tranche' && variables.asked != 'tranche')
        || (variables.kind == 'StatefulSet' && variables.onDelete)
    - name: askedPartition
      expression: >-
        variables.newTemplate ? '' : object.metadata.?labels[?'tranche.dev/partition']
        .or(oldObject.metadata.?labels[?'tranche.dev/partition']).orValue('')
    - name: partition
      expression: "variables.askedPartition.matches('^[0-9]{1,7}$') ? int(variables.askedPartition) : 1000000"
    # `kubectl replace` drops the labels that its manifest lacks.
    - name: lostPlanLabel
      expression: "!variables.lettingGo && !object.metadata.?labels[?'tranche.dev/plan'].hasValue()"
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          (has(object.metadata.labels) ? [] : [JSONPatch{op: 'add', path: '/metadata/labels', value: {}}])
          + (variables.lostPlanLabel
            ? [JSONPatch{op: 'add', path: '/metadata/labels/tranche.dev~1plan', value: oldObject.metadata.labels['tranche.dev/plan']}]
            : [])
          + (variables.staysHeld
            ? [JSONPatch{op: 'add', path: '/metadata/labels/tranche.dev~1hold', value: variables.ownersPause ? 'user' : 'tranche'}]
            : [])
          + (variables.kind == 'Deployment' && (variables.staysHeld || (variables.wasHeld && variables.asked == 'released'))
            ? [JSONPatch{op: 'add', path: '/spec/paused', value: variables.staysHeld || variables.before == 'user'}]
            : [])
          + (variables.kind == 'DaemonSet' && variables.staysHeld
            ? [JSONPatch{op: 'add', path: '/spec/updateStrategy/type', value: 'OnDelete'}]
            : [])
          + (variables.kind == 'StatefulSet' && variables.staysHeld && !variables.onDelete
            ? (has(object.spec.updateStrategy.rollingUpdate) ? [] : [JSONPatch{op: 'add', path: '/spec/updateStrategy/rollingUpdate', value: {}}])
              + [JSONPatch{op: 'add', path: '/spec/updateStrategy/rollingUpdate/partition', value: variables.partition},
                 JSONPatch{op: 'add', path: '/metadata/labels/tranche.dev~1partition', value: string(variables.partition)}]
            : [])
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: tranche-hold
spec:
  policyName: tranche-hold
