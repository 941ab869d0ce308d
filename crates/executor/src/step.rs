//! One step toward a goal, by the driver of each workload's kind, of traffic or of configuration.

use std::sync::LazyLock;

use tranche_core::{
    drivers::Next,
    goal::{Change, Goal},
};
use tranche_runtime::{
    Key,
    metrics::{Counters, register},
};

use crate::{cluster::Cluster, config, deployment, error::Result, pod_set, traffic, workload::Workload};

static WRITES: Counters<1> = LazyLock::new(|| register("workload_writes", "Writes toward a goal"));

/// Makes the next write toward `goal`, if there is one.
pub(crate) async fn step(cluster: &Cluster, namespace: &str, goal: &Goal) -> Result<Next<()>> {
    cluster.reread_unacknowledged(&Key::new(namespace, &goal.plan.name)).await?;
    for change in &goal.changes {
        let next = match change {
            Change::Workload(reference, intent) if reference.kind.owns_pods() => {
                pod_set::step(Workload { cluster, namespace, reference }, goal, intent).await
            }
            Change::Workload(reference, intent) => {
                deployment::step(Workload { cluster, namespace, reference }, goal, intent).await
            }
            Change::Config(reference, chore) => config::step(Workload { cluster, namespace, reference }, chore).await,
            Change::Traffic(steering, steer) => traffic::step(cluster, namespace, steering, steer).await,
        };
        let (write, result) = match next {
            Next::Arrived => continue,
            Next::Wait => return Ok(Next::Wait),
            Next::Write(attempt) => attempt,
        };
        WRITES.get_or_create(&[("result", if result.is_ok() { "written" } else { "refused" })]).inc();
        result.map_err(|error| error.context(format!("cannot {write}")))?;
        tracing::info!(namespace, plan = goal.plan.name, write, "wrote");
        return Ok(Next::Write(()));
    }
    Ok(Next::Arrived)
}
