//! Letting go of a workload whose plan is gone.
//!
//! Rollouts have no owner reference to their plan. If they had, deleting the plan would hand
//! borrowed pods to the workload at once, and Kubernetes could spread an unapproved version.

use std::time::Duration;

use super::{Action, Context, Decision, Situation, clock::later, end, in_place, pair};
use crate::{
    goal::{Goal, Intent, ObjectId, Target},
    rollout::{Act, Cause, Command, Keep, Outcome, Rollout},
    workload::{Observation, WorkloadRef},
};

/// How long rollouts that come from a backup wait for their plan to follow.
const TIME_TO_RESTORE: Duration = Duration::from_secs(3600);
const RESTORED: &str = "RestoredFromBackup";

/// Something to tell the owner of a workload that has no plan any more.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub workload: WorkloadRef,
    pub uid: String,
    pub reason: &'static str,
    pub message: String,
}

impl Notice {
    fn awaiting_plan(seen: &Observation, plan: &str) -> Self {
        let message = format!(
            "Its manifest has the label tranche.dev/plan={plan}, so it is held until that plan exists. To do without a \
             plan, take the label out of the manifest, apply a plan with no gates, and `tranche delete` that."
        );
        Self { workload: seen.workload.clone(), uid: seen.uid.clone(), reason: "AwaitingPlan", message }
    }

    fn left_paused(seen: &Observation) -> Self {
        let resume = seen.workload.resumption();
        let message = format!(
            "Its plan was deleted in mid-rollout, so it stays paused where it stands. To go on without batches, run \
             `kubectl {resume}`. To go back, first apply the earlier pod template, if it had one."
        );
        Self { workload: seen.workload.clone(), uid: seen.uid.clone(), reason: "LeftPaused", message }
    }
}

pub(super) fn retire(situation: &Situation) -> Decision {
    let Some(newest) = situation.history.newest() else { return Decision::default() };
    let context = Context::new(situation, &newest.plan, false);
    let due = later(newest.created, TIME_TO_RESTORE);
    if situation.stored.is_none() && awaits_plan(situation, newest) && situation.now < due {
        return Decision { wake: Some(due), ..Decision::default() };
    }
    let decision =
        if newest.plan.pair().is_some() { retire_pair(context, newest) } else { retire_in_place(context, newest) };
    let is_busy = decision.record.is_some() || decision.waiting.is_some();
    // The newest goes last, so that it is still there to go by after a crash.
    let names = situation.history.0.iter().map(|rollout| rollout.id.name.clone());
    Decision { then: (!is_busy).then(|| Action::Prune(names.collect())), ..decision }
}

/// Whether a rollout comes from a backup, and has not been seen beside its plan since.
fn awaits_plan(situation: &Situation, rollout: &Rollout) -> bool {
    let seen = situation.observation(&rollout.plan.workload());
    seen.is_none_or(|seen| seen.uid != rollout.target.uid)
        && (rollout.may_be_restored() || seen.is_some_and(|seen| seen.from_backup))
        && rollout.progress.milestones.iter().all(|milestone| milestone.reason != RESTORED)
}

/// Records that a restored rollout's plan is back, so that deleting the plan does not leave it waiting for one.
pub(super) fn note_plan_is_back(situation: &Situation, plan_uid: &str) -> Option<Decision> {
    let newest = situation.history.newest().filter(|it| it.plan_id.uid != plan_uid && it.progress.is_finished())?;
    awaits_plan(situation, newest).then(|| {
        let mut progress = newest.progress.clone();
        progress.note(situation.now.max(newest.created), RESTORED, "it was restored from a backup");
        Decision::recording(newest, progress)
    })
}

fn plan_deleted(context: Context, newest: &Rollout) -> Decision {
    end(newest, context.situation.now, Outcome::PlanDeleted, "the plan was deleted, or now names another workload")
}

fn retire_pair(context: Context, newest: &Rollout) -> Decision {
    let progress = &newest.progress;
    let command = match progress.keep {
        Some(Keep::Stable) => Some(Command::Abort),
        Some(Keep::New) if progress.paused.is_some() => Some(Command::Resume),
        Some(Keep::New) => Some(Command::Promote),
        None if !progress.is_finished() => return plan_deleted(context, newest),
        None => None,
    };
    let act = Act {
        user: "tranche delete".to_owned(),
        time: context.situation.now,
        reason: Some("the plan is being deleted".to_owned()),
    };
    let steered = command.and_then(|command| newest.steer(&command, act, false).ok());
    let has_both = newest.plan.members().iter().all(|member| context.situation.observation(member).is_some());
    match steered.filter(|steered| steered != progress) {
        Some(steered) => Decision::recording(newest, steered),
        None if progress.settled => Decision::default(),
        None if !progress.is_finished() && !has_both => plan_deleted(context, newest),
        None => pair::carry_on(context, newest),
    }
}

