//! Decides what a plan does next. It knows strategies, counts and revisions, and no kind of workload.

mod cancel;
mod checks;
mod clock;
mod in_place;
mod pair;
mod release;
mod requests;
mod retire;
#[cfg(test)]
mod tests;
mod walk;

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;

use self::checks::Failure;
pub use self::{
    release::{Release, find_release},
    requests::{Undo, check_keep, check_start, retry, undo},
    retire::{Notice, sweep, uninstall},
};
use crate::{
    checks::{Call, CheckPod, DeployerDefaults, Reply},
    goal::{Goal, Intent, ObjectId, Target},
    plan::{OnOverlap, Plan},
    rollout::{Act, Cause, Found, History, Outcome, PairStart, Progress, Rollout, RolloutSpec, TargetSpec},
    waiting::Waiting,
    workload::{Observation, Revision, Template, WorkloadRef},
};

/// All that is known about one plan at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    /// `None` once the plan is deleted. Its rollouts outlive it until its workload has been let go.
    pub stored: Option<Stored<'a>>,
    pub history: History<'a>,
    /// Those of the workloads named by the plan and its newest rollout that exist.
    pub workloads: &'a [Arc<Observation>],
    /// The pods of its rollouts' gates and deployers.
    pub pods: &'a [Arc<CheckPod>],
    /// How the calls that the last decision asked for went, by id.
    pub replies: &'a BTreeMap<String, Reply>,
    pub deployers: &'a DeployerDefaults,
    /// Another plan for the same workload, which goes first.
    pub rival: Option<&'a str>,
    pub hold_installed: bool,
    /// Since when workloads have been observed without a break. No deadline counts the time before.
    pub observed_since: Timestamp,
    pub now: Timestamp,
}

#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    pub uid: &'a str,
    /// The plan, or what is wrong with it.
    pub plan: Result<&'a Plan, &'a str>,
}

/// What to do, in the order of the fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decision {
    /// A rollout's new progress. It must be stored, and the decision made again, before anything else is done.
    pub record: Option<(u32, Progress)>,
    /// To be made in the background. Any other call of the plan is to be dropped.
    pub calls: Vec<Call>,
    pub goal: Option<Goal>,
    /// To be done once the goal, if any, is reached.
    pub then: Option<Action>,
    /// `None` means that the plan is ready.
    pub waiting: Option<Waiting>,
    /// A problem that the plan goes on in spite of.
    pub warning: Option<Waiting>,
    pub notice: Option<Notice>,
    /// When to decide again, even if nothing changes.
    pub wake: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Start(Box<Start>),
    /// Deletes these rollouts.
    Prune(Vec<String>),
}

/// A rollout to create.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    pub cause: Cause,
    pub workload: WorkloadRef,
    pub revision: Revision,
    /// `None` if it is to be read from the workload.
    pub template: Option<Template>,
    number: u32,
    plan_id: ObjectId,
    plan: Plan,
    uid: String,
    replaces: Option<Revision>,
    pair: Option<PairStart>,
    found: Option<Found>,
}

impl Start {
    pub fn into_spec(self, template: Template, requested: Option<Act>) -> RolloutSpec {
        let Self { cause, workload, revision, number, plan_id, plan, uid, replaces, pair, found, .. } = self;
        RolloutSpec {
            plan_name: plan_id.name,
            plan_uid: plan_id.uid,
            number,
            cause,
            requested,
            plan: plan.written(),
            targets: vec![TargetSpec { name: workload.name, uid, revision, template, replaces, pair, found }],
        }
    }
}

pub fn decide(situation: &Situation) -> Decision {
    let chores = checks::tend(situation);
    if chores.record.is_some() {
        return chores;
    }
    steer(situation).unless_cancelled(situation).unless_premature(situation).with_chores(chores)
}

