//! What is left to do once the hold and the services are gone: take traffic back and our marks off workloads, and lift no pause.

mod traffic;

use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use k8s_openapi::{
    api::{apps::v1::Deployment, events::v1::Event, rbac::v1::RoleBinding},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::{
    Api,
    api::{DeleteParams, ListParams, PostParams},
};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};
use tranche_core::{drivers::Next, notice::Notice, progression, workload::Observation};
use tranche_runtime::{Environment, Fault, Tasks, api_message};

use crate::{cluster::Cluster, error::Result, step::step};

const PATIENCE: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_millis(200);
/// Our role is made just before we start, and takes a moment to come into force.
const RIGHTS_DELAY: Duration = Duration::from_secs(5);
/// What gives us our rights in a listed namespace. Helm leaves it for us, since a hook fails if its namespace is gone.
const BINDING: &str = "tranche-uninstall";

/// One namespace's failure does not stop the rest.
pub async fn uninstall(environment: &Environment) -> Result<(), Fault> {
    let each = environment.scopes().map(|scope| async move {
        match scope {
            "" => let_all_go(environment).await,
            namespace => {
                let left = leave(&environment.confined_to(namespace), namespace).await;
                left.map_err(|fault| format!("namespace {namespace}: {fault}").into())
            }
        }
    });
    let faults: Vec<String> = join_all(each).await.into_iter().filter_map(|it| Some(it.err()?.to_string())).collect();
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ").into()) }
}

async fn leave(environment: &Environment, namespace: &str) -> Result<(), Fault> {
    let (client, began) = (&environment.client, Instant::now());
    let deployments = Api::<Deployment>::namespaced(client.clone(), namespace);
    // A namespace that is deleted takes our binding with it, so that reads as a refusal too.
    while let Err(kube::Error::Api(refusal)) = deployments.list_metadata(&ListParams::default().limit(1)).await
        && refusal.code == 403
    {
        if began.elapsed() > RIGHTS_DELAY {
            tracing::warn!(namespace, cause = refusal.message, "passed over: any labels there stay");
            return Ok(());
        }
        sleep(RETRY).await;
    }
    let_all_go(environment).await?;
    let bindings = Api::<RoleBinding>::namespaced(client.clone(), namespace);
    if let Err(error) = bindings.delete(BINDING, &DeleteParams::default()).await {
        tracing::warn!(namespace, cause = api_message(&error), "cannot delete the RoleBinding {BINDING}");
    }
    Ok(())
}

/// One workload's failure does not stop the rest.
async fn let_all_go(environment: &Environment) -> Result<(), Fault> {
    let mut tasks = Tasks::default();
    let cluster = Cluster::start(environment.clone(), false, &mut tasks);
    timeout(PATIENCE, cluster.readiness().wait_for(|ready| *ready)).await.map_err(|_| "cannot read the cluster")??;
    let mut failures = traffic::take_all_back(&cluster).await;
    let workloads = cluster.cache().observe_all();
    for seen in workloads {
        let cause = match timeout(PATIENCE, let_go(&cluster, &seen)).await {
            Ok(Ok(())) => continue,
            Ok(Err(error)) => error.to_string(),
            Err(_) => "timed out".to_owned(),
        };
        tracing::error!(namespace = seen.namespace, workload = %seen.workload, cause, "cannot let go");
        failures += 1;
    }
    if failures == 0 { Ok(()) } else { Err(format!("{failures} objects still have Tranche's labels").into()) }
}

async fn let_go(cluster: &Cluster, seen: &Observation) -> Result<()> {
    let sweep = progression::uninstall(seen);
    let Some(goal) = &sweep.goal else { return Ok(()) };
    // Told first, since a second run would no longer know that it had been held.
    if let Some(notice) = &sweep.notice {
        tell(cluster, notice).await;
    }
    loop {
        match step(cluster, &seen.namespace, goal).await {
            Ok(Next::Write(())) => {}
            // Some pods cannot be handed back while it is paused. The notice says how to.
            Ok(Next::Wait | Next::Arrived) => return Ok(()),
            Err(error) if error.is_transient() => sleep(RETRY).await,
            Err(error) => return Err(error),
        }
    }
}

async fn tell(cluster: &Cluster, notice: &Notice) {
    let (Notice { namespace, workload, uid, .. }, reason, message) = (notice, notice.reason(), notice.message());
    tracing::warn!(namespace, %workload, "{message}");
    let regarding = json!({
        "apiVersion": workload.kind.api_version(), "kind": workload.kind.to_string(), "namespace": namespace,
        "name": workload.name, "uid": uid,
    });
    let event = json!({
        "metadata": {"generateName": "tranche-"}, "eventTime": MicroTime(Timestamp::now()), "type": "Warning",
        "reason": reason, "note": message, "action": "Uninstall", "regarding": regarding,
        "reportingController": "tranche.dev/executor", "reportingInstance": "tranche-uninstall",
    });
    let event: Event = serde_json::from_value(event).unwrap_or_default();
    if let Err(error) = Api::namespaced(cluster.client(), namespace).create(&PostParams::default(), &event).await {
        tracing::warn!(namespace, cause = api_message(&error), "cannot record an event");
    }
}
