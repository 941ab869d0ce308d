//! Every call, against every kind of caller.

use std::collections::BTreeSet;

use prost::Message;
use serde_json::json;
use tonic::{Code, client::Grpc};
use tonic_prost::ProstCodec;
use tranche_proto::v1::{
    self, scheduler_service_client::SchedulerServiceClient, status_service_client::StatusServiceClient,
};

use super::{account, connect, plan, role};
use crate::{
    harness::{App, SYSTEM, Scope, in_installation},
    in_place::{CANARY, GATE, adopt, hold_at_gate},
};

/// The fields that decide access. An empty one is not sent, so this can stand in for any request.
#[derive(Clone, Message)]
struct Call {
    #[prost(string, tag = "1")]
    namespace: String,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(string, tag = "3")]
    manifest: String,
}

const READERS: &[&str] = &["viewer", "operator", "approver", "admin"];
const OPERATORS: &[&str] = &["operator", "admin"];
const APPROVERS: &[&str] = &["approver", "admin"];
const SCHEDULER: &[&str] = &["scheduler"];

/// Each call, the name that it is sent with, and who may make it. No name exists, so nothing is changed.
const CALLS: &[(&str, &str, &[&str])] = &[
    ("SchedulerService/ApplyPlans", "", OPERATORS),
    ("SchedulerService/GetPlan", "api", READERS),
    ("SchedulerService/ListPlans", "", READERS),
    ("SchedulerService/DeletePlan", "api", OPERATORS),
    ("SchedulerService/GetRollout", "api-2", READERS),
    ("SchedulerService/ListRollouts", "api", READERS),
    ("SchedulerService/WatchRollout", "api", READERS),
    ("SchedulerService/ReadLog", "api-2", READERS),
    ("SchedulerService/StartRollout", "api", OPERATORS),
    ("SchedulerService/PauseRollout", "api-2", OPERATORS),
    ("SchedulerService/ResumeRollout", "api-2", OPERATORS),
    ("SchedulerService/ApproveGate", "api-2", APPROVERS),
    ("SchedulerService/PromoteRollout", "api-2", APPROVERS),
    ("SchedulerService/AbortRollout", "api-2", &["operator", "approver", "admin"]),
    ("SchedulerService/RetryRollout", "api-2", OPERATORS),
    ("SchedulerService/UndoRollout", "api", OPERATORS),
    ("SchedulerService/RestartRollout", "api", OPERATORS),
    ("SchedulerService/FreezeRollouts", "", APPROVERS),
    ("SchedulerService/UnfreezeRollouts", "", APPROVERS),
    ("SchedulerService/Diagnose", "api", READERS),
    ("SchedulerService/DeployRollout", "api-2", &["admin"]),
    ("SchedulerService/WatchProgress", "", &["status"]),
    ("StatusService/GetStatus", "api", READERS),
    ("StatusService/ListStatuses", "", READERS),
    ("StatusService/WatchStatuses", "", READERS),
    ("StatusService/GetSummary", "", READERS),
    ("ExecutorService/WatchWorkloads", "", &["scheduler", "status"]),
    ("ExecutorService/GetTemplate", "", SCHEDULER),
    ("ExecutorService/Step", "", SCHEDULER),
    ("ExecutorService/SetImages", "", SCHEDULER),
    ("ExecutorService/MarkForRestart", "", SCHEDULER),
    ("ExecutorService/Examine", "", SCHEDULER),
    ("ExecutorService/MarkForReaping", "", SCHEDULER),
    ("ExecutorService/Reap", "", SCHEDULER),
    ("ExecutorService/Perform", "", SCHEDULER),
    ("ExecutorService/FollowLog", "", SCHEDULER),
];

