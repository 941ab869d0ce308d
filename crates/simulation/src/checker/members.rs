//! Members of a wave keep step, waves go in turn, and all end on versions that ran together.

use std::sync::Arc;

use tranche_core::rollout::{Cause, Idle, Outcome, Phase, Rollout};

use super::Checker;
use crate::{
    case::{Gate, Method, Place},
    model::Objects,
};

impl Checker<'_> {
    /// The place and the wave of each member that a rollout moves. A first install has one wave.
    fn movers(&self, rollout: &Rollout) -> Vec<(usize, u32)> {
        let all = rollout.members.iter().zip(&self.case.company.waves).enumerate();
        let mut movers =
            Vec::from_iter(all.filter(|(_, (it, _))| it.idle.is_none()).map(|(at, (_, wave))| (at, *wave)));
        if let Some(first) = movers.iter().map(|(_, wave)| *wave).min().filter(|_| rollout.cause == Cause::Install) {
            movers.iter_mut().for_each(|(_, wave)| *wave = first);
        }
        movers
    }

    /// One of the case's gates, for each wave that runs it.
    pub(super) fn in_waves(&self, gate: Gate, rollout: &Rollout) -> Vec<Gate> {
        let mut waves = Vec::from_iter(self.movers(rollout).into_iter().map(|(_, wave)| wave));
        waves.sort_unstable();
        waves.dedup();
        let runs = match gate.place {
            Place::AfterBatch(_) if !waves.is_empty() => waves.len(),
            Place::During if !waves.is_empty() => 1,
            _ => return vec![gate],
        };
        let is_later = |wave: u32| self.case.company.waves.iter().any(|other| *other < wave);
        waves.into_iter().take(runs).map(|wave| Gate { wave: Some((wave, is_later(wave))), ..gate }).collect()
    }

    /// How many batches of its wave may go out while a gate is shut.
    pub(super) fn batches_before(&self, gate: Gate, rollout: &Rollout) -> usize {
        // A blue-green's pods have no requests to be judged by until the switch.
        let is_dark = match gate.wave {
            None => self.case.method == Method::BlueGreen,
            Some((wave, _)) => self.case.company.is_blue_green && self.movers(rollout).contains(&(0, wave)),
        };
        if gate.place == Place::During && is_dark { usize::MAX } else { gate.batches_before() }
    }

    /// The same, of this member's own batches.
    pub(super) fn own_batches_before(&self, gate: Gate, rollout: &Rollout) -> usize {
        let own = self.movers(rollout).into_iter().find(|(at, _)| *at == self.case.company.own);
        match gate.wave.zip(own) {
            Some(((wave, _), (_, own))) if wave < own => 0,
            Some(((wave, _), (_, own))) if wave > own => usize::MAX,
            _ => self.batches_before(gate, rollout),
        }
    }

    /// How many batches this member has ever had the serving pods for, of its version in a rollout.
    pub(crate) fn level(&mut self, rollout: &Rollout, objects: &Objects) -> usize {
        let (case, tag) = (self.case, self.tag_in(rollout));
        let serving = objects.count(|pod| pod.tag == tag && pod.has_served());
        let has_had = |done: &usize| {
            let most = |size: u32| if *done > case.totals.len() { size } else { size.saturating_sub(1) };
            let tolerated = u32::from(case.tolerates && *done <= case.totals.len());
            self.window.sizes.iter().any(|size| serving + tolerated >= case.goal(*done, *size).min(most(*size)))
        };
        let now = (1..=case.totals.len() + 1).take_while(has_had).count();
        *self.levels.entry(tag).and_modify(|best| *best = now.max(*best)).or_insert(now)
    }

    /// Notes how many pods the others' `levels` allow this member: one batch more than the slowest of its wave.
    pub(crate) fn keep_pace(&mut self, rollout: &Rollout, levels: &[usize]) {
        let (case, movers, all) = (self.case, self.movers(rollout), self.case.totals.len() + 1);
        let Some((own, wave)) = movers.iter().copied().find(|(at, _)| *at == case.company.own) else { return };
        let allows = |(other, theirs): &(usize, u32)| match levels[*other] {
            _ if *theirs > wave || *other == own || rollout.cause == Cause::Install || case.has_deployer => all,
            level if *theirs == wave => level + 1,
            level => {
                if level == all {
                    all
                } else {
                    0
                }
            }
        };
        let open = movers.iter().map(allows).min().unwrap_or(all);
        let found = self.member_in(rollout).found.map_or(0, |found| found.new);
        let at_size = |size: &u32| case.goal(open, *size).max(u32::from(open > 0)).max(self.most_on_top(open, *size));
        let allowed = self.window.sizes.iter().map(at_size).fold(found, u32::max);
        let paced = self.window.paced.entry(self.tag_in(rollout)).or_default();
        *paced = allowed.max(*paced);
    }

    /// Whatever failed, the member runs its version in the last rollout that did not.
    pub(crate) fn check_ran_together(&mut self, objects: &Objects, rollouts: &[Arc<Rollout>]) {
        let stands = |it: &&Arc<Rollout>| {
            !it.is_gated() && it.progress.started_at.is_some()
                || self.member_in(it).idle == Some(Idle::Unchanged)
                || it.progress.phase() == Phase::Complete && it.progress.outcome() != Some(Outcome::Tested)
        };
        let Some(last) = rollouts.iter().rfind(stands).filter(|last| self.is_current(last, objects)) else { return };
        let tag = self.tag_in(last);
        if objects.pods.iter().all(|pod| pod.is_ready()) && objects.pods.iter().any(|pod| pod.tag != tag) {
            self.fail("versions ran together", format_args!("{} has {tag:?}: {objects}", last.id.name));
        }
    }
}
