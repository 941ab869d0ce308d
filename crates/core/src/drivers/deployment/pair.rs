//! Moving replicas from one Deployment to another.

use super::{Deployment, Edit, Flow};
use crate::{
    drivers::{Next, wait_until, write_if},
    goal::Transfer,
    plan::Order,
};

pub(super) fn claim(deployment: &Deployment, plan_uid: &str, empty: bool) -> Flow {
    let edit = Edit::Claim { plan_uid: plan_uid.to_owned(), empty };
    write_if(deployment.claim.is_none().then(|| edit.of(deployment)))?;
    wait_until(is_claimed(deployment, plan_uid))
}

pub(super) fn unclaim(deployment: &Deployment, plan_uid: &str) -> Flow {
    write_if(is_claimed(deployment, plan_uid).then(|| Edit::Unclaim.of(deployment)))
}

fn is_claimed(deployment: &Deployment, plan_uid: &str) -> bool {
    deployment.claim.as_deref() == Some(plan_uid)
}

pub(super) fn transfer(target: &Deployment, source: Option<&Deployment>, goal: &Transfer, plan_uid: &str) -> Flow {
    let source = source.filter(|source| !source.deleting).ok_or(Next::Wait)?;
    wait_until(is_claimed(source, plan_uid) && is_claimed(target, plan_uid))?;
    let (mut growing, mut shrinking) = ((target, goal.new), (source, goal.old));
    if goal.reverse {
        (growing, shrinking) = (shrinking, growing);
    }
    match goal.order {
        Order::IncreaseFirst => {
            scale(growing)?;
            // A failed version's pods that keep crashing need no replacement to wait for. Those that are only unready may be back.
            let may_serve: u32 = shrinking.0.sets.iter().map(|set| set.placed().saturating_sub(set.pods.failing)).sum();
            let costs_nothing = goal.reverse && may_serve <= shrinking.1;
            wait_until(costs_nothing || growing.0.available() + goal.tolerated >= growing.1)?;
            scale(shrinking)
        }
        Order::DecreaseFirst => {
            scale(shrinking)?;
            wait_until(shrinking.0.sets.iter().map(|set| set.pods.alive).sum::<u32>() <= shrinking.1)?;
            scale(growing)
        }
    }
}

/// Sets the replicas, and waits until the counts describe them.
fn scale((deployment, replicas): (&Deployment, u32)) -> Flow {
    // Kubernetes may stop an available pod in place of one that is only ready.
    wait_until(
        replicas == 0
            || replicas >= deployment.size
            || deployment.sets.iter().all(|set| set.ready() == set.available()),
    )?;
    write_if((deployment.size != replicas).then(|| Edit::Scale(replicas).of(deployment)))?;
    let asked_for: u32 = deployment.sets.iter().map(|set| set.replicas()).sum();
    // With several sets it is in a roll of its own, whose total is the controller's to choose.
    wait_until(deployment.is_observed() && (asked_for == replicas || deployment.owned_active().len() > 1))
}