fn retire_in_place(context: Context, newest: &Rollout) -> Decision {
    let situation = context.situation;
    if !newest.progress.is_finished() {
        return plan_deleted(context, newest);
    }
    let workload = newest.plan.workload();
    let doing = |intents: Vec<Intent>| {
        let targets: Vec<Target> = intents.into_iter().map(|intent| intent.on(&workload)).collect();
        Decision { goal: situation.goal(targets), ..Decision::default() }
    };
    if let Some(seen) =
        situation.observation(&workload).filter(|seen| seen.from_backup && seen.uid != newest.target.uid)
    {
        let stable = in_place::backup::stable(situation, seen).map(|stable| stable.revision);
        let detach = Intent::Detach { stable, exclusive: newest.plan.recreates() };
        return Decision { notice: Some(Notice::left_paused(seen)), ..doing(vec![detach]) };
    }
    let Some(seen) = situation.observation(&workload).filter(|seen| seen.uid == newest.target.uid) else {
        return Decision { goal: situation.goal(vec![in_place::abandon(context, newest)]), ..Decision::default() };
    };
    let stable = situation.history.stable(&seen.uid).unwrap_or(newest);
    // A first install that has not succeeded has nothing stable, and must not be let go ungated.
    let has_stable = stable.cause != Cause::Install || stable.has_succeeded();
    let is_stable = has_stable && seen.template.is(stable.revision());
    let exclusive = newest.plan.recreates() || seen.recreates;
    let (version, fallback) =
        (situation.history.version_of(&seen.template), has_stable.then(|| stable.revision().clone()));
    let release = Intent::Release { version, exclusive, forget: true, stable: fallback.clone() };
    // Once our label is off, the template is its owner's again.
    match (seen.plan.as_deref() == Some(situation.name), newest.progress.keep) {
        (true, Some(Keep::Stable)) if !is_stable && has_stable => {
            doing(vec![Intent::Restore { from: seen.template.clone(), to: stable.version() }])
        }
        (true, _)
            if is_stable && let Some(decision) = in_place::take_back_without_room(context, seen, newest, stable) =>
        {
            decision
        }
        (true, keep) if keep == Some(Keep::New) || is_stable => doing(vec![release]),
        _ => {
            let is_left_paused = seen.paused && seen.plan.is_none() && !is_stable && !newest.has_succeeded();
            let detach = Intent::Detach { stable: fallback, exclusive };
            Decision { notice: is_left_paused.then(|| Notice::left_paused(seen)), ..doing(vec![detach]) }
        }
    }
}

/// Removes a label or a claim that no plan or rollout stands behind, without lifting a pause.
pub fn sweep(seen: &Observation, is_label_in_use: bool, is_claim_in_use: bool) -> Decision {
    // A manifest or a restore may bring the label before it brings the plan.
    let label = seen.plan.clone().filter(|_| !is_label_in_use && !seen.plan_label_foreign && !seen.from_backup);
    let claim = seen.claim.clone().filter(|_| !is_claim_in_use);
    let is_half_swept = seen.plan.is_none() && seen.claim.is_none() && seen.untidy;
    let detach =
        (label.is_some() || is_half_swept).then_some(Intent::Detach { stable: None, exclusive: seen.recreates });
    let intents = claim.as_ref().map(|_| Intent::Unclaim).into_iter().chain(detach);
    let targets: Vec<Target> = intents.map(|intent| intent.on(&seen.workload)).collect();
    let notice = match (&label, &seen.plan) {
        _ if seen.hold.is_none() || is_label_in_use => None,
        (Some(_), _) => Some(Notice::left_paused(seen)),
        (None, plan) => plan.as_deref().map(|plan| Notice::awaiting_plan(seen, plan)),
    };
    let plan = ObjectId { name: label.unwrap_or_default(), uid: claim.unwrap_or_default() };
    Decision {
        goal: (!targets.is_empty()).then_some(Goal { plan, max_unavailable: None, rollout: None, targets }),
        notice,
        ..Decision::default()
    }
}

/// Takes every mark of ours off a workload, as Tranche is removed. No pause is lifted.
pub fn uninstall(seen: &Observation) -> Decision {
    let decision = sweep(&Observation { plan_label_foreign: false, from_backup: false, ..seen.clone() }, false, false);
    let (resume, namespace) = (seen.workload.resumption(), &seen.namespace);
    let plan = seen.plan.as_deref().unwrap_or_default();
    let message = format!(
        "Tranche was uninstalled in mid-rollout, so it stays paused where it stands. To go on without batches, run \
         `kubectl -n {namespace} delete rollouts.tranche.dev -l tranche.dev/plan={plan}` and then \
         `kubectl -n {namespace} {resume}`. To go back, first apply the earlier pod template, if it had one."
    );
    Decision { notice: decision.notice.map(|notice| Notice { message, ..notice }), ..decision }
}
