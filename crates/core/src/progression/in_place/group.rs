//! The members that the newest rollout moves, forward or back.

use super::{InPlace, Newcomer};
use crate::{
    progression::{Context, Draft, turn::Turn},
    rollout::{Member, PodCounts, Rollout, Stage},
};

pub(super) struct Group<'a> {
    pub(super) context: Context<'a>,
    pub(super) rollout: &'a Rollout,
    /// Those with a stable revision on record.
    pub(super) members: Vec<InPlace<'a>>,
    pub(super) newcomers: Vec<Newcomer<'a>>,
}

impl<'a> Group<'a> {
    /// For a rollout that has not ended.
    pub(super) fn decide(&self) -> Draft {
        match self.members.iter().find_map(|member| self.context.obstacle(member.seen)) {
            Some(obstacle) => self.turn().suspend(obstacle),
            None if self.rollout.stage() != Stage::RollingBack => self.go_forward(),
            None if self.is_restarting() => self.restart(),
            None => self.roll_back(),
        }
    }

    pub(super) fn turn(&self) -> Turn<'a> {
        Turn::new(self.context.situation, self.rollout)
    }

    pub(super) fn sum(&self, of_member: impl Fn(InPlace) -> u32) -> u32 {
        self.members.iter().copied().map(of_member).sum()
    }

    pub(super) fn size(&self) -> u32 {
        self.sum(|member| member.seen.size)
    }

    /// One for each of the rollout's members, whether or not it is in the group.
    pub(super) fn all_counts(&self) -> Vec<PodCounts> {
        let counts = |member: &Member| {
            let seen = self.context.situation.observation(&member.workload)?;
            let (new, old) = (seen.pods_of(&member.revision), seen.pods_besides(&member.revision));
            let is_first = self.newcomers.iter().any(|newcomer| newcomer.seen.uid == seen.uid);
            Some(PodCounts::of(seen.size, &new, &old, seen.max_surge > 0 && !is_first))
        };
        self.rollout.members.iter().map(|member| counts(member).unwrap_or_default()).collect()
    }
}
