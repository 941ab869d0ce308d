# What each service may do: in the namespaces that Tranche works in, in its own, and in the cluster as a whole.
scheduler:
  workloads:
    - {apiGroups: [tranche.dev], resources: [rolloutplans], verbs: [get, list, watch, create, update, delete]}
    - {apiGroups: [tranche.dev], resources: [rollouts], verbs: [get, list, watch, create, delete]}
    - {apiGroups: [tranche.dev], resources: [rollouts/status], verbs: [patch]}
  own:
    - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
    - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [tranche-scheduler], verbs: [get, list, watch, update]}
    - {apiGroups: [""], resources: [configmaps], resourceNames: [tranche-freezes], verbs: [list, watch, create, patch]}
  cluster:
    - {apiGroups: [tranche.dev], resources: [clusterrolloutpolicies], verbs: [list, watch]}
    - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
    # For `enforce`.
    - {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies], resourceNames: [tranche-enforce], verbs: [get]}
    - apiGroups: [admissionregistration.k8s.io]
      resources: [validatingadmissionpolicybindings]
      resourceNames: [tranche-enforce]
      verbs: [get, list, watch, create, patch, delete]
executor:
  workloads:
    - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list, watch, patch, delete]}
    - {apiGroups: [apps], resources: [controllerrevisions], verbs: [get, list, watch, delete]}
    - {apiGroups: [apps], resources: [replicasets], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [""], resources: [pods/log, secrets], verbs: [get]}
    - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
    - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
    # For plans with `traffic`.
    - {apiGroups: [""], resources: [services], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
    - {apiGroups: [gateway.networking.k8s.io], resources: [httproutes, grpcroutes], verbs: [get, list, watch, patch]}
    # For plans with `config`, and for the warning that a ConfigMap is gone.
    - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}
    - {apiGroups: [apps], resources: [controllerrevisions], verbs: [create]}
    - {apiGroups: [apps], resources: [statefulsets/status], verbs: [patch]}
    # For `tranche doctor`.
    - {apiGroups: [autoscaling.k8s.io], resources: [verticalpodautoscalers], verbs: [list]}
    - {apiGroups: [helm.toolkit.fluxcd.io, kustomize.toolkit.fluxcd.io], resources: [helmreleases, kustomizations], verbs: [get]}
    # Some clusters ask for these of whoever sets an owner reference.
    - {apiGroups: [apps, tranche.dev], resources: [deployments/finalizers, statefulsets/finalizers, rollouts/finalizers], verbs: [update]}
  own:
    - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [tranche-scheduler], verbs: [get, list, watch]}
    - {apiGroups: [""], resources: [secrets], resourceNames: [tranche-tls, tranche-authority], verbs: [get, list, watch, patch]}
    - {apiGroups: [""], resources: [configmaps], resourceNames: [tranche-ca], verbs: [get, list, watch, patch]}
    # For the Secrets that policies name.
    - {apiGroups: [""], resources: [secrets], verbs: [get]}
    # So that checks and notifications are kept from Tranche's own addresses.
    - {apiGroups: [""], resources: [services], verbs: [list, watch]}
    - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  # Only with the chart's `config.secrets`.
  secrets:
    workloads:
      - {apiGroups: [""], resources: [secrets], verbs: [list, watch]}
    own:
      - {apiGroups: [""], resources: [secrets], resourceNames: [tranche-digest-key], verbs: [get, update]}
  cluster:
    - apiGroups: [admissionregistration.k8s.io]
      resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings, mutatingwebhookconfigurations]
      resourceNames: [tranche-hold]
      verbs: [get, list, watch]
    - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], resourceNames: [tranche-hold], verbs: [patch]}
status:
  workloads:
    - {apiGroups: [tranche.dev], resources: [rolloutplans], verbs: [list, watch]}
    - {apiGroups: [tranche.dev], resources: [rolloutplans/status], verbs: [patch]}
    - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
    # For the URLs of notifications.
    - {apiGroups: [""], resources: [secrets], verbs: [get]}
  own:
    # For the Secrets that policies name.
    - {apiGroups: [""], resources: [secrets], verbs: [get]}
    # So that checks and notifications are kept from Tranche's own addresses.
    - {apiGroups: [""], resources: [services], verbs: [list, watch]}
    - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
