//! Starting, standing by and stopping.

use std::fs;

use futures::TryStreamExt;
use parking_lot::Mutex;
use rustix::process::Signal;
use tokio::process::Command;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tranche_proto::v1::{
    self, executor_service_client::ExecutorServiceClient, scheduler_service_client::SchedulerServiceClient,
};

use super::{channel, health, lease_holder};
use crate::{
    harness::{Ran, Service, binary, eventually, in_namespace, same, with_own_services},
    pair::{self, HALFWAY, HALVES, assert_refused},
};

#[test]
fn an_address_that_is_not_loopback_is_refused() {
    in_namespace(async |scope| {
        let world = scope.world;
        for name in ["tranche-scheduler", "tranche-executor", "tranche-status"] {
            let mut command = Command::new(binary(name));
            command.env("TRANCHE_SCHEDULER", world.scheduler.lock().url());
            command.env("TRANCHE_EXECUTOR", world.executor.lock().url());
            command.args(["--listen", "0.0.0.0:0", "--kubeconfig"]).arg(&world.kubeconfig);
            let ran = Ran::of(command, "").await;
            assert!(ran.code == 1 && ran.stderr.contains("0.0.0.0:0 is not a loopback address"), "{ran:?}");
        }
    });
}

#[test]
fn sigterm_ends_open_watches_exits_zero_and_frees_the_lease() {
    with_own_services(async |scope| {
        let world = scope.world;
        pair::hold_at(&scope, HALVES, HALFWAY).await;
        let request = v1::WatchRolloutRequest {
            namespace: scope.namespace.clone(),
            plan: "web".to_owned(),
            ..Default::default()
        };
        let mut rollout = world.commands().watch_rollout(request).await.unwrap().into_inner();
        let _statuses = world.statuses().watch_statuses(v1::WatchStatusesRequest::default()).await.unwrap();
        let mut executor = ExecutorServiceClient::new(channel(&world.executor));
        let _workloads = executor.watch_workloads(v1::WatchWorkloadsRequest::default()).await.unwrap();
        rollout.message().await.unwrap().unwrap();
        assert!(lease_holder(world).await.is_some());

        for service in [&world.scheduler, &world.status, &world.executor] {
            assert_eq!(service.lock().stop(Signal::TERM), Some(0));
        }
        assert_eq!(lease_holder(world).await, None);
        // A clean end would say that the rollout had finished.
        assert_refused(rollout.try_collect::<Vec<_>>().await, Code::Unavailable, "shutting down");
    });
}

#[test]
fn a_second_scheduler_stands_by_and_then_finishes_the_rollout() {
    with_own_services(async |scope| {
        let world = scope.world;
        pair::hold_at(&scope, HALVES, HALFWAY).await;
        let leader = lease_holder(world).await;
        let log = tempfile::NamedTempFile::new().unwrap();
        let executor = world.executor.lock().url();
        let args = ["--kubeconfig", world.kubeconfig.to_str().unwrap(), "--executor", &executor];
        let second = Mutex::new(Service::start("tranche-scheduler", &args, log.path()));
        let stands_by = async || same(fs::read_to_string(&log).unwrap().contains("standing by"), true);
        eventually("the second scheduler to see the Lease", stands_by).await;

        let mut client = SchedulerServiceClient::new(channel(&second));
        let approval = v1::ApproveGateRequest {
            namespace: scope.namespace.clone(),
            rollout: "web-1".to_owned(),
            gate: HALFWAY.to_owned(),
            ..Default::default()
        };
        eventually("it to be ready", async || same(health(&second, "").await, ServingStatus::Serving)).await;
        // Only the leader knows of any gate.
        let wrong = v1::ApproveGateRequest { gate: "nowhere".to_owned(), ..approval.clone() };
        assert_refused(client.approve_gate(wrong).await, Code::NotFound, "has no gate");
        assert_eq!(lease_holder(world).await, leader);

        world.scheduler.lock().stop(Signal::TERM);
        eventually("the takeover", async || {
            client.clone().approve_gate(approval.clone()).await.map_err(|e| e.to_string())
        })
        .await;
        scope.until("Rollout", "web-1", |rollout| rollout["status"]["phase"] == "Complete").await;
    });
}
