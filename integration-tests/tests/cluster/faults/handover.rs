//! The scheduler's stream moves to an executor whose watches lag.

use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::Signal;
use tokio::task::block_in_place;
use tonic::Code;
use tranche_core::workload::{Kind, WorkloadRef};
use tranche_proto::v1::{self, executor_service_client::ExecutorServiceClient};
use tranche_runtime::{Connection, Link, Workloads};

use super::{
    Links, behind_proxy,
    proxy::{Asked, Fault, Proxy},
};
use crate::{
    harness::{App, Service, World, eventually, in_namespace, same, with_own_services},
    in_place::{CANARY, GATE, hold_at_gate},
    kinds::{STATEFUL, as_kind},
    pair::assert_refused,
    services::lease_holder,
};

/// Returns once it has read the cluster.
async fn second_executor(world: &World) -> (Mutex<Service>, Proxy, ExecutorServiceClient<Connection>) {
    let service = Mutex::new(block_in_place(|| world.executor.lock().twin(&[])));
    let proxy = behind_proxy(world, &service, Vec::new()).await;
    let client = ExecutorServiceClient::new(service.lock().url().parse::<Link>().unwrap().connect(&Default::default()));
    let watch = async || client.clone().watch_workloads(v1::WatchWorkloadsRequest::default()).await;
    eventually("the second executor", async || watch().await.map_err(|status| status.to_string())).await;
    (service, proxy, client)
}

#[test]
fn after_a_write_with_no_reply_the_other_executor_reads_before_it_writes() {
    with_own_services(async |scope| {
        let world = scope.world;
        let links = Links::install(world).await;
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        let pods = scope.log_pods().await;
        let (other, proxy, _) = second_executor(world).await;

        proxy.set_lag(Duration::from_secs(3));
        let place = format!("/namespaces/{}/", scope.namespace);
        let asked = proxy.record(move |asked| asked.path.contains(&place), |_| None);
        links.executor.set_rule(|asked| asked.is_write.then_some(Fault::Freeze));
        scope.approve("web-2", GATE).await.unwrap();
        links.executor.until_frozen().await;
        links.relays[..2].iter().for_each(|relay| relay.point_at(&other.lock().address));
        block_in_place(|| world.executor.lock().stop(Signal::KILL));

        eventually("a write", async || same(asked.lock().iter().any(|asked| asked.is_write), true)).await;
        let reads: Vec<Asked> = asked.lock().iter().take_while(|asked| !asked.is_write).cloned().collect();
        for part in ["/deployments/web", "/replicasets?", "/pods?"] {
            assert!(reads.iter().any(|read| read.path.contains(part)), "it wrote before reading {part}: {reads:?}");
        }
        proxy.set_lag(Duration::ZERO);
        scope.until_ready("web-2").await;
        assert_eq!(pods.fewest_available().await, 5);
    });
}

#[test]
fn a_fresh_read_shows_what_no_watch_has_and_a_step_from_another_stream_is_refused() {
    in_namespace(async |scope| {
        let (_service, proxy, mut client) = second_executor(scope.world).await;
        proxy.set_lag(Duration::from_secs(3600));
        scope.deploy(&App::new("web", 3)).await;
        scope.apply(&as_kind(&App::new("db", 3), STATEFUL, &scope).0).await;
        scope.until(STATEFUL, "db", |set| set["status"]["availableReplicas"] == 3).await;
        let workloads =
            [WorkloadRef::deployment("web"), WorkloadRef { kind: Kind::StatefulSet, name: "db".to_owned() }];
        let watcher = client.clone();
        let observe = async || {
            let mut stream = watcher.clone().watch_workloads(v1::WatchWorkloadsRequest::default()).await.unwrap();
            let mut seen = Workloads::default();
            while !seen.has_been_synced() {
                seen.apply(stream.get_mut().message().await.unwrap());
            }
            let counts = |workload| seen.get(&scope.namespace, workload).map(|it| (it.current, it.pods().alive));
            (seen.executor, workloads.each_ref().map(counts))
        };
        let (executor, counts) = observe().await;
        assert_eq!(counts, [None; 2]);

        let goal =
            v1::Goal { namespace: scope.namespace.clone(), plan: Some(Default::default()), ..Default::default() };
        let request = v1::StepRequest {
            leader: lease_holder(scope.world).await.unwrap(),
            goal: Some(goal),
            reread: workloads.iter().map(Into::into).collect(),
            executor,
        };
        let misdirected = v1::StepRequest { executor: !executor, ..request.clone() };
        assert_refused(client.step(misdirected).await, Code::Unavailable, "another executor");
        client.step(request).await.unwrap();
        assert_eq!(observe().await.1, [Some((true, 3)); 2]);
    });
}