fn steer(situation: &Situation) -> Decision {
    let (history, now) = (situation.history, situation.now);
    if let Some(overtaken) = history.newest_first().skip(1).find(|rollout| !rollout.progress.is_finished()) {
        return end(overtaken, now, Outcome::Superseded, "a later rollout took its place");
    }
    let Some(stored) = situation.stored else { return retire::retire(situation) };
    let newest = history.newest();
    if let Some(rollout) = newest.filter(|rollout| rollout.progress.keep.is_some()) {
        // The deletion that this was recorded for did not happen.
        return Decision::recording(rollout, Progress { keep: None, ..rollout.progress.clone() });
    }
    if let Some(decision) = retire::note_plan_is_back(situation, stored.uid) {
        return decision;
    }
    match (stored.plan, newest) {
        (Ok(plan), Some(newest)) if !can_follow(plan, &newest.plan) => {
            let retiring = retire::retire(situation);
            Decision { waiting: Some(Waiting::Preparing("letting go of the plan's earlier workload")), ..retiring }
        }
        (Ok(plan), _) => Context::new(situation, plan, plan.is_paused()).decide(),
        // An unreadable plan might say `paused`. Its rollout can still be aborted and taken back.
        (Err(fault), newest) => Decision {
            then: None,
            waiting: Some(Waiting::InvalidPlan(fault.to_owned())),
            ..newest.map(|newest| Context::new(situation, &newest.plan, true).decide()).unwrap_or_default()
        },
    }
}

/// Whether one history can hold rollouts of both plans. A pair's plan may move on to the next pair.
fn can_follow(plan: &Plan, earlier: &Plan) -> bool {
    match (plan.pair(), earlier.pair()) {
        (None, None) => plan.workload() == earlier.workload(),
        (now, then) => now.is_some() && then.is_some(),
    }
}

/// Ends a rollout that events have overtaken. One that had passed its last gate has succeeded all the same.
fn end(rollout: &Rollout, now: Timestamp, outcome: Outcome, message: &str) -> Decision {
    let mut progress = rollout.progress.clone();
    if rollout.cause == Cause::Adoption {
        progress.finish(now, Outcome::Adopted, "the workload was already running this revision");
    } else if rollout.is_gated() && rollout.next_step(&progress).is_none() {
        let (outcome, message) = rollout.success(&progress);
        progress.finish(now, outcome, message);
    } else if let Some(act) = progress.aborted.clone() {
        progress.finish(now, Outcome::RolloutCancelled, format!("aborted by {}", act.user));
    } else {
        progress.finish(now, outcome, message);
    }
    Decision::recording(rollout, progress)
}

impl Decision {
    fn waiting(waiting: Waiting) -> Self {
        Self { waiting: Some(waiting), ..Self::default() }
    }

    fn recording(rollout: &Rollout, progress: Progress) -> Self {
        Self::default().with_progress(rollout, progress)
    }

    fn with_progress(self, rollout: &Rollout, progress: Progress) -> Self {
        Self { record: (progress != rollout.progress).then_some((rollout.number, progress)), ..self }
    }

    fn with_chores(mut self, chores: Self) -> Self {
        for call in chores.calls {
            if !self.calls.iter().any(|known| known.id == call.id) {
                self.calls.push(call);
            }
        }
        let wake = self.wake.into_iter().chain(chores.wake).min();
        Self { record: self.record.or(chores.record), wake, ..self }
    }

    /// No driver divides pods by counts that are not current, so it is not worth a call to ask.
    fn unless_premature(self, situation: &Situation) -> Self {
        let is_premature = |target: &Target| {
            let seen = situation.observation(&target.workload);
            matches!(target.intent, Intent::Split(_)) && seen.is_some_and(|seen| !seen.current)
        };
        match self.goal.as_ref().and_then(|goal| goal.targets.first()) {
            Some(first) if is_premature(first) => Self { goal: None, then: None, ..self },
            _ => self,
        }
    }

    fn starting(start: Start) -> Self {
        Self { then: Some(Action::Start(Box::new(start))), ..Self::waiting(Waiting::Preparing("starting a rollout")) }
    }
}

impl<'a> Situation<'a> {
    pub fn observation(&self, workload: &WorkloadRef) -> Option<&'a Observation> {
        self.workloads.iter().map(Arc::as_ref).find(|observation| observation.workload == *workload)
    }

    /// A goal on behalf of the newest rollout.
    fn goal(&self, targets: Vec<Target>) -> Option<Goal> {
        let newest = self.history.newest();
        let plan = newest.map_or_else(|| self.plan_id(), |rollout| rollout.plan_id.clone());
        let max_unavailable =
            newest.and_then(|rollout| rollout.plan.spec().budget).map(|budget| budget.max_unavailable);
        (!targets.is_empty()).then(|| Goal {
            max_unavailable,
            plan,
            rollout: newest.map(|rollout| rollout.id.clone()),
            targets,
        })
    }

    fn plan_id(&self) -> ObjectId {
        ObjectId {
            name: self.name.to_owned(),
            uid: self.stored.map(|stored| stored.uid.to_owned()).unwrap_or_default(),
        }
    }
}

