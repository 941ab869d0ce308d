//! Fields that a pod template cannot have. OpenShift and Argo ignored them, but `kubectl apply` refuses them.

use serde_json::Value;

use crate::input::Field;

pub(super) const POD: &str = "\
    activeDeadlineSeconds affinity automountServiceAccountToken containers dnsConfig dnsPolicy enableServiceLinks \
    ephemeralContainers evictionResponders hostAliases hostIPC hostNetwork hostPID hostUsers hostname \
    hostnameOverride imagePullSecrets initContainers nodeName nodeSelector os overhead preemptionPolicy priority \
    priorityClassName readinessGates resourceClaims resources restartPolicy runtimeClassName schedulerName \
    schedulingGates schedulingGroup securityContext serviceAccount serviceAccountName setHostnameAsFQDN \
    shareProcessNamespace subdomain terminationGracePeriodSeconds tolerations topologySpreadConstraints volumes \
    workloadRef";

pub(super) const CONTAINER: &str = "\
    args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports readinessProbe resizePolicy \
    resources restartPolicy restartPolicyRules securityContext startupProbe stdin stdinOnce terminationMessagePath \
    terminationMessagePolicy tty volumeDevices volumeMounts workingDir";

/// Removes from `copy` the fields of `original` that are not among the `known` words, as losses.
pub(super) fn lose_unknown(original: &Field, copy: &mut Value, known: &str) {
    for (key, field) in original.entries() {
        if !known.split(' ').any(|name| name == key) {
            field.lose("is not a field that Kubernetes has here, and is left out");
            copy.as_object_mut().and_then(|fields| fields.remove(key));
        }
    }
}
