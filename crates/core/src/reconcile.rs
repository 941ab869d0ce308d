//! Carrying decisions out: record first, then act, then decide again. The scheduler and the simulation share this,
//! and each brings its own [`Port`].

use crate::{
    checks::Call,
    drivers::Next,
    goal::{Change, Goal},
    notice::Notice,
    progression::{Action, Actions, Course, Decision, Entrant, Situation, Start, decide},
    rollout::{Act, Progress, Rollout, RolloutSpec},
    waiting::Waiting,
    workload::{Revision, Version, WorkloadRef},
};

/// What a scheduler knows of one plan.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub situation: Situation<'a>,
    /// Why nothing can be decided, if that is so.
    pub outage: Option<&'a Waiting>,
    /// A workload may have had a write that its observation does not show yet.
    pub may_be_behind: bool,
}

impl View<'_> {
    pub fn decide(&self) -> Decision {
        self.outage.map_or_else(|| decide(&self.situation), |outage| Decision::waiting(outage.clone()))
    }

    /// Whether the workloads must be read afresh, and `decision` made again. A plan at rest costs no read.
    fn must_reread(&self, decision: &Decision) -> bool {
        let acts = match &decision.course {
            Course::Record(..) => true,
            Course::Act(Actions { calls, goals, then, .. }) => !calls.is_empty() || !goals.is_empty() || then.is_some(),
        };
        self.may_be_behind && self.outage.is_none() && (acts || self.situation.is_in_flight())
    }
}

/// All the effects of one plan's decisions. Each returns only once the next [`View`] would show it.
pub trait Port {
    type Error;

    /// Reads the plan's workloads afresh.
    fn reread(&mut self) -> impl Future<Output = Result<(), Self::Error>>;

    /// Asks the API server whether the plan with this UID still exists.
    fn has_plan(&mut self, uid: &str) -> impl Future<Output = Result<bool, Self::Error>>;

    /// Stores `progress`, if `rollout` is still as it was.
    fn record(&mut self, rollout: &Rollout, progress: &Progress) -> impl Future<Output = Result<(), Self::Error>>;

    /// Goes by `progress` from now on, and stores it a little later.
    fn defer(&mut self, rollout: &Rollout, progress: &Progress);

    /// Launches those of `calls` that are new, and drops any other of the plan's.
    fn keep_calls(&mut self, calls: &[Call]);

    fn post(&mut self, notice: &Notice);

    /// Has at most one write made toward `goal`.
    fn step(&mut self, goal: &Goal) -> impl Future<Output = Result<Next<()>, Self::Error>>;

    /// Reads the template of a revision, and with it the workload. It is an error if the revision is gone.
    fn read_version(
        &mut self,
        workload: &WorkloadRef,
        revision: &Revision,
    ) -> impl Future<Output = Result<Version, Self::Error>>;

    fn create(&mut self, spec: RolloutSpec) -> impl Future<Output = Result<(), Self::Error>>;

    fn prune(&mut self, rollout: &str) -> impl Future<Output = Result<(), Self::Error>>;
}

/// What is left to do after one decision has been acted on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Then {
    DecideAgain,
    /// Nothing, until something changes or the decision's time to wake comes.
    Rest,
}

/// Acts on one plan's decisions, one after another.
#[derive(Clone, Default)]
pub struct Reconciler {
    /// The templates that were read for the rollout which the last decision wanted.
    read: Vec<Version>,
}

impl Reconciler {
    /// Does the first thing that `decision`, which was made from `view`, asks for.
    pub async fn act<P: Port>(&mut self, port: &mut P, view: &View<'_>, decision: &Decision) -> Result<Then, P::Error> {
        let result = match &decision.course {
            _ if view.must_reread(decision) => port.reread().await.map(|()| Then::DecideAgain),
            Course::Record(number, progress) => record(port, view, *number, progress).await,
            Course::Act(actions) => self.take(port, view, actions).await,
        };
        if !matches!(result, Ok(Then::DecideAgain)) {
            self.read.clear();
        }
        result
    }

    async fn take<P: Port>(&mut self, port: &mut P, view: &View<'_>, actions: &Actions) -> Result<Then, P::Error> {
        // An outage says nothing of which calls are wanted, and a reply that is dropped would mean a second call.
        if view.outage.is_none() {
            port.keep_calls(&actions.calls);
        }
        actions.notices.iter().for_each(|notice| port.post(notice));
        let (mut have_arrived, mut failed_chore) = (true, None);
        for goal in &actions.goals {
            match port.step(goal).await {
                Ok(Next::Write(())) => return Ok(Then::DecideAgain),
                Ok(Next::Wait) => have_arrived = false,
                Ok(Next::Arrived) => {}
                // A copy that a quota refuses must not hold up what would make room for it, or a way back.
                Err(error) if matches!(goal.changes[..], [Change::Config(..)]) => {
                    failed_chore = failed_chore.or(Some(error))
                }
                Err(error) => return Err(error),
            }
        }
        let is_held_up =
            |action: &Action| failed_chore.is_some() && matches!(action, Action::Start(it) if it.is_gated());
        match actions.then.as_ref().filter(|action| have_arrived && !is_held_up(action)) {
            None => return failed_chore.map_or(Ok(Then::Rest), Err),
            Some(Action::Start(start)) => self.start(port, start.as_ref().clone()).await?,
            Some(Action::Prune(names)) => {
                for name in names {
                    port.prune(name).await?;
                }
            }
        }
        Ok(Then::DecideAgain)
    }

    /// Reading a template refreshes its workload, so the rollout is created only if it is still wanted after that.
    async fn start<P: Port>(&mut self, port: &mut P, mut start: Start) -> Result<(), P::Error> {
        let read = std::mem::take(&mut self.read);
        for Entrant { workload, version, .. } in start.unread() {
            match read.iter().find(|read| read.revision == version.revision && read.template.is_some()) {
                Some(read) => version.clone_from(read),
                None => self.read.push(port.read_version(workload, &version.revision).await?),
            }
        }
        match start.spec(None) {
            Some(spec) => port.create(spec).await,
            None => {
                self.read.extend(read);
                Ok(())
            }
        }
    }
}

async fn record<P: Port>(port: &mut P, view: &View<'_>, number: u32, progress: &Progress) -> Result<Then, P::Error> {
    for rollout in view.situation.history.newest_first().filter(|rollout| rollout.number == number) {
        // The plan's watch may only be late with the deletion that the choice was recorded for.
        let drops_choice = rollout.progress.commands.keep.is_some() && progress.commands.keep.is_none();
        if let Some(plan) = view.situation.stored.filter(|_| drops_choice)
            && !port.has_plan(plan.uid).await?
        {
            break;
        }
        if rollout.can_defer(progress) {
            port.defer(rollout, progress);
        } else {
            port.record(rollout, progress).await?;
        }
    }
    Ok(Then::DecideAgain)
}

/// Creates a rollout that a command has asked for. It says no if a template turns out not to be there.
pub async fn start_for<P: Port>(port: &mut P, mut start: Start, requested: Option<Act>) -> Result<bool, P::Error> {
    for Entrant { workload, version, .. } in start.unread() {
        version.template = port.read_version(workload, &version.revision).await?.template;
    }
    let Some(spec) = start.spec(requested) else { return Ok(false) };
    port.create(spec).await.map(|()| true)
}
