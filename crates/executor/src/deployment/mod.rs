//! Carries out what the Deployment driver asks for.

mod edits;
mod sets;
mod template;

use futures::future::try_join_all;
use tranche_core::{
    drivers::{
        Next,
        deployment::{self as driver, Deployment, OwnedSet, Remains, Write},
    },
    goal::{Goal, Intent},
    workload::{Revision, WorkloadRef},
};
use tranche_runtime::Key;

pub(crate) use self::template::{read_sets, read_template};
use crate::{
    cluster::{Cache, Touched},
    error::Error,
    workload::{Attempt, Workload},
};

/// A write, with all that it needs from the cache that it was computed from.
enum Request {
    Edit(edits::Request),
    Set(sets::Request),
}

/// What has to be read afresh before a write.
enum Reread {
    Sets(Vec<Key>),
    Everything,
}

/// The Deployments that a write is computed from.
struct Members {
    own: Option<Deployment>,
    /// The other member, for a pair's transfer.
    source: Option<Deployment>,
}

impl Members {
    fn of(cache: &Cache, key: &Key, intent: &Intent) -> Self {
        let source = match intent {
            Intent::Transfer(transfer) => cache.deployment(&key.sibling(&transfer.source.name)),
            _ => None,
        };
        Self { own: cache.deployment(key), source }
    }
}

pub(crate) async fn step(
    Workload { cluster, namespace, reference }: Workload<'_>,
    goal: &Goal,
    intent: &Intent,
) -> Next<Attempt> {
    let key = Key::new(namespace, &reference.name);
    let mut is_fresh = false;
    let (write, request) = loop {
        let reread = {
            let mut cache = cluster.cache();
            let members = Members::of(&cache, &key, intent);
            let write = match next(&mut cache, &key, goal, intent, &members) {
                Next::Arrived => return Next::Arrived,
                Next::Wait => return Next::Wait,
                Next::Write(write) => write,
            };
            match reread_before(&write, &cache, &key, intent, &members).filter(|_| !is_fresh) {
                Some(reread) => reread,
                None => break (describe(&write), prepare(&cache, &key, goal, write)),
            }
        };
        let read = match reread {
            Reread::Sets(sets) => try_join_all(sets.iter().map(|set| cluster.read_set(set))).await.map(drop),
            Reread::Everything => cluster.reread(namespace, reference).await,
        };
        if let Err(error) = read {
            return Next::Write((format!("read the sets of {reference}"), Err(error)));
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
        None => Err(Error::NotCached),
    };
    Next::Write((write, result))
}

fn next(cache: &mut Cache, key: &Key, goal: &Goal, intent: &Intent, members: &Members) -> Next<Write> {
    match (intent, &members.own) {
        (Intent::Abandon { stable }, _) => abandon(cache, key, &goal.plan.name, stable),
        (_, Some(deployment)) => driver::next(goal, intent, deployment, members.source.as_ref()),
        (_, None) => Next::Wait,
    }
}

fn reread_before(write: &Write, cache: &Cache, key: &Key, intent: &Intent, members: &Members) -> Option<Reread> {
    if members.own.as_ref().is_some_and(|deployment| driver::needs_listed_sets(write, deployment)) {
        return Some(Reread::Everything);
    }
    let sets: Vec<Key> = if matches!(intent, Intent::Abandon { .. }) {
        // Their watch may be behind too, and they tell how the Deployment was deleted.
        cache.sets.children(key).map(|(name, _)| key.sibling(name)).collect()
    } else {
        let own = members.own.iter().filter(|deployment| driver::needs_fresh_sets(intent, deployment));
        let sets = own.chain(&members.source).flat_map(|deployment| &deployment.sets);
        sets.filter(|set| set.pods.desired > 0).map(|set| key.sibling(&set.name)).collect()
    };
    (!sets.is_empty()).then_some(Reread::Sets(sets))
}

fn abandon(cache: &mut Cache, key: &Key, plan: &str, stable: &Revision) -> Next<Write> {
    let all = Vec::from_iter(cache.sets.records(&key.namespace).map(|set| set.open()));
    let sets = all.iter().map(|set| OwnedSet {
        set: &set.state,
        deployment_uid: set.deployment.as_ref().map(|owner| owner.uid.as_str()),
        rollout: set.rollout.as_deref(),
    });
    let remains = Remains {
        name: &key.name,
        living_uid: cache.deployments.get(key).map(|record| record.state.uid.as_str()),
        seen_deletion: cache.deletions.get(key).map(|(_, deletion)| *deletion),
        sets: sets.collect(),
    };
    let next = remains.next(plan, stable);
    if next == Next::Arrived {
        cache.deletions.remove(key);
    }
    next
}

fn prepare(cache: &Cache, key: &Key, goal: &Goal, write: Write) -> Option<Request> {
    Some(match write {
        Write::Deployment { name, edit } => {
            let key = key.sibling(&name);
            Request::Edit(edits::Request { version: cache.deployments.version(&key), key, edit })
        }
        write => Request::Set(sets::Request::new(cache, key, goal, write)?),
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
        Write::PointSet { name, copies } if copies.is_empty() => format!("point ReplicaSet {name} at its ConfigMaps"),
        Write::PointSet { name, .. } => format!("point ReplicaSet {name} at copies of its ConfigMaps"),
        Write::NudgeSet { name, .. } => format!("wake ReplicaSet {name}"),
        Write::DeleteSet { name } => format!("delete ReplicaSet {name}"),
        Write::FreeSet { name } => format!("orphan ReplicaSet {name}"),
    }
}
