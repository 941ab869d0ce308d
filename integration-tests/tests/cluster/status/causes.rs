//! `tranche status` names each cause. Those that need a real kubelet are in `node::causes`.

use rustix::process::Signal;
use serde_json::json;

use crate::{
    checks::fill_quota,
    harness::{Answer, App, Server, eventually, in_namespace, same, with_own_services},
    in_place::{CANARY, adopt, hold_at_gate},
};

#[test]
fn a_quota() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 2), CANARY).await;
        fill_quota(&scope).await;
        scope.apply(&App::new("web", 2).version("v2").0).await;
        scope
            .until_shown(
                "web",
                &["batch 1 of 2: 0 of 1 new pods ready; exceeded quota: full", "Next:    kubectl get events"],
            )
            .await;
    });
}

#[test]
fn an_admission_refusal() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 2), CANARY).await;
        scope.kubectl(&["label", "namespace", &scope.namespace, "pod-security.kubernetes.io/enforce=restricted"]).await;
        let trial = ["run", "trial", "--image=x", "--dry-run=server"];
        eventually("enforcement", async || {
            same(scope.run(tranche_sandbox::Program::Kubectl, &trial, "").await.code, 1)
        })
        .await;
        scope.apply(&App::new("web", 2).version("v2").0).await;
        scope.until_shown("web", &["0 of 1 new pods ready; violates PodSecurity \"restricted"]).await;
    });
}

#[test]
fn an_overlap() {
    in_namespace(async |scope| {
        scope.apply(&App::new("web", 0).with(&["metadata", "name"], "api").0).await;
        scope.apply(&App::new("web", 0).0).await;
        scope.plan("web", CANARY).await;
        scope.apply(&App::new("web", 0).version("v2").0).await;
        scope.until_shown("web", &["Stalled", "overlaps that of the older Deployment api", "onOverlap"]).await;
    });
}

#[test]
fn each_kind_of_gate() {
    in_namespace(async |scope| {
        let (hook, metrics) =
            (Server::start(&[Answer::Status(503)]).await, Server::start(&[Answer::series(&[])]).await);
        let gates = json!([
            {"name": "qa", "approval": {}},
            {"pod": {"image": "localhost/tool:job"}},
            {"webhook": {"url": hook.url, "retries": 20}},
            {"metric": {"address": metrics.url, "query": "up", "min": 1, "every": "1s"}},
            {"wait": "1h"},
        ]);
        adopt(&scope, &App::new("web", 2), &json!({"before": gates}).to_string()).await;
        scope.apply(&App::new("web", 2).version("v2").0).await;
        let approve = format!("Next:    tranche approve web -n {}", scope.namespace);
        scope.until_shown("web", &["Waiting: gate before-1 (qa) needs approval", &approve]).await;
        scope.approve("web-2", "qa").await.unwrap();
        scope
            .until_shown("web", &["Waiting: gate before-2: pod web-2-before-2 is running", "Next:    tranche logs web"])
            .await;
        scope.kubectl(&["annotate", "pod/web-2-before-2", "sandbox.tranche.dev/state=exit-0"]).await;
        scope
            .until_shown("web", &["Waiting: gate before-3 waits for its webhook; attempt", "the webhook answered 503"])
            .await;
        hook.answer(&[Answer::Status(200)]);
        scope
            .until_shown("web", &["Waiting: check before-4 has 0 of 1 good readings; the query matched no series"])
            .await;
        metrics.answer(&[Answer::series(&["1"])]);
        scope.until_shown("web", &["Waiting: gate before-5 waits 1h, until 2", "metric at least 1; last read 1"]).await;
        let columns = scope.kubectl(&["get", "rolloutplans", "-o=wide"]).await;
        assert!(columns.contains("BATCHES") && columns.contains("0/1") && columns.contains("MESSAGE"), "{columns}");
    });
}

#[test]
fn a_service_that_is_down() {
    with_own_services(async |scope| {
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        let world = scope.world;
        for (service, name) in
            [(&world.executor, "executor"), (&world.scheduler, "scheduler"), (&world.status, "status service")]
        {
            service.lock().stop(Signal::KILL);
            scope
                .until_shown("web", &["(stale)", &format!("Stale:   the {name} cannot be reached"), "web-2, Running"])
                .await;
            service.lock().start_again();
            scope.until_shown("web", &["State:   Progressing\n", "needs approval"]).await;
        }
    });
}