async fn verdict(scope: &Scope<'_>, method: &str, name: &str, token: Option<&str>) -> &'static str {
    let world = scope.world;
    let service = match method.split('/').next().unwrap() {
        "SchedulerService" => &world.scheduler,
        "StatusService" => &world.status,
        _ => &world.executor,
    };
    let manifest = if method.ends_with("ApplyPlans") {
        plan(scope, json!({"workload": {"name": "other"}}))
    } else {
        String::new()
    };
    let has_namespace = !["WatchProgress", "WatchWorkloads"].iter().any(|name| method.ends_with(name));
    let namespace = if has_namespace { scope.namespace.clone() } else { String::new() };
    let (request, path) = (Call { namespace, name: name.to_owned(), manifest }, format!("/tranche.v1.{method}"));
    let mut client = Grpc::new(connect(scope, service, token));
    let result = client
        .server_streaming(tonic::Request::new(request), path.parse().unwrap(), ProstCodec::<_, ()>::default())
        .await;
    match result.as_ref().map_err(|status| (status.code(), status.message())) {
        Err((Code::Unauthenticated, _)) => "unknown",
        // The Lease is checked only of a caller that has been let in.
        Err((Code::PermissionDenied, message)) if !message.contains("Lease") => "denied",
        Err((Code::Unavailable | Code::Unimplemented | Code::Internal | Code::Unknown, message)) => {
            panic!("{method}: {message}")
        }
        _ => "allowed",
    }
}

/// Starts a rollout whose deployer runs, and returns that pod's own token.
async fn deployer_token(scope: &Scope<'_>) -> String {
    let app = App::new("web", 2);
    account(scope, "deployer", &[]).await;
    adopt(scope, &app, "deployer: {image: 'localhost/tool:job', serviceAccountName: deployer}").await;
    scope.apply(&app.version("v2").0).await;
    scope.until("Rollout", "web-2", |rollout| rollout["status"]["phase"] == "Running").await;
    let args = [
        "create",
        "token",
        "deployer",
        "--audience=tranche.dev",
        "--bound-object-kind=Pod",
        "--bound-object-name=web-2-deploy",
    ];
    scope.kubectl(&args).await.trim().to_owned()
}

#[test]
fn the_table_has_every_call() {
    let files = prost_types::FileDescriptorSet::decode(tranche_proto::DESCRIPTORS).unwrap().file;
    let services = files.iter().flat_map(|file| &file.service);
    let defined = services.flat_map(|it| it.method.iter().map(|method| format!("{}/{}", it.name(), method.name())));
    assert_eq!(defined.collect::<BTreeSet<_>>(), CALLS.iter().map(|(method, ..)| method.to_string()).collect());
}

#[test]
fn every_call_admits_exactly_its_callers() {
    in_installation(async |scope| {
        role(&scope, "patch", "deployments").await;
        let elsewhere = Scope::create(scope.world, &format!("{}-elsewhere", scope.namespace)).await;
        let system = Scope { world: scope.world, namespace: SYSTEM.to_owned() };
        let own_token = async |name: &str| {
            system.kubectl(&["create", "token", name, "--audience=tranche.dev"]).await.trim().to_owned()
        };
        let admin = account(&scope, "admin", &["cluster-admin"]).await;
        let deployer = deployer_token(&scope).await;
        let callers = [
            ("nobody", None),
            ("bad token", Some("not-a-token".to_owned())),
            (
                "other audience",
                Some(scope.kubectl(&["create", "token", "admin", "--audience=vault"]).await.trim().to_owned()),
            ),
            ("viewer", Some(account(&scope, "viewer", &["tranche-viewer"]).await)),
            ("operator", Some(account(&scope, "operator", &["tranche-operator", "patch-deployments"]).await)),
            ("approver", Some(account(&scope, "approver", &["tranche-approver"]).await)),
            ("admin", Some(admin)),
            ("outsider", Some(account(&elsewhere, "admin", &["cluster-admin"]).await)),
            ("deployer", Some(deployer.clone())),
            ("executor", Some(own_token("tranche-executor").await)),
            ("scheduler", Some(own_token("tranche-scheduler").await)),
            ("status", Some(own_token("tranche-status").await)),
        ];
        for (method, name, allowed) in CALLS {
            for (caller, token) in &callers {
                // These two have rights to plans of their own, so only the calls between services say anything of them.
                if matches!(*caller, "scheduler" | "status") && allowed.contains(&"admin") {
                    continue;
                }
                let expected = match *caller {
                    "nobody" | "bad token" | "other audience" => "unknown",
                    caller if allowed.contains(&caller) => "allowed",
                    _ => "denied",
                };
                assert_eq!(verdict(&scope, method, name, token.as_deref()).await, expected, "{caller} calls {method}");
            }
        }

        deployer_token(&elsewhere).await;
        let method = "SchedulerService/DeployRollout";
        assert_eq!(verdict(&elsewhere, method, "web-2", Some(&deployer)).await, "denied");
        assert_eq!(verdict(&scope, method, "web-2", Some(&deployer)).await, "allowed");
        scope.until_replicas(&[("v2", 2)]).await;
        elsewhere.until_replicas(&[("v1", 2)]).await;
    });
}

#[test]
fn callers_see_only_their_namespaces_and_cannot_get_around_an_approval() {
    in_installation(async |scope| {
        let elsewhere = Scope::create(scope.world, &format!("{}-elsewhere", scope.namespace)).await;
        adopt(&elsewhere, &App::new("web", 1), CANARY).await;
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        let operator = account(&scope, "operator", &["tranche-operator"]).await;
        let mut commands = SchedulerServiceClient::new(connect(&scope, &scope.world.scheduler, Some(&operator)));
        let mut statuses = StatusServiceClient::new(connect(&scope, &scope.world.status, Some(&operator)));

        let plans = commands.list_plans(v1::ListPlansRequest::default()).await.unwrap().into_inner().plans;
        let listed = statuses.list_statuses(v1::ListStatusesRequest::default()).await.unwrap().into_inner().statuses;
        let mut watch = statuses.watch_statuses(v1::WatchStatusesRequest::default()).await.unwrap().into_inner();
        let watched = watch.message().await.unwrap().unwrap().statuses;
        let seen = plans.iter().map(|it| &it.namespace).chain(listed.iter().chain(&watched).map(|it| &it.namespace));
        assert_eq!(seen.collect::<Vec<_>>(), [&scope.namespace; 3]);

        let summary = statuses.get_summary(v1::GetSummaryRequest::default()).await.unwrap().into_inner();
        assert_eq!((summary.ready, summary.awaiting_approval), (0, 1));

        let (namespace, plan) = (scope.namespace.clone(), "web".to_owned());
        let keep_new = v1::DeletePlanRequest {
            namespace: namespace.clone(),
            plan,
            keep: v1::Keep::New.into(),
            ..Default::default()
        };
        assert!(
            commands.delete_plan(keep_new).await.unwrap_err().message().contains("may not promote rolloutplans/web")
        );
        let mut forged = tonic::Request::new(v1::ApproveGateRequest {
            namespace,
            rollout: "web-2".to_owned(),
            gate: GATE.to_owned(),
            ..Default::default()
        });
        let admin = json!({"username": "admin", "groups": ["system:masters"]}).to_string();
        forged
            .metadata_mut()
            .insert_bin("tranche-forwarded-for-bin", tonic::metadata::MetadataValue::from_bytes(admin.as_bytes()));
        assert!(commands.approve_gate(forged).await.unwrap_err().message().contains("only a scheduler"));
    });
}
