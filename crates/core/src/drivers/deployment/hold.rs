//! Putting a Deployment under the hold, and giving it back to Kubernetes.

use super::{
    Deployment, Edit, Flow, HoldLabel, Owner, ReplicaSet, Write,
    capacity::Capacity,
    split::{inherit, split},
};
use crate::{
    drivers::{Next, wait_until, write_if},
    goal::{Afterwards, HandBack, Split},
    workload::{Hold, Revision, Version},
};

pub(super) fn manage(deployment: &Deployment, plan: &str) -> Flow {
    wait_until(deployment.plan.as_deref().is_none_or(|labelled| labelled == plan))?;
    if deployment.plan.is_none() || deployment.has_unheld_change() {
        let hold = deployment.has_unheld_change().then_some(HoldLabel::User);
        write_if(Some(Edit::Labels { plan: Some(plan.to_owned()), hold }.of(deployment)))?;
    }
    clean_up(deployment, false)
}

pub(super) fn restore(deployment: &Deployment, from: &Revision, to: &Version) -> Flow {
    if deployment.revision().is(&to.revision) {
        return Ok(());
    }
    wait_until(deployment.revision().is(from))?;
    write_if(to.template.clone().map(|template| Edit::Template(template).of(deployment)))?;
    Err(Next::Wait)
}

pub(super) fn hand_back(deployment: &Deployment, goal: &HandBack, holder: &str) -> Flow {
    let (version, exclusive) = (&goal.version, goal.exclusive);
    let (forget, stable) = match &goal.afterwards {
        Afterwards::Stay => (false, None),
        Afterwards::Leave { stable } => (true, stable.as_ref()),
    };
    wait_until(deployment.revision().is(&version.revision))?;
    let own = deployment.set_of(&version.revision);
    if deployment.held().is_some() {
        write_if(deployment.owns_too_much.then(|| Edit::Disown.of(deployment)))?;
        // Pods that are already being stepped directly go the rest of the way like that.
        let is_all_lent = deployment.owned_active().is_empty() && deployment.borrowed().any(ReplicaSet::is_active);
        let is_stepping = is_all_lent && !forget;
        // With no pods at all, the first set to be handed back would be woken in place of the template's.
        let is_bare = own.is_none() && version.template.is_some() && !deployment.sets.iter().any(ReplicaSet::is_active);
        // The old pods must not stop for a set that only Kubernetes can make.
        let recreates = exclusive && (own.is_some() || version.template.is_some());
        if (recreates || is_bare) && deployment.size > 0 || is_stepping {
            let goal = Split::all_on(version.clone(), &version.revision, deployment.size, exclusive);
            split(deployment, &goal, holder)?;
        }
        // The first set to go back gets the whole size, so it must be neither unproven nor one that may never come up.
        let is_first = (is_all_lent || exclusive && deployment.owned_active().is_empty()) && deployment.size > 0;
        if let Some(stable) = stable.and_then(|revision| deployment.set_of(revision)).filter(|_| is_first) {
            wait_until(deployment.is_at_rest())?;
            if exclusive {
                let stable = Version { revision: stable.revision.clone(), template: None };
                split(deployment, &Split::all_on(stable, &version.revision, deployment.size, true), holder)?;
            }
            write_if(Some(Write::update(stable, deployment.size, &Owner::Deployment)))?;
        }
        // With nothing stable either, it would be a first version that never passed.
        let has_none_to_wake =
            forget && stable.is_none() && own.is_none() && !deployment.sets.iter().any(ReplicaSet::is_active);
        if forget && stable.is_none() && own.is_none() && deployment.owned_active().is_empty() {
            hand_back_unproven(deployment, exclusive)?;
        }
        write_if(deployment.borrowed().next().filter(|_| has_none_to_wake).map(Write::delete))?;
        return_active_sets(deployment, &version.revision, forget, holder)?;
    }
    // The template's set goes first: at size 0 it is the one that must wake.
    let lent = own.into_iter().chain(&deployment.sets).find(|set| set.is_in_our_hands());
    write_if(lent.map(|set| return_set(deployment, set)))?;
    if deployment.held().is_some() {
        drop_false_cover(deployment, &version.revision, stable)?;
        // Unpaused before it has seen the set come back, the controller would make a second one.
        let has_number = |set: &ReplicaSet| set.numbered && deployment.matches_template(set);
        wait_until(own.is_none_or(|set| set.numbered) || deployment.owned().any(has_number))?;
        // It would also count pods that an emptied set has already stopped.
        wait_until(deployment.sets.iter().all(|set| set.observed))?;
        clear_nudges(deployment)?;
        write_if(Some(lift_hold(deployment)))?;
    }
    clean_up(deployment, forget)
}

fn lift_hold(deployment: &Deployment) -> Write {
    Edit::Labels { plan: deployment.plan.clone(), hold: Some(HoldLabel::Released) }.of(deployment)
}