/// A situation, with the plan to go by.
#[derive(Clone, Copy)]
struct Context<'a> {
    situation: &'a Situation<'a>,
    plan: &'a Plan,
    is_paused: bool,
}

impl<'a> Context<'a> {
    fn new(situation: &'a Situation<'a>, plan: &'a Plan, is_paused: bool) -> Self {
        Self { situation, plan, is_paused }
    }

    fn decide(self) -> Decision {
        let workload = self.plan.workload();
        let observation = self.situation.observation(&workload);
        let is_in_flight = self.situation.history.newest().is_some_and(|newest| !newest.progress.settled);
        // A plan that has something under way sees it through. The other one finds the workload taken.
        if let Some(other) = self.situation.rival.filter(|_| !is_in_flight) {
            return Decision::waiting(Waiting::DuplicatePlan { workload, other: other.to_owned() });
        }
        let mut decision = if self.plan.pair().is_some() { pair::decide(self) } else { in_place::decide(self) };
        if self.plan.spec().on_overlap == Some(OnOverlap::Warn) {
            decision.warning = observation.and_then(|observation| self.overlap(observation));
        }
        decision.waiting = decision.waiting.or_else(|| self.unshipped());
        if decision.then.is_none() && !is_in_flight {
            let prunable = self.situation.history.prunable(self.plan.history_limit(), observation);
            decision.then = (!prunable.is_empty()).then_some(Action::Prune(prunable));
        }
        decision
    }

    fn overlap(self, observation: &Observation) -> Option<Waiting> {
        let partner = self.plan.source();
        let other =
            observation.overlaps.iter().find(|name| partner.as_ref().is_none_or(|source| source.name != **name))?;
        let other = WorkloadRef { name: other.clone(), ..observation.workload.clone() }.to_string();
        Some(Waiting::SelectorOverlap { workload: observation.workload.clone(), other })
    }

    /// What keeps us from touching a workload's pods at all, in order of precedence.
    fn obstacle(self, observation: &Observation) -> Option<Waiting> {
        if observation.deleting {
            return Some(Waiting::WorkloadDeleting(observation.workload.clone()));
        }
        if observation.selects_all {
            return Some(Waiting::SelectingAll(observation.workload.clone()));
        }
        self.overlap(observation).filter(|_| self.plan.spec().on_overlap != Some(OnOverlap::Warn))
    }

    fn release_mismatch(self, observation: &Observation) -> Option<Waiting> {
        let wanted = self.plan.release().filter(|wanted| Some(*wanted) != observation.release.as_deref())?;
        Some(Waiting::ReleaseMismatch {
            wanted: wanted.to_owned(),
            found: observation.release.clone().unwrap_or_default(),
        })
    }

    /// Whoever waits for the plan to be ready takes that for the success of its `release`.
    fn unshipped(self) -> Option<Waiting> {
        let release = self.plan.release()?;
        let rollout = self.situation.history.unshipped(release)?.id.name.clone();
        Some(Waiting::ReleaseNotShipped { release: release.to_owned(), rollout })
    }

    /// Why a rollout must stand still, if someone said so.
    fn pause(self, progress: &Progress) -> Option<Waiting> {
        let by_command = progress.paused.as_ref().map(|act| Waiting::Paused(act.user.clone()));
        by_command.or(self.is_paused.then_some(Waiting::PlanPaused))
    }

    /// A rollout of the workload's own template, at `size`.
    fn start(self, cause: Cause, observation: &Observation, size: u32) -> Start {
        Start {
            cause,
            workload: observation.workload.clone(),
            revision: observation.template.clone(),
            number: self.situation.history.next_number(),
            plan_id: self.situation.plan_id(),
            plan: self
                .plan
                .clone()
                .at_least_as_patient_as(observation.progress_deadline)
                .for_rollout(size, observation.recreates),
            uid: observation.uid.clone(),
            replaces: None,
            pair: None,
            template: None,
            found: None,
        }
    }
}

/// How messages about a failed rollout begin.
fn cause_of_failure(rollout: &Rollout) -> String {
    format!("{} failed: {}", rollout.id.name, rollout.progress.message.as_deref().unwrap_or_default())
}
