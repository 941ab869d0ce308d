//! A plan gives its author nothing new, by either way of storing it.

use serde_json::json;
use tranche_sandbox::Program;

use super::{account, kubeconfig_with, plan, role};
use crate::harness::{Ran, eventually, in_installation, same};

#[test]
fn an_author_needs_the_rights_that_the_plan_would_use() {
    in_installation(json!({}), async |scope| {
        role(&scope, "patch", "deployments").await;
        role(&scope, "create", "pods").await;
        let mut kubeconfigs = Vec::new();
        for (name, roles) in [
            ("bare", &["tranche-operator"][..]),
            ("patcher", &["tranche-operator", "patch-deployments"]),
            ("runner", &["tranche-operator", "patch-deployments", "create-pods"]),
        ] {
            kubeconfigs.push(kubeconfig_with(&scope, name, &account(&scope, name, roles).await).display().to_string());
        }
        let by_kubectl = async |author: usize, manifest: &str| {
            scope
                .run(
                    Program::Kubectl,
                    &["--kubeconfig", &kubeconfigs[author], "create", "--dry-run=server", "-f-"],
                    manifest,
                )
                .await
        };
        let simple = plan(&scope, json!({"workload": {"name": "web"}}));
        eventually("the policy to be in force", async || same(by_kubectl(0, &simple).await.code, 1)).await;

        let pod = json!([{"pod": {}}]);
        for (author, mut spec, refusal) in [
            (0, json!({}), "may not patch deployments/web"),
            (1, json!({"before": [{"approval": {}}]}), ""),
            (1, json!({"before": pod}), "may not create pods"),
            (1, json!({"after": pod}), "may not create pods"),
            (1, json!({"batches": [{"to": 1, "before": pod}]}), "may not create pods"),
            (1, json!({"batches": [{"to": 1, "after": pod}]}), "may not create pods"),
            (1, json!({"strategy": {"recreate": {"between": pod}}}), "may not create pods"),
            (1, json!({"deployer": {}}), "may not create pods"),
            (2, json!({"before": pod, "deployer": {}}), ""),
        ] {
            spec["workload"] = json!({"name": "web"});
            let manifest = plan(&scope, spec);
            let command = scope.tranche_command(&["--kubeconfig", &kubeconfigs[author], "apply", "--dry-run", "-f-"]);
            for ran in [by_kubectl(author, &manifest).await, Ran::of(command, &manifest).await] {
                assert!((ran.code == 0) == refusal.is_empty() && ran.stderr.contains(refusal), "{manifest}: {ran:?}");
            }
        }
    });
}

#[test]
fn an_admin_of_the_namespace_cannot_write_an_approval_into_a_rollout() {
    in_installation(json!({}), async |scope| {
        crate::in_place::adopt(&scope, &crate::harness::App::new("web", 1), "{}").await;
        let kubeconfig = kubeconfig_with(&scope, "owner", &account(&scope, "owner", &["cluster-admin"]).await);
        let patch =
            ["patch", "rollouts/web-1", "--subresource=status", "--type=merge", r#"-p={"status":{"batchesDone":9}}"#];
        let args = [&["--kubeconfig", kubeconfig.to_str().unwrap(), "--dry-run=server"], &patch[..]].concat();
        let is_refused = async || {
            same(scope.run(Program::Kubectl, &args, "").await.stderr.contains("only the scheduler writes"), true)
        };
        eventually("a refusal", is_refused).await;
    });
}
