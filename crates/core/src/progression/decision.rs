//! What a plan does next.

use jiff::Timestamp;

use super::{Situation, Start};
use crate::{
    checks::Call,
    goal::{Change, Goal, Intent},
    notice::Notice,
    rollout::{Progress, Rollout},
    waiting::Waiting,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub course: Course,
    /// `None` means that the plan is ready.
    pub waiting: Option<Waiting>,
    /// A problem that the plan goes on in spite of.
    pub warning: Option<Waiting>,
    /// When to decide again, even if nothing changes.
    pub wake: Option<Timestamp>,
}

/// Nothing is acted on until it is on record, so a decision does one or the other.
#[derive(Clone, Debug, PartialEq)]
pub enum Course {
    /// Store this progress for the rollout of this number, and decide again.
    Record(u32, Box<Progress>),
    Act(Actions),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Actions {
    /// To be made in the background. Any other call of the plan is to be dropped.
    pub calls: Vec<Call>,
    pub notices: Vec<Notice>,
    pub goals: Vec<Goal>,
    /// To be done once every goal is reached.
    pub then: Option<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Start(Box<Start>),
    /// Deletes these rollouts.
    Prune(Vec<String>),
}

impl Decision {
    /// Does nothing, for this reason.
    pub fn waiting(waiting: Waiting) -> Self {
        Draft::waiting(waiting).into()
    }

    pub fn records(&self) -> bool {
        matches!(self.course, Course::Record(..))
    }
}

/// A decision while its parts are being gathered. If it has a record in the end, its actions are dropped.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Draft {
    pub(super) record: Option<(u32, Progress)>,
    pub(super) calls: Vec<Call>,
    pub(super) notices: Vec<Notice>,
    pub(super) goals: Vec<Goal>,
    pub(super) then: Option<Action>,
    pub(super) waiting: Option<Waiting>,
    pub(super) warning: Option<Waiting>,
    pub(super) wake: Option<Timestamp>,
}

impl From<Draft> for Decision {
    fn from(Draft { record, calls, notices, goals, then, waiting, warning, wake }: Draft) -> Self {
        let course = match record {
            Some((number, progress)) => Course::Record(number, progress.into()),
            None => Course::Act(Actions { calls, notices, goals, then }),
        };
        Self { course, waiting, warning, wake }
    }
}

impl Draft {
    pub(super) fn waiting(waiting: Waiting) -> Self {
        Self::default().saying(Some(waiting))
    }

    pub(super) fn recording(rollout: &Rollout, progress: Progress) -> Self {
        Self { record: (progress != rollout.progress).then_some((rollout.number, progress)), ..Self::default() }
    }

    /// Starts a rollout, or waits for what keeps it from being admitted.
    pub(super) fn starting(admitted: Result<Start, Waiting>) -> Self {
        admitted.map_or_else(Self::waiting, |start| Self {
            then: Some(Action::Start(Box::new(start))),
            ..Self::waiting(Waiting::Preparing("starting a rollout"))
        })
    }

    pub(super) fn saying(self, waiting: Option<Waiting>) -> Self {
        Self { waiting, ..self }
    }

    /// Both at once. Where there is room for only one, this one goes first.
    pub(super) fn and(mut self, other: Self) -> Self {
        for call in other.calls {
            if !self.calls.iter().any(|known| known.id == call.id) {
                self.calls.push(call);
            }
        }
        self.notices.extend(other.notices);
        self.goals.extend(other.goals);
        Self {
            record: self.record.or(other.record),
            then: self.then.or(other.then),
            waiting: self.waiting.or(other.waiting),
            warning: self.warning.or(other.warning),
            wake: self.wake.into_iter().chain(other.wake).min(),
            ..self
        }
    }

    /// No driver divides pods by counts that are not current, so it is not worth a call to ask.
    pub(super) fn without_premature_goals(mut self, situation: &Situation) -> Self {
        let is_premature = |change: &Change| match change {
            Change::Workload(workload, Intent::Split(_)) => {
                situation.observation(workload).is_some_and(|seen| !seen.current)
            }
            Change::Workload(..) | Change::Traffic(..) | Change::Config(..) => false,
        };
        let wanted = self.goals.len();
        self.goals.retain(|goal| !goal.changes.iter().any(is_premature));
        Self { then: self.then.filter(|_| self.goals.len() == wanted), ..self }
    }
}
