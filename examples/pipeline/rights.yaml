# All that a pipeline needs to release new images of `web`. It cannot approve them, or change anything else.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ci
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: release-web
rules:
  - apiGroups: [tranche.dev]
    resources: [rolloutplans]
    resourceNames: [web]
    verbs: [get, list, watch, start]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: release-web
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: release-web}
subjects:
  - {kind: ServiceAccount, name: ci}
