//! An imported DeploymentConfig.

use serde_json::json;

use super::{on_node, server};
use crate::harness::Ran;

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn its_pre_mid_and_post_hooks_run_in_order() {
    on_node(async |scope| {
        let hook = |name: &str| {
            let pod = json!({"containerName": "app", "command": ["sh", "-c", "echo ${STAGE} $IMAGE"], "env": [{"name": "STAGE", "value": name}]});
            json!({"failurePolicy": "Abort", "execNewPod": pod})
        };
        let pods = scope.log_pods().await;
        for (rollout, tag) in [("web-1", "v1"), ("web-2", "v2")] {
            let config = json!({
                "apiVersion": "apps.openshift.io/v1", "kind": "DeploymentConfig", "metadata": {"name": "web"},
                "spec": {
                    "replicas": 1,
                    "selector": {"app": "web"},
                    "strategy": {"type": "Recreate", "recreateParams": {"pre": hook("pre"), "mid": hook("mid"), "post": hook("post")}},
                    "template": server("web", 1).version(tag).0["spec"]["template"],
                },
            });
            scope
                .kubectl_apply(&Ran::of(scope.tranche_command(&["import", "-f", "-"]), &config.to_string()).await.ok())
                .await;
            let gates = scope.until_ready(rollout).await.gates;
            for (gate, name) in gates.iter().zip(["pre", "mid", "post"]) {
                assert_eq!(
                    scope.tranche(&["logs", "web", &gate.id]).await.ok(),
                    format!("{name} localhost/app:{tag}\n")
                );
            }
            let ids: Vec<&str> = gates.iter().map(|gate| gate.id.as_str()).collect();
            assert_eq!(ids, ["before-1", "between-1", "after-1"]);
        }
        // The second time: pre beside the old pod, mid alone, the new pod, and post beside that.
        let events = pods.events().await;
        let starts = events.iter().filter(|event| event.created.as_deref() == Some("v2"));
        let alive: Vec<_> =
            starts.map(|event| ["v1", "v2"].map(|tag| event.alive.get(tag).copied().unwrap_or(0))).collect();
        assert_eq!(alive, [[1, 1], [0, 1], [0, 1], [0, 2]]);
    });
}
