# Pauses a Deployment that has a plan in the very write that creates it or changes its pod template,
# and keeps it paused until its tranche.dev/hold label says otherwise:
#
#   tranche   held by Tranche
#   user      held, and its owner had paused it first; `kubectl rollout resume` makes this `tranche`
#   released  let go, and unpause unless the pause was the owner's
#   detached  let go, and leave it paused
#
# Admission sets `paused`, so no field manager owns it and no manifest conflicts with it.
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
  variables:
    - name: before
      expression: "oldObject == null ? '' : oldObject.metadata.?labels[?'tranche.dev/hold'].orValue('')"
    - name: asked
      expression: object.metadata.?labels[?'tranche.dev/hold'].orValue('')
    - name: wasHeld
      expression: variables.before in ['tranche', 'user']
    - name: lettingGo
      expression: variables.asked in ['released', 'detached']
    - name: staysHeld
      expression: >-
        oldObject == null || object.spec.template != oldObject.spec.template || (variables.wasHeld && !variables.lettingGo)
    # On a second invocation the pause is our own, which the label from the first one tells.
    - name: ownersPause
      expression: >-
        object.spec.?paused.orValue(false) && variables.before != 'tranche' && variables.asked != 'tranche'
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
              ? [JSONPatch{op: 'add', path: '/spec/paused', value: true},
                 JSONPatch{op: 'add', path: '/metadata/labels/tranche.dev~1hold', value: variables.ownersPause ? 'user' : 'tranche'}]
              : variables.wasHeld && variables.asked == 'released'
                ? [JSONPatch{op: 'add', path: '/spec/paused', value: variables.before == 'user'}]
                : [])
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: tranche-hold
spec:
  policyName: tranche-hold
