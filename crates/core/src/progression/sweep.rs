//! Taking Tranche's marks off a workload that nothing stands behind.

use super::config;
use crate::{
    goal::{Change, Goal, Intent},
    notice::{Notice, Topic},
    workload::{ObjectId, Observation},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sweep {
    pub goal: Option<Goal>,
    pub notice: Option<Notice>,
}

/// Removes a label or a claim that no plan or rollout stands behind, without lifting a pause.
pub fn sweep(seen: &Observation, is_label_in_use: bool, is_claim_in_use: bool) -> Sweep {
    // A manifest or a restore may bring the label before it brings the plan.
    let label = seen.plan.clone().filter(|_| !is_label_in_use && !seen.plan_label_foreign && !seen.from_backup);
    let claim = seen.claim.clone().filter(|_| !is_claim_in_use);
    let is_half_swept = seen.plan.is_none() && seen.claim.is_none() && seen.is_marked();
    let detach =
        (label.is_some() || is_half_swept).then_some(Intent::Detach { stable: None, exclusive: seen.recreates });
    let intents = claim.as_ref().map(|_| Intent::Unclaim).into_iter().chain(detach);
    let mut changes: Vec<Change> = intents.map(|intent| intent.on(&seen.workload)).collect();
    // A workload that was left paused needs its copies until someone resumes it.
    let is_planless = seen.plan.is_none() && !is_label_in_use && !seen.from_backup && !seen.config().copies.is_empty();
    let clearing = (is_planless && changes.is_empty()).then(|| config::clear_away(seen));
    let pointings = clearing.map(|clearing| {
        changes = clearing.changes;
        clearing.pointings
    });
    let notice = match (&label, &seen.plan) {
        _ if seen.hold.is_none() || is_label_in_use => None,
        (Some(_), _) => Some(Notice::new(seen, Topic::LeftPaused)),
        (None, plan) => plan.clone().map(|plan| Notice::new(seen, Topic::AwaitingPlan(plan))),
    };
    let plan = ObjectId { name: label.unwrap_or_default(), uid: claim.unwrap_or_default() };
    Sweep {
        goal: (!changes.is_empty()).then_some(Goal { plan, max_unavailable: None, rollout: None, changes, pointings }),
        notice,
    }
}

/// Takes every mark of ours off a workload, as Tranche is removed. No pause is lifted and no pod is replaced, so copies stay.
pub fn uninstall(seen: &Observation) -> Sweep {
    let bare = Observation { plan_label_foreign: false, from_backup: false, config: None, ..seen.clone() };
    let sweep = sweep(&bare, false, false);
    let topic = Topic::Uninstalled(seen.plan.clone().unwrap_or_default());
    Sweep { notice: sweep.notice.map(|notice| Notice { topic, ..notice }), ..sweep }
}
