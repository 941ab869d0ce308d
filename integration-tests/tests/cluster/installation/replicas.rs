//! Two replicas of a service.

use jiff::Timestamp;
use parking_lot::Mutex;
use rustix::process::Signal;
use serde_json::{Value, json};
use tonic::Code;
use tranche_proto::v1::{
    self, executor_service_client::ExecutorServiceClient, scheduler_service_client::SchedulerServiceClient,
};

use super::{account, connect, until_logged};
use crate::{
    harness::{App, SYSTEM, Scope, eventually, in_own_installation, same},
    in_place::{CANARY, GATE, adopt, hold_at_gate},
};

async fn lease(system: &Scope<'_>) -> Value {
    serde_json::from_str::<Value>(&system.kubectl(&["get", "lease/tranche-scheduler", "-o=json"]).await).unwrap()["spec"].take()
}

#[test]
fn a_standby_passes_a_call_on_with_its_callers_name_and_rights() {
    in_own_installation(json!({}), async |scope| {
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        let standby = Mutex::new(scope.world.scheduler.lock().twin(&[]));
        until_logged(&standby, "standing by", 1).await;
        let approve = async |name: &str| {
            let token = account(&scope, name, &[&format!("tranche-{name}")]).await;
            let request = v1::ApproveGateRequest {
                namespace: scope.namespace.clone(),
                rollout: "web-2".to_owned(),
                gate: GATE.to_owned(),
                ..Default::default()
            };
            SchedulerServiceClient::new(connect(&scope, &standby, Some(&token))).approve_gate(request).await
        };
        assert_eq!(approve("operator").await.unwrap_err().code(), Code::PermissionDenied);
        approve("approver").await.unwrap();
        assert_eq!(
            scope.until_ready("web-2").await.gates[0].user,
            format!("system:serviceaccount:{}:approver", scope.namespace)
        );
    });
}

#[test]
fn a_leader_that_cannot_renew_stops_before_its_successor_begins() {
    in_own_installation(json!({}), async |scope| {
        let (world, system) = (scope.world, Scope { world: scope.world, namespace: SYSTEM.to_owned() });
        let app = App::new("web", 4);
        scope.new_pods_of("v2", "unready").await;
        adopt(&scope, &app, "batches: [{to: 2}]").await;
        scope.apply(&app.version("v2").0).await;
        scope.until_waiting("web", "BatchInProgress").await;
        let standby = Mutex::new(world.scheduler.lock().twin(&[]));
        until_logged(&standby, "standing by", 1).await;

        let deposed = lease(&system).await["holderIdentity"].as_str().unwrap().to_owned();
        let rule = json!({"apiGroups": ["coordination.k8s.io"], "apiVersions": ["v1"], "resources": ["leases"], "operations": ["UPDATE"]});
        let validation = json!({"expression": format!("object.spec.?holderIdentity.orValue('') != '{deposed}'")});
        for (kind, spec) in [
            (
                "ValidatingAdmissionPolicy",
                json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]}),
            ),
            ("ValidatingAdmissionPolicyBinding", json!({"policyName": "cut-off", "validationActions": ["Deny"]})),
        ] {
            let object = json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "cut-off"}, "spec": spec});
            scope.kubectl_apply(&object.to_string()).await;
        }
        until_logged(&standby, r#""message":"leading""#, 2).await;
        // The two share a log.
        let log = std::fs::read_to_string(&standby.lock().log).unwrap();
        let stopped =
            log.lines().find(|line| line.contains("shutting down")).expect("the first leader has not stopped");
        let stopped: Timestamp =
            serde_json::from_str::<Value>(stopped).unwrap()["timestamp"].as_str().unwrap().parse().unwrap();
        assert!(stopped < lease(&system).await["acquireTime"].as_str().unwrap().parse().unwrap());
        assert_eq!(world.scheduler.lock().stop(Signal::KILL), Some(1));

        scope.new_pods_of("v2", "ready").await;
        scope.until("Rollout", "web-2", |rollout| rollout["status"]["phase"] == "Complete").await;
        let token = system.kubectl(&["create", "token", "tranche-scheduler"]).await;
        let mut executor = ExecutorServiceClient::new(connect(&scope, &world.executor, Some(token.trim())));
        let refusal = executor.step(v1::StepRequest { leader: deposed, ..Default::default() }).await.unwrap_err();
        assert!(refusal.message().contains("does not hold the Lease"), "{refusal}");
    });
}

#[test]
fn one_status_service_publishes_and_the_other_takes_over() {
    in_own_installation(json!({}), async |scope| {
        let second = Mutex::new(scope.world.status.lock().twin(&[]));
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        scope.until_event("AwaitingApproval", "web-2").await;
        scope.world.status.lock().stop(Signal::KILL);
        scope.approve("web-2", GATE).await.unwrap();
        scope.until("RolloutPlan", "web", |plan| plan["status"]["phase"] == "Complete").await;
        scope.until_event("Released", "web-2").await;
        let repeats =
            async || same(scope.list("Event").await.iter().filter(|it| it["reason"] == "AwaitingApproval").count(), 1);
        eventually("no repeats", repeats).await;
        drop(second);
    });
}
