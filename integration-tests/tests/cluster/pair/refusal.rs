//! Has the API server refuse writes, in one test's namespace only.

use kube::api::{Patch, PatchParams};
use serde_json::json;
use tranche_sandbox::Program;

use crate::harness::{Scope, eventually};

pub(super) const CAUSE: &str = "frozen for a test";

/// Refuses updates to one Deployment. `resource` is `deployments` or `deployments/status`.
pub(super) async fn freeze(scope: &Scope<'_>, resource: &str, name: &str) {
    let namespace = &scope.namespace;
    let policy = format!(
        "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: {namespace}}}
spec:
  matchConstraints:
    namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {namespace}}}}}
    resourceRules:
      - {{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [{resource}], resourceNames: [{name}]}}
  validations: [{{expression: 'false', message: {CAUSE}}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: {namespace}}}
spec: {{policyName: {namespace}, validationActions: [Deny]}}
"
    );
    scope.run(Program::Kubectl, &["apply", "-f", "-"], &policy).await.ok();
    eventually("the policy to come into force", async || {
        let (api, trial, patch) = (scope.api("Deployment"), PatchParams::default().dry_run(), Patch::Merge(json!({})));
        let result = match resource {
            "deployments" => api.patch(name, &trial, &patch).await,
            _ => api.patch_status(name, &trial, &patch).await,
        };
        result.err().filter(|error| error.to_string().contains(CAUSE)).map(drop).ok_or("no refusal".to_owned())
    })
    .await;
}

pub(super) async fn thaw(scope: &Scope<'_>) {
    scope.kubectl(&["delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", &scope.namespace]).await;
}
