//! Drives stock Deployments. docs/in-place.md explains the method.

mod abandon;
mod budget;
mod controller;
mod detach;
mod hold;
mod moves;
mod pair;
mod recreate;
mod rolling;
mod split;
mod state;
#[cfg(test)]
mod tests;
mod write;

pub use self::{
    abandon::{Deletion, abandon},
    budget::budget,
    state::{Deployment, HoldLabel, Owner, ReplicaSet},
    write::{Edit, Write},
};
use super::{Next, conclude};
use crate::goal::{Goal, Intent};

type Flow = super::Flow<Write>;

/// The next write toward `intent`. `source` is the other member, for a pair's transfer.
pub fn next(goal: &Goal, intent: &Intent, deployment: &Deployment, source: Option<&Deployment>) -> Next<Write> {
    if deployment.deleting {
        return Next::Wait;
    }
    let holder = goal.rollout.as_ref().map(|rollout| rollout.uid.as_str());
    conclude(match (intent, holder) {
        (Intent::Manage, _) => hold::manage(deployment, &goal.plan.name),
        (Intent::Split(split), Some(holder)) => split::split(deployment, split, holder),
        (Intent::Release { version, exclusive, forget }, Some(holder)) => {
            hold::release(deployment, version, *exclusive, *forget, holder)
        }
        (Intent::Restore { from, to }, _) => hold::restore(deployment, from, to),
        (Intent::Detach { stable, exclusive }, _) => {
            detach::detach(deployment, &goal.plan.name, stable.as_ref(), *exclusive)
        }
        (Intent::Claim { empty }, _) => pair::claim(deployment, &goal.plan.uid, *empty),
        (Intent::Transfer(transfer), _) => pair::transfer(deployment, source, transfer, &goal.plan.uid),
        (Intent::Unclaim, _) => pair::unclaim(deployment, &goal.plan.uid),
        // Without a rollout nothing can be borrowed, and `abandon` is for a workload that is gone.
        (Intent::Split(_) | Intent::Release { .. }, None) | (Intent::Abandon { .. }, _) => Err(Next::Wait),
    })
}
