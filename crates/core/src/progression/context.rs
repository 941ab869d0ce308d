//! A situation with the plan to go by, and the reasons to wait that every strategy shares.

use super::Situation;
use crate::{
    members::Members,
    plan::{OnOverlap, Part, Plan},
    rollout::Progress,
    waiting::Waiting,
    workload::{Observation, WorkloadRef},
};

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) situation: &'a Situation<'a>,
    pub(super) plan: &'a Plan,
    pub(super) is_paused: bool,
}

impl<'a> Context<'a> {
    pub(super) fn new(situation: &'a Situation<'a>, plan: &'a Plan, is_paused: bool) -> Self {
        Self { situation, plan, is_paused }
    }

    /// The members that exist.
    pub(super) fn members_seen(self) -> impl Iterator<Item = &'a Observation> {
        self.plan.members.iter().filter_map(|part| self.situation.observation(&part.workload))
    }

    /// Every member, unless one is missing.
    pub(super) fn members(self) -> Result<Members<&'a Observation>, Waiting> {
        let missing = |part: &Part| Waiting::WorkloadMissing(part.workload.clone());
        self.plan.members.try_map(|part| self.situation.observation(&part.workload).ok_or_else(|| missing(part)))
    }

    pub(super) fn overlap(self, seen: &Observation) -> Option<Waiting> {
        let partner = self.plan.pair().map(|pair| &pair.source);
        let other = seen.overlaps.iter().find(|name| partner.is_none_or(|source| source.name != **name))?;
        let other = WorkloadRef { name: other.clone(), ..seen.workload.clone() }.to_string();
        Some(Waiting::SelectorOverlap { workload: seen.workload.clone(), other })
    }

    /// What keeps us from touching a workload's pods at all, in order of precedence.
    pub(super) fn obstacle(self, seen: &Observation) -> Option<Waiting> {
        if seen.deleting {
            return Some(Waiting::WorkloadDeleting(seen.workload.clone()));
        }
        if seen.selects_all {
            return Some(Waiting::SelectingAll(seen.workload.clone()));
        }
        self.overlap(seen).filter(|_| self.plan.on_overlap == OnOverlap::Hold)
    }

    pub(super) fn token_mismatch(self, seen: &Observation) -> Option<Waiting> {
        let wanted =
            self.plan.release_token.as_deref().filter(|wanted| Some(*wanted) != seen.release_token.as_deref())?;
        Some(Waiting::ReleaseMismatch {
            wanted: wanted.to_owned(),
            member: self.plan.name_among_others(&seen.workload),
            found: seen.release_token.clone().unwrap_or_default(),
        })
    }

    /// Whoever waits for the plan to be ready takes that for the success of its `release`.
    pub(super) fn unshipped(self) -> Option<Waiting> {
        let release = self.plan.release_token.as_deref()?;
        let rollout = self.situation.history.unshipped(release)?.id.name.clone();
        Some(Waiting::ReleaseNotShipped { release: release.to_owned(), rollout })
    }

    /// How a rollout ends whose hold is gone. Under an enforced policy, admission has seen to a fresh reason.
    pub(super) fn hold_lifted(self, seen: &Observation) -> String {
        let reason = self
            .situation
            .rules
            .coverage
            .enforcer()
            .and(seen.origin.as_ref())
            .and_then(|it| it.override_reason.as_ref());
        let why = reason.map(|reason| format!(" by an override ({reason})")).unwrap_or_default();
        format!("the hold was lifted{why}, and Kubernetes took over")
    }

    /// Why a rollout must stand still, if someone said so.
    pub(super) fn pause(self, progress: &Progress) -> Option<Waiting> {
        let by_command = progress.commands.paused.as_ref().map(|act| Waiting::Paused(act.credit()));
        by_command.or(self.is_paused.then_some(Waiting::PlanPaused))
    }
}
