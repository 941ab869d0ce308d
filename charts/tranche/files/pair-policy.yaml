# A pair is released by applying its plan, so the plan's annotation tranche.dev/changed-by names whoever last changed
# its workloads. Any other edit of the annotation is undone.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: tranche-pairs
spec:
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  matchConstraints:
    resourceRules:
      - {apiGroups: [tranche.dev], apiVersions: ["*"], resources: [rolloutplans], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: is-a-pair
      expression: object.?spec.?strategy.?pair.hasValue()
  variables:
    # The chart names its services here. They say whom they act for.
    - name: isTranche
      expression: "false"
    - name: asked
      expression: object.metadata.?annotations[?'tranche.dev/changed-by'].orValue('')
    - name: stamp
      expression: >-
        oldObject == null || object.spec.?workload != oldObject.spec.?workload
          || object.spec.?strategy != oldObject.spec.?strategy
        ? (variables.isTranche && variables.asked != '' ? variables.asked : request.userInfo.username)
        : oldObject.metadata.?annotations[?'tranche.dev/changed-by'].orValue('')
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |
          variables.stamp == variables.asked ? []
          : variables.stamp == '' ? [JSONPatch{op: 'remove', path: '/metadata/annotations/tranche.dev~1changed-by'}]
          : (has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}])
            + [JSONPatch{op: 'add', path: '/metadata/annotations/tranche.dev~1changed-by', value: variables.stamp}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: tranche-pairs
spec:
  policyName: tranche-pairs
