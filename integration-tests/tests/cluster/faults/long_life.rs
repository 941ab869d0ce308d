//! What is stored levels off. The benchmark does thousands of releases, and also follows memory and metric series.

use serde_json::json;

use crate::{
    checks::SUCCEEDS,
    harness::{App, eventually, in_namespace, same},
    in_place::adopt,
};

#[test]
fn stored_objects_level_off() {
    in_namespace(async |scope| {
        let app = App::new("web", 1).with(&["spec", "revisionHistoryLimit"], 2);
        adopt(&scope, &app, &format!("before: [{{pod: {{{SUCCEEDS}}}}}]\nhistoryLimit: 2")).await;
        let mut sizes = Vec::new();
        for number in 2..=9 {
            scope.apply(&app.version(&format!("v{number}")).0).await;
            scope.until_ready(&format!("web-{number}")).await;
            if number >= 4 {
                let count = async |kind: &str| scope.list(kind).await.len();
                let counts =
                    async || same([count("Rollout").await, count("ReplicaSet").await, count("Pod").await], [2, 3, 1]);
                eventually("pruning", counts).await;
                let is_stored = |plan: &serde_json::Value| {
                    plan["status"]["rollout"] == format!("web-{number}")
                        && plan["status"]["conditions"][0]["status"] == "True"
                };
                sizes.push(json!(scope.until("RolloutPlan", "web", is_stored).await["status"]).to_string().len());
            }
        }
        assert!(sizes.iter().all(|size| *size == sizes[0]), "{sizes:?}");
    });
}
