//! Notifications of every step.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::kubectl_as;
use crate::{
    checks::secret,
    harness::{Answer::Status, App, Server, eventually, with_own_services},
    in_place::{CANARY, GATE, adopt},
};

#[test]
fn every_step_arrives_in_order_across_a_refusal_and_a_restart() {
    with_own_services(async |scope| {
        let server = Server::start(&[Status(200), Status(200), Status(200), Status(503), Status(200)]).await;
        secret(&scope, "hooks", true, json!({"audit": server.url})).await;
        let notify = "notify: [{urlFrom: {secretKeyRef: {name: hooks, key: audit}}, events: [Step]}]";
        adopt(&scope, &App::new("web", 5), &format!("{{{CANARY}, {notify}}}")).await;
        kubectl_as(&scope, "developer", &["set", "image", "deployment/web", "app=localhost/app:v2"], "").await;
        scope.until_gate("web-2", GATE).await;
        scope.world.status.lock().stop(Signal::KILL);
        scope.approve("web-2", GATE).await.unwrap();
        scope.until("Rollout", "web-2", |rollout| rollout["status"]["phase"] == "Complete").await;
        scope.world.status.lock().start_again();

        let mut steps = eventually("the last step", async || {
            let bodies = server.received().into_iter().map(|it| serde_json::from_str::<Value>(&it.body).unwrap());
            let steps: Vec<Value> = bodies.filter(|body| body["rollout"] == "web-2").collect();
            let has_ended = steps.last().is_some_and(|step| step["reason"] == "Released");
            has_ended.then(|| steps.clone()).ok_or(format!("{steps:?}"))
        })
        .await;
        // A receiver drops repeats by their id.
        let mut seen = std::collections::BTreeSet::new();
        steps.retain(|step| seen.insert(step["id"].to_string()));
        let milestones = scope.rollout("web-2").await.milestones;
        let wanted: Vec<&str> = ["Started"].into_iter().chain(milestones.iter().map(|it| it.reason.as_str())).collect();
        assert_eq!(steps.iter().map(|step| &step["reason"]).collect::<Vec<_>>(), wanted);
        assert!(steps.iter().all(|step| step["event"] == "Step" && step["releasedBy"] == "developer"));
        let approver = scope.rollout("web-2").await.gates.remove(0).user;
        assert_eq!(steps.iter().filter_map(|step| step["user"].as_str()).collect::<Vec<_>>(), ["developer", &approver]);
    });
}
