//! Carries out what the Deployment driver asks for.

mod edits;
mod reap;
mod sets;
mod template;

use futures::future::try_join_all;
use serde_json::Value;
use tonic::Status;
use tranche_core::{
    drivers::{
        Next,
        deployment::{self as driver, Deletion, ReplicaSet, Write},
    },
    goal::{Goal, Intent, Target},
    rollout::Rollout,
    workload::{Revision, WorkloadRef},
};
use tranche_runtime::{Key, kube_status};

pub(crate) use self::{reap::reap, template::read_template};
use crate::{
    cluster::{Cluster, Kind, Picture, Touched, Watched},
    workloads::{Attempt, Workload},
};

/// The annotations by which the Deployment controller steers its sets.
pub(crate) mod annotations {
    pub(crate) const DESIRED_REPLICAS: &str = "deployment.kubernetes.io/desired-replicas";
    pub(crate) const MAX_REPLICAS: &str = "deployment.kubernetes.io/max-replicas";
    pub(crate) const REVISION: &str = "deployment.kubernetes.io/revision";
}

/// A write, with all that it needs from the picture that it was computed from.
enum Request {
    Edit(edits::Request),
    Set(sets::Request),
}

/// What has to be read afresh before a write.
enum Doubt {
    Sets(Vec<Key>),
    Everything,
}

pub(crate) async fn step(
    Workload { cluster, namespace, .. }: Workload<'_>,
    goal: &Goal,
    target: &Target,
) -> Next<Attempt> {
    let key = Key::new(namespace, &target.workload.name);
    let mut is_fresh = false;
    let (write, request) = loop {
        let doubtful = {
            let mut picture = cluster.picture();
            let write = match next(&mut picture, &key, goal, target) {
                Next::Arrived => return Next::Arrived,
                Next::Wait => return Next::Wait,
                Next::Write(write) => write,
            };
            match doubt(&picture, &key, &target.intent, &write).filter(|_| !is_fresh) {
                Some(doubt) => doubt,
                None => break (describe(&write), prepare(&picture, &key, goal, write)),
            }
        };
        let read = match doubtful {
            Doubt::Sets(sets) => try_join_all(sets.iter().map(|set| cluster.read_set(set))).await.map(drop),
            Doubt::Everything => cluster.reread(namespace, &target.workload).await,
        };
        if let Err(status) = read {
            return Next::Write((format!("read the sets of {}", target.workload), Err(status)));
        }
        is_fresh = true;
    };
    let plan = key.sibling(&goal.plan.name);
    let result = match request {
        Some(Request::Edit(request)) => {
            let touched = Touched::Workload(WorkloadRef::deployment(&request.key.name));
            cluster.write_for(&plan, touched, request.send(cluster)).await
        }
        Some(Request::Set(request)) => {
            cluster.write_for(&plan, Touched::Set(request.name().to_owned()), request.send(cluster)).await
        }
        None => Err(Status::internal("it is not in the picture")),
    };
    Next::Write((write, result))
}

fn next(picture: &mut Picture, key: &Key, goal: &Goal, target: &Target) -> Next<Write> {
    let source = match &target.intent {
        Intent::Abandon { stable } => return abandon(picture, key, &goal.plan.name, stable),
        Intent::Transfer(transfer) => picture.deployment(&key.sibling(&transfer.source.name)),
        _ => None,
    };
    picture
        .deployment(key)
        .map_or(Next::Wait, |deployment| driver::next(goal, &target.intent, &deployment, source.as_ref()))
}

fn doubt(picture: &Picture, key: &Key, intent: &Intent, write: &Write) -> Option<Doubt> {
    if picture.deployment(key).is_some_and(|deployment| driver::needs_listed_sets(write, &deployment)) {
        return Some(Doubt::Everything);
    }
    Some(sets_to_read(picture, key, intent)).filter(|sets| !sets.is_empty()).map(Doubt::Sets)
}

