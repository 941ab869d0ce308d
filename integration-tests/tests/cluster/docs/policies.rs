//! docs/policies.md and docs/windows.md.

use serde_json::json;

use super::{Shell, adopt_example, blocks};
use crate::harness::{in_installation, in_own_installation};

#[test]
fn the_example_policy_adopts_an_annotated_deployment() {
    in_own_installation(json!({}), async |scope| {
        let [preview, adoption, overriders] = blocks("docs/policies.md");
        let mut shell = Shell::of(&scope, "owner", &["cluster-admin"]).await;
        shell.follow(&preview).await;
        let subject = format!("--serviceaccount={}:owner", scope.namespace);
        scope.kubectl(&["create", "clusterrolebinding", "owner", "--clusterrole=cluster-admin", &subject]).await;
        shell.run("kubectl apply -f examples/deployment.yaml && kubectl rollout status deployment/web").await;
        shell.set("NAMESPACE", &scope.namespace).run(&adoption).await;
        scope.until_shown("web", &["State:   Ready", "production, enforced", "required by policy production"]).await;
        shell.run(&overriders).await;
        shell.run("until kubectl auth can-i override rolloutplans --as someone --as-group on-call; do :; done").await;
    });
}

#[test]
fn an_admin_freezes_a_namespace() {
    in_installation(async |scope| {
        let [freezing] = blocks("docs/windows.md");
        adopt_example(&scope, "{}").await;
        Shell::of(&scope, "admin", &["admin"]).await.follow(&freezing).await;
    });
}
