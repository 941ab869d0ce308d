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
# With that label at `any` a StatefulSet is OnDelete, and with it at 0 a DaemonSet rolls by itself.
#
# What is created from a backup of a rollout gets the label tranche.dev/from-backup. A workload stays held. A ReplicaSet
# that Tranche was steering loses its other labels, or its Deployment would adopt it and give it every pod.
#
# The annotation tranche.dev/changed-by names whoever last changed the template. Any other edit of it is undone.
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
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets, daemonsets], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [replicasets], operations: [CREATE]}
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
    # Kubernetes numbers a Deployment once it has run. One that is created with a number is not a first install.
    - name: firstInstall
      expression: >-
        variables.kind == 'Deployment' && !object.metadata.?annotations[?'deployment.kubernetes.io/revision'].hasValue()
    - name: fromBackup
      expression: oldObject == null && !variables.firstInstall && variables.asked in ['tranche', 'user']
    - name: newTemplate
      expression: >-
        oldObject == null ? variables.firstInstall || variables.fromBackup : object.spec.template != oldObject.spec.template
    - name: partitionBefore
      expression: "oldObject == null ? '' : oldObject.metadata.?labels[?'tranche.dev/partition'].orValue('')"
    - name: partitionLabel
      expression: object.metadata.?labels[?'tranche.dev/partition'].orValue(variables.partitionBefore)
    - name: staysHeld
      expression: variables.newTemplate || (variables.wasHeld && !variables.lettingGo)
    - name: onDelete
      expression: object.spec.?updateStrategy.?type.orValue('') == 'OnDelete'
    - name: paused
      expression: >-
        object.spec.?paused.orValue(false) || variables.onDelete
        || object.spec.?updateStrategy.?rollingUpdate.?partition.orValue(0) > 0
    - name: ownersOnDelete
      expression: variables.onDelete && !('any' in [variables.partitionBefore, variables.partitionLabel])
    # On a second invocation the pause is our own, which the label from the first one tells.
    - name: ownersPause
      expression: >-
        (variables.paused && variables.before != 'tranche' && variables.asked != 'tranche')
        || (variables.kind == 'StatefulSet' && variables.ownersOnDelete)
    - name: askedPartition
      expression: "variables.newTemplate ? '' : variables.partitionLabel"
    - name: partition
      expression: "variables.askedPartition.matches('^[0-9]{1,7}$') ? int(variables.askedPartition) : 1000000"
    # `kubectl replace` drops the labels that its manifest lacks.
    - name: lostPlanLabel
      expression: "!variables.lettingGo && !object.metadata.?labels[?'tranche.dev/plan'].hasValue()"
    # The chart names its services here. They say whom they act for.
    - name: isTranche
      expression: "false"
    - name: stampAsked
      expression: object.metadata.?annotations[?'tranche.dev/changed-by'].orValue('')
    # Without the label, no admission saw who wrote the annotation.
    - name: stamp
      expression: >-
        variables.newTemplate
        ? (variables.isTranche && variables.stampAsked != '' ? variables.stampAsked : request.userInfo.username)
        : oldObject == null || !oldObject.metadata.?labels[?'tranche.dev/plan'].hasValue()
          || variables.lettingGo && !object.metadata.?labels[?'tranche.dev/plan'].hasValue()
        ? '' : oldObject.metadata.?annotations[?'tranche.dev/changed-by'].orValue('')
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
          + (variables.kind == 'ReplicaSet' || variables.stamp == variables.stampAsked ? []
            : variables.stamp == '' ? [JSONPatch{op: 'remove', path: '/metadata/annotations/tranche.dev~1changed-by'}]
            : (has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}])
              + [JSONPatch{op: 'add', path: '/metadata/annotations/tranche.dev~1changed-by', value: variables.stamp}])
          + (variables.fromBackup ? [JSONPatch{op: 'add', path: '/metadata/labels/tranche.dev~1from-backup', value: 'true'}] : [])
          + (variables.kind == 'DaemonSet' && variables.staysHeld
            ? [JSONPatch{op: 'add', path: '/spec/updateStrategy/type',
                         value: variables.partition == 0 && !variables.ownersPause ? 'RollingUpdate' : 'OnDelete'}]
              + (variables.partitionLabel == '' ? []
                : [JSONPatch{op: 'add', path: '/metadata/labels/tranche.dev~1partition', value: string(variables.partition)}])
          : variables.kind == 'StatefulSet' && variables.staysHeld && !variables.ownersOnDelete
            ? (has(object.spec.updateStrategy.rollingUpdate) ? [] : [JSONPatch{op: 'add', path: '/spec/updateStrategy/rollingUpdate', value: {}}])
              + (variables.askedPartition == 'any'
                ? [JSONPatch{op: 'add', path: '/spec/updateStrategy/type', value: 'OnDelete'},
                   JSONPatch{op: 'remove', path: '/spec/updateStrategy/rollingUpdate'},
                   JSONPatch{op: 'add', path: '/metadata/labels/tranche.dev~1partition', value: 'any'}]
                : [JSONPatch{op: 'add', path: '/spec/updateStrategy/type', value: 'RollingUpdate'},
                   JSONPatch{op: 'add', path: '/spec/updateStrategy/rollingUpdate/partition', value: variables.partition},
                   JSONPatch{op: 'add', path: '/metadata/labels/tranche.dev~1partition', value: string(variables.partition)}])
          : variables.kind == 'ReplicaSet' && size(object.metadata.?ownerReferences.orValue([])) == 0
            && !object.spec.template.metadata.?labels[?'tranche.dev/plan'].hasValue()
            ? [JSONPatch{op: 'add', path: '/metadata/labels', value: {
                'tranche.dev/from-backup': 'true',
                'tranche.dev/plan': string(object.metadata.labels['tranche.dev/plan']),
                'pod-template-hash': string(object.metadata.labels[?'pod-template-hash'].orValue(''))}}]
          : [])
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: tranche-hold
spec:
  policyName: tranche-hold
