//! Drives stock Deployments. docs/in-place.md explains the method.

mod abandon;
mod budget;
mod capacity;
mod cascade;
mod controller;
mod copies;
mod crowd;
mod detach;
mod hold;
mod moves;
mod on_top;
mod pair;
mod recreate;
mod rolling;
mod room;
mod split;
mod state;
#[cfg(test)]
mod tests;
mod write;

pub use self::{
    abandon::{Deletion, abandon},
    budget::budget,
    cascade::{OwnedSet, Remains},
    state::{Deployment, HoldLabel, Owner, ReplicaSet},
    write::{Edit, Write},
};
use super::{Next, conclude};
use crate::goal::{Goal, Intent, Split};

type Flow = super::Flow<Write>;

/// The next write toward `intent`. `source` is the other member, for a pair's transfer.
pub fn next(goal: &Goal, intent: &Intent, deployment: &Deployment, source: Option<&Deployment>) -> Next<Write> {
    if deployment.deleting {
        return Next::Wait;
    }
    let holder = goal.rollout.as_ref().map(|rollout| rollout.uid.as_str());
    conclude(copies::point(deployment, goal, intent).and_then(|()| match (intent, holder) {
        (Intent::Point, _) => Ok(()),
        (Intent::Manage, _) => hold::manage(deployment, &goal.plan.name),
        (Intent::Split(split), Some(holder)) => split::split(deployment, split, holder),
        (Intent::HandBack(hand_back), Some(holder)) => hold::hand_back(deployment, hand_back, holder),
        (Intent::Restore { from, to }, _) => hold::restore(deployment, from, to),
        (Intent::Detach { stable, exclusive }, _) => {
            detach::detach(deployment, &goal.plan.name, stable.as_ref(), *exclusive)
        }
        (Intent::Claim { empty }, _) => pair::claim(deployment, &goal.plan.uid, *empty),
        (Intent::Transfer(transfer), _) => pair::transfer(deployment, source, transfer, &goal.plan.uid),
        (Intent::ClearTop { keep }, _) => on_top::clear(deployment, keep),
        (Intent::Unclaim, _) => pair::unclaim(deployment, &goal.plan.uid),
        // Without a rollout nothing can be borrowed, and `abandon` is for a workload that is gone.
        (Intent::Split(_) | Intent::HandBack(_), None) | (Intent::Abandon { .. }, _) => Err(Next::Wait),
    }))
}

/// Whether the sets must be listed afresh before `write`, in case there is one that no watch has shown yet.
pub fn needs_listed_sets(write: &Write, deployment: &Deployment) -> bool {
    match write {
        // A new Deployment may have adopted orphans.
        Write::CreateSet { .. } => deployment.sets.is_empty(),
        // Once its plan has let go, nothing would hand back a set that has just been restored.
        Write::Deployment { edit: Edit::Labels { plan: None, .. }, .. } => deployment.held().is_some(),
        _ => false,
    }
}

/// Whether a write toward `intent` must be computed from sets that have just been read.
///
/// Sets have a watch of their own, which may be behind the Deployment's, and a precondition guards only the set
/// written. Going forward, the others have changed only as we foresaw. Otherwise Kubernetes may have emptied
/// the very set that is to cover for the pods that go.
pub fn needs_fresh_sets(intent: &Intent, deployment: &Deployment) -> bool {
    let active = || deployment.sets.iter().filter(|set| set.is_active());
    let is_on_its_way = |split: &Split, set: &ReplicaSet| match &split.new_version {
        Some(new) if set.revision.is(&new.revision) => set.replicas() <= *split.new.start(),
        Some(_) => set.revision.is(&split.stable.revision),
        None => false,
    };
    match intent {
        Intent::Transfer(_) => true,
        Intent::Split(split) if active().all(|set| is_on_its_way(split, set)) => false,
        _ => active().count() > 1,
    }
}