fn sets_to_read(picture: &Picture, key: &Key, intent: &Intent) -> Vec<Key> {
    if matches!(intent, Intent::Abandon { .. }) {
        // Their watch may be behind too, and they tell how the Deployment was deleted.
        return picture.sets.children(key).map(|(name, _)| key.sibling(name)).collect();
    }
    let own = picture.deployment(key).filter(|deployment| driver::needs_fresh_sets(intent, deployment));
    let source = match intent {
        Intent::Transfer(transfer) => picture.deployment(&key.sibling(&transfer.source.name)),
        _ => None,
    };
    let sets = own.into_iter().chain(source).flat_map(|deployment| deployment.sets);
    sets.filter(|set| set.pods.desired > 0).map(|set| key.sibling(&set.name)).collect()
}

fn abandon(picture: &mut Picture, key: &Key, plan: &str, stable: &Revision) -> Next<Write> {
    let is_alive = |uid: &str| picture.deployments.get(key).is_some_and(|record| record.state.uid == uid);
    let sets = || picture.sets.range(&key.namespace, None).map(|(_, set)| set);
    let borrowed = sets().filter(|set| set.rollout.as_deref().and_then(Rollout::plan_in) == Some(plan));
    let left = borrowed.filter(|set| set.deployment.as_ref().is_none_or(|owner| !is_alive(&owner.uid)));
    let left: Vec<ReplicaSet> = left.map(|set| set.state.clone()).collect();
    // If we did not see the deletion, a set that has outlived it tells. Where that was borrowed too, no pod is put at risk.
    let deletion = picture.deletions.get(key).map(|(_, deletion)| *deletion).unwrap_or_else(|| {
        let survives = sets().any(|set| {
            let is_its_own =
                set.rollout.is_none() && set.state.name == format!("{}-{}", key.name, set.state.revision.hash);
            (set.state.revision.is(stable) || is_its_own && set.deployment.is_none())
                && set.deployment.as_ref().is_none_or(|owner| is_alive(&owner.uid))
        });
        if survives { Deletion::Orphaning } else { Deletion::Cascading }
    });
    if left.is_empty() {
        picture.deletions.remove(key);
    }
    driver::abandon(&left, deletion)
}

fn prepare(picture: &Picture, key: &Key, goal: &Goal, write: Write) -> Option<Request> {
    Some(match write {
        Write::Deployment { name, edit } => {
            let key = key.sibling(&name);
            Request::Edit(edits::Request { version: picture.deployments.version(&key), key, edit })
        }
        write => Request::Set(sets::Request::new(picture, key, goal, write)?),
    })
}

/// A write in words, for logs and errors.
fn describe(write: &Write) -> String {
    use driver::{Edit, Owner};
    let owned = |owner: &Owner| if *owner == Owner::Deployment { "" } else { ", borrowed" };
    match write {
        Write::Deployment { name, edit } => match edit {
            Edit::Labels { .. } => format!("label Deployment {name}"),
            Edit::Template(_) => format!("restore the template of Deployment {name}"),
            Edit::Disown => format!("give up fields of Deployment {name}"),
            Edit::Claim { .. } => format!("claim Deployment {name}"),
            Edit::Scale(replicas) => format!("scale Deployment {name} to {replicas}"),
            Edit::Unclaim => format!("release Deployment {name}"),
        },
        Write::CreateSet { hash, replicas, owner, .. } => {
            format!("create the ReplicaSet for {hash} at {replicas}{}", owned(owner))
        }
        Write::UpdateSet { name, replicas, owner, .. } => {
            format!("set ReplicaSet {name} to {replicas}{}", owned(owner))
        }
        Write::NudgeSet { name, .. } => format!("wake ReplicaSet {name}"),
        Write::DeleteSet { name } => format!("delete ReplicaSet {name}"),
        Write::FreeSet { name } => format!("orphan ReplicaSet {name}"),
    }
}

/// Sends a patch, and takes the reply into the picture.
async fn patch<T: Watched + Kind>(
    cluster: &Cluster,
    key: &Key,
    manager: &str,
    patch: &kube::api::Patch<Value>,
) -> Result<kube::api::DynamicObject, Status> {
    let params = kube::api::PatchParams { field_manager: Some(manager.to_owned()), ..Default::default() };
    let object = cluster.api::<T>(&key.namespace).patch(&key.name, &params, patch).await.map_err(kube_status)?;
    cluster.learn::<T>(&object);
    Ok(object)
}
