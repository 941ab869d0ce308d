//! Drives StatefulSets and DaemonSets, by replacing their pods one by one. docs/kinds.md explains the method.

mod copies;
mod ordinals;
mod overlooked;
mod replace;
mod slots;
mod state;
#[cfg(test)]
mod tests;

pub use self::state::{ANY_ORDER, FULL_PARTITION, Member, Ordinals, Partition, PodSet};
use super::{Next, conclude, deployment::HoldLabel, wait_until, write_if};
use crate::{
    goal::{Afterwards, Goal, HandBack, Intent, Split},
    workload::{Copies, Hold, ObjectId, Template, Version},
};

type Flow = super::Flow<Write>;

/// Each is conditional on the object that it was computed from.
#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    /// Sets both labels, and drops every other mark of ours unless it stays held.
    Labels {
        plan: Option<String>,
        hold: Option<HoldLabel>,
    },
    /// Asks the hold for this partition.
    Partition(Partition),
    /// Lifts the hold, and gives the workload its own strategy back.
    Resume,
    Template {
        template: Template,
        copies: Copies,
        restored_by: Option<String>,
    },
    /// Has the template name these copies, and no others.
    PointTemplate(Copies),
    /// Has a StatefulSet fall back on a revision that names these copies. `None` is the template that it falls back on now.
    Fallback {
        template: Option<Template>,
        copies: Copies,
    },
    ForgetRestorer,
    Disown,
    DeletePod(ObjectId),
}

pub fn next(goal: &Goal, intent: &Intent, set: &PodSet) -> Next<Write> {
    if set.deleting {
        return Next::Wait;
    }
    conclude(copies::point(set, goal).and_then(|()| match intent {
        Intent::Point => Ok(()),
        Intent::Manage => manage(set, &goal.plan.name),
        Intent::Split(split) => replace::split(set, split, goal),
        Intent::HandBack(HandBack { version, afterwards, .. }) => {
            hand_back(set, version, *afterwards != Afterwards::Stay, goal)
        }
        Intent::Restore { to, .. } if set.template.is(&to.revision) => Ok(()),
        Intent::Restore { from, to } => {
            let (template, copies) =
                (to.template.clone().filter(|_| set.template.is(from)), goal.copies_for(&to.revision));
            Err(template
                .map_or(Next::Wait, |template| Next::Write(Write::Template { template, copies, restored_by: None })))
        }
        Intent::Detach { .. } => detach(set, set.plan.as_ref() == Some(&goal.plan.name)),
        // Nothing is ever borrowed or claimed.
        Intent::Abandon { .. } | Intent::Unclaim | Intent::ClearTop { .. } => Ok(()),
        Intent::Claim { .. } | Intent::Transfer(_) => Err(Next::Wait),
    }))
}

/// Whether `write` must be computed from pods that have just been read. A StatefulSet's controller also stops
/// pods, so a watch that lags can miss what an earlier move of the partition has cost. While a DaemonSet rolls by
/// itself, a pod is stopped on the strength of its successor, which only seems to grow older while a watch is silent.
pub fn needs_fresh_pods(write: &Write, set: &PodSet) -> bool {
    match (write, &set.ordinals) {
        (Write::Partition(Partition::At(partition)), Some(ordinals)) => *partition < ordinals.partition,
        (Write::DeletePod(_), ordinals) => ordinals.is_some() || !set.paused,
        _ => false,
    }
}

fn manage(set: &PodSet, plan: &str) -> Flow {
    wait_until(set.plan.as_deref().is_none_or(|labelled| labelled == plan))?;
    if set.plan.is_none() || set.has_unheld_change() {
        let hold = set.has_unheld_change().then_some(HoldLabel::User);
        write_if(Some(Write::Labels { plan: Some(plan.to_owned()), hold }))?;
    }
    clean_up(set, false)
}

/// The hold stays until every pod is on the template. Left to itself, a StatefulSet never replaces a broken pod.
fn hand_back(set: &PodSet, version: &Version, forget: bool, goal: &Goal) -> Flow {
    wait_until(set.template.is(&version.revision))?;
    if let Some(hold) = set.held() {
        write_if(set.owns_too_much.then_some(Write::Disown))?;
        // With the plan gone, a template whose pods never come up must not keep the hold for ever.
        if !(forget && hold == Hold::Tranche && set.is_waiting_for_template()) {
            replace::split(set, &Split::all_on(version.clone(), &set.template, set.size, false), goal)?;
            // A pod that we have yet to see may have started on the revision that a StatefulSet falls back on.
            let falls_back = set.ordinals.as_ref().is_some_and(|ordinals| !ordinals.fallback.is(&set.template));
            wait_until(!falls_back || set.slots(0).iter().all(|slot| slot.pod.is_some()))?;
        }
        let keep_pause = Write::Labels { plan: set.plan.clone(), hold: Some(HoldLabel::Detached) };
        write_if(Some(if hold == Hold::User { keep_pause } else { Write::Resume }))?;
    }
    clean_up(set, forget)?;
    if forget {
        return Ok(());
    }
    overlooked::stop(set)?;
    wait_until(set.outdated(&set.slots(0)) == 0)
}

fn detach(set: &PodSet, is_ours: bool) -> Flow {
    // Left like that, every pod that ends would come back on the template.
    let is_open = is_ours && set.held().is_some() && set.asked == Some(Partition::AnyOrder);
    write_if(is_open.then_some(Write::Partition(Partition::At(FULL_PARTITION))))?;
    clean_up(set, is_ours)
}

fn clean_up(set: &PodSet, forget: bool) -> Flow {
    write_if((forget && set.plan.is_some()).then_some(Write::Labels { plan: None, hold: Some(HoldLabel::Detached) }))?;
    write_if(set.has_spent_label().then(|| Write::Labels { plan: set.plan.clone(), hold: None }))?;
    write_if(set.owns_too_much.then_some(Write::Disown))
}