/// The only pods are of a first version that never passed, which a paused Deployment would give its whole size. So they
/// stop first in a recreate, and otherwise go back only once it has resumed.
fn hand_back_unproven(deployment: &Deployment, exclusive: bool) -> Flow {
    let Some(set) = deployment.borrowed().find(|set| set.is_active() || exclusive && set.pods.alive > 0) else {
        return Ok(());
    };
    match exclusive {
        true => write_if(set.is_active().then(|| Write::update(set, 0, &set.owner))).and(Err(Next::Wait)),
        false if deployment.held() == Some(Hold::Tranche) => write_if(Some(lift_hold(deployment))),
        // The pause is its owner's, and outlasts the plan.
        false => clean_up(deployment, true),
    }
}

/// Empties the borrowed sets that have pods, or hands them back, within the budget.
fn return_active_sets(deployment: &Deployment, revision: &Revision, forget: bool, holder: &str) -> Flow {
    let (own, capacity) = (deployment.set_of(revision), Capacity::new(deployment, Some(revision), None));
    let lent: Vec<&ReplicaSet> = deployment.borrowed().filter(|set| set.is_active()).collect();
    let is_own = |set: &ReplicaSet| own.is_some_and(|own| own.name == set.name);
    let Some(largest) = lent.iter().max_by_key(|set| set.replicas()) else { return Ok(()) };
    wait_until(deployment.is_at_rest())?;
    inherit(deployment, &Owner::Rollout(holder.to_owned()))?;
    if deployment.owned_active().is_empty() {
        write_if(Some(Write::give(largest, &Owner::Deployment)))?;
    }
    let mut unwanted = lent.iter().filter(|set| !is_own(set));
    write_if(unwanted.find_map(|set| capacity.shrink(set, 0)))?;
    let mut returns = lent.iter().map(|set| Write::give(set, &Owner::Deployment));
    write_if(returns.find(|write| capacity.allows(&deployment.forecast(write))))?;
    // With the plan gone, pods that never come up must not keep the hold for ever.
    write_if(lent.iter().filter(|_| forget).find_map(|set| capacity.shrink(set, set.replicas() - 1)))?;
    Err(Next::Wait)
}

/// Kubernetes counts every pod that a superseded set asks for, even one that has no place, as cover for stopping
/// stable pods that are unready for a moment.
fn drop_false_cover(deployment: &Deployment, kept: &Revision, stable: Option<&Revision>) -> Flow {
    let is_superseded = |set: &ReplicaSet| !set.revision.is(kept) && stable.is_some_and(|it| !set.revision.is(it));
    for set in deployment.owned_active().into_iter().filter(|set| is_superseded(set) && set.pods.unplaced > 0) {
        wait_until(deployment.is_at_rest())?;
        let write = Write::update(set, set.placed(), &Owner::Deployment);
        let forecast = deployment.forecast(&write);
        let holds = forecast.replicas_of(&set.revision) == set.placed() && forecast.growth(is_superseded) == 0;
        write_if(holds.then_some(write))?;
    }
    Ok(())
}

/// A set that Kubernetes never saw would show in `kubectl rollout history` as revision 0, so it goes.
pub(super) fn return_set(deployment: &Deployment, set: &ReplicaSet) -> Write {
    if set.is_active() || set.numbered || deployment.matches_template(set) {
        Write::give(set, &Owner::Deployment)
    } else {
        Write::delete(set)
    }
}

/// `kubectl rollout undo` would copy the annotation from a set to the Deployment.
pub(super) fn clear_nudges(deployment: &Deployment) -> Flow {
    let nudged = deployment.sets.iter().find(|set| set.nudged.is_some());
    write_if(nudged.map(|set| Write::give(set, &set.owner)))
}

/// Leaves no `released` label at rest: exported to a manifest, it would lift every later hold.
pub(super) fn clean_up(deployment: &Deployment, forget: bool) -> Flow {
    if forget && deployment.plan.is_some() {
        // The policy puts the plan's label back, unless the same write says that it is letting go.
        write_if(Some(Edit::Labels { plan: None, hold: Some(HoldLabel::Detached) }.of(deployment)))?;
    }
    // The controller is about to answer the resume, and a write made before that would conflict. With no plan, nothing
    // may come back to finish.
    wait_until(deployment.plan.is_none() || deployment.observed || !deployment.has_spent_label())?;
    let unheld = Edit::Labels { plan: deployment.plan.clone(), hold: None };
    write_if(deployment.has_spent_label().then(|| unheld.of(deployment)))?;
    write_if(deployment.stale_disguise().map(|set| return_set(deployment, set)))?;
    write_if(deployment.stuck_set().map(|set| Write::give(set, &Owner::Deployment)))?;
    write_if(deployment.owns_too_much.then(|| Edit::Disown.of(deployment)))
}
