//! Taking a rollout's members through its steps together, wave by wave.

use super::{Group, InPlace, Newcomer};
use crate::{
    plan::Step,
    progression::{
        Draft, config,
        turn::{Moves, Turn},
        walk::{Mover, Work},
    },
    rollout::{Cause, PodCounts, Progress},
    waiting::Waiting,
    workload::{Pods, WorkloadRef},
};

impl<'a> Group<'a> {
    pub(super) fn go_forward(&self) -> Draft {
        if let Some(draft) = self.members.iter().filter_map(|member| member.interruption()).reduce(Draft::and) {
            return draft;
        }
        let progress = &self.rollout.progress;
        // A worker that sleeps until it has work must not hold up the members that can be tried.
        let is_asleep = self.size() == 0 && self.newcomers.is_empty() && progress.commands.promoted.is_none();
        let asleep =
            self.members.first().filter(|_| is_asleep).map(|it| Waiting::ScaledToZero(it.seen.workload.clone()));
        let misfit = || self.members.iter().find_map(|member| member.traffic_misfit());
        let unsettled = || self.context.members_seen().find_map(|seen| config::unsettled(self.context, seen));
        self.turn().walk(self, self.context.pause(progress).or_else(misfit).or_else(unsettled).or(asleep))
    }

    /// One step of a wave. Whoever has done it, or is in another wave, stands still meanwhile.
    fn in_step(
        &self,
        (wave, step): (usize, Step),
        turn: &mut Turn,
        of_member: impl Fn(InPlace<'a>, &mut Turn) -> Option<Work>,
        of_newcomer: impl Fn(Newcomer<'a>) -> Option<Work>,
    ) -> Option<Work> {
        let (mut each, mut members, mut newcomers) = (Vec::new(), Vec::new(), Vec::new());
        for member in self.members.iter().copied() {
            let work = (member.newest.part.waves_before == Some(wave)).then(|| of_member(member, turn)).flatten();
            members.extend(work.is_none().then_some(member));
            each.push(work);
        }
        for newcomer in self.newcomers.iter().copied() {
            let is_due = newcomer.last.is_some_and(|last| last.part.waves_before == Some(wave));
            let work = is_due.then(|| of_newcomer(newcomer)).flatten();
            newcomers.extend(work.is_none().then_some(newcomer));
            each.push(work);
        }
        let mut work = Work::together(each)?;
        work.moves.extend(Self { members, newcomers, ..*self }.stand(&step, turn));
        Some(work)
    }
}

impl Mover for Group<'_> {
    fn counts(&self) -> Vec<PodCounts> {
        self.all_counts()
    }

    fn batches(&self) -> usize {
        if self.rollout.cause == Cause::Install { 1 } else { self.rollout.plan.batch_count() }
    }

    fn failing(&self, progress: &Progress) -> Option<(&WorkloadRef, Pods)> {
        let members = self.members.iter().map(|member| {
            let done = member.batches_done(progress);
            (
                member.seen,
                member.new_pods(),
                member.goal_after(done).tolerated.max(member.goal_after(done + 1).tolerated),
            )
        });
        let mut all = members.chain(self.newcomers.iter().map(|newcomer| (newcomer.seen, newcomer.new_pods(), 0)));
        all.find(|(_, pods, tolerated)| pods.failing > *tolerated).map(|(seen, pods, _)| (&seen.workload, pods))
    }

    fn prepare(&self, wave: usize, turn: &mut Turn) -> Option<Work> {
        let recreates =
            |member: &InPlace| member.newest.part.recreates() && member.newest.part.waves_before == Some(wave);
        let prepare = |member: InPlace, turn: &mut Turn| {
            if recreates(&member) { member.stop_old_pods(turn) } else { member.take_traffic(turn) }
        };
        let work = self.in_step((wave, Step::Prepare(wave)), turn, prepare, |_| None);
        if work.is_none() && self.members.iter().any(recreates) {
            turn.note("OldPodsStopped", "every old pod has stopped");
        }
        work
    }

    fn batch(&self, index: usize, turn: &mut Turn) -> Option<Work> {
        let (wave, own) = self.rollout.plan.place_of_batch(index);
        let of_newcomer = |newcomer: Newcomer| newcomer.batch(index, self.batches());
        let work = self.in_step((wave, Step::Batch(index)), turn, |member, turn| member.batch(own, turn), of_newcomer);
        let arrived = self.members.iter().filter(|it| work.is_none() && it.newest.part.waves_before == Some(wave));
        arrived.for_each(|member| member.note_shift(own, turn));
        work
    }

    fn switch(&self, wave: usize, turn: &mut Turn) -> Option<Work> {
        self.in_step((wave, Step::Switch(wave)), turn, InPlace::switch, |_| None)
    }

    fn finish(&self, turn: &mut Turn) -> Option<Work> {
        if !self.rollout.plan.is_test {
            let newcomers = self.newcomers.iter().map(|newcomer| newcomer.finish());
            return Work::together(self.members.iter().map(|member| member.finish(turn)).chain(newcomers));
        }
        let (ready, left) = self.way_back(turn)?;
        Some(Work::untimed(self.all_stable(turn, |_| true), Waiting::EndingTest { ready, goal: self.size(), left }))
    }

    fn stand(&self, step: &Step, turn: &mut Turn) -> Moves {
        let each = |member: &InPlace| [member.regain_traffic(step, &turn.progress), member.stand(step, turn)];
        let mut moves: Moves = self.members.iter().flat_map(each).collect();
        moves.extend(self.newcomers.iter().map(|newcomer| newcomer.stand(step, &turn.progress)));
        moves
    }
}
