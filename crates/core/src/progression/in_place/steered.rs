//! The steps of a release whose plan has `traffic`.

use super::InPlace;
use crate::{
    gates::{GateState, Place},
    goal::Change,
    plan::Step,
    progression::{
        Draft,
        traffic::{Flow, Pending, Sides, misfit},
        turn::Turn,
        walk::Work,
    },
    rollout::{Progress, TrafficStage},
    waiting::Waiting,
};

/// Above the score of any batch whose pods are still on their way.
const PODS_READY: i64 = 1 << 36;

impl<'a> InPlace<'a> {
    pub(super) fn sides(self) -> Option<Sides<'a>> {
        Some(Sides { seen: self.seen, routing: self.context.situation.routing_of(self.newest.part)? })
    }

    pub(super) fn stage(self, progress: &Progress) -> Option<TrafficStage> {
        progress.traffic_of(&self.seen.workload)
    }

    fn set_stage(self, stage: TrafficStage, turn: &mut Turn) {
        turn.progress.traffic.insert(self.seen.workload.name.clone(), stage);
    }

    /// Whether it is a batch or a switch of its own wave.
    fn moves_in(self, step: &Step) -> bool {
        match step {
            Step::Batch(index) => self.newest.own_batch(*index).is_some(),
            Step::Switch(wave) => self.newest.part.waves_before == Some(*wave),
            Step::Gate(_) | Step::Prepare(_) | Step::Deployer | Step::Verdict(_) => false,
        }
    }

    /// A restored rollout that had gone on in place stays there.
    pub(super) fn begins_on_top(self) -> bool {
        self.newest.part.begins_on_top()
            && self.newest.member.found.is_none_or(|found| found.old > 0 && found.old >= self.seen.size)
    }

    /// Whether a pinned Service keeps live requests from its new pods, or from its old ones.
    pub(super) fn is_on_top(self, progress: &Progress) -> bool {
        match self.stage(progress) {
            Some(TrafficStage::OnTop | TrafficStage::Switched) => true,
            Some(TrafficStage::InPlace) => self.sides().is_some_and(|sides| sides.routing.is_diverting()),
            None => false,
        }
    }

    /// Whether the pods that it switched to are still on top, and some have no room, as after a scale-up under a quota.
    pub(super) fn lacks_room_on_top(self, progress: &Progress) -> bool {
        let is_held = self.seen.hold.is_some() && !self.seen.controls_its_pods();
        self.stage(progress) == Some(TrafficStage::Switched) && is_held && self.new_pods().unplaced > 0
    }

    /// A route that is refused in mid-step is left to the progress deadline, and anything else stops the rollout.
    pub(super) fn traffic_misfit(self) -> Option<Waiting> {
        let (rollout, progress) = (self.newest, &self.newest.progress);
        let step = rollout.next_step(progress)?;
        let is_left_behind = self.stage(progress) == Some(TrafficStage::InPlace) && self.sides().is_some();
        let misfit = misfit(self.context.situation, rollout.part, Some(&rollout.member.template))
            .filter(|misfit| !is_left_behind || matches!(misfit, Waiting::ReadFailed(_)))?;
        let is_timed = self.moves_in(step) && self.sides().is_some_and(|it| it.routing.service.is_some());
        (!is_timed || !matches!(misfit, Waiting::TrafficNotReady(_))).then_some(misfit)
    }

    /// A blue-green that is only keeping its old pods has succeeded, so the next version need not go back past it.
    pub(super) fn stop_keeping_old(self) -> Option<Draft> {
        let gate = self.newest.next_step(&self.newest.progress)?.gate().filter(|gate| gate.place == Place::KeepOld)?;
        let (mut turn, is_going_back) = (self.turn(), self.has_template(self.stable.revision()));
        let mut record = turn.progress.gate(&gate.id)?.clone();
        if is_going_back || turn.progress.is_cancelling() || turn.blindness().is_some() {
            return None;
        }
        record.reason = Some("a newer version arrived".to_owned());
        record.close(GateState::Skipped, turn.clock.now);
        turn.progress.set_gate(record);
        self.newest.during().for_each(|check| drop(turn.await_verdict(check)));
        Some(turn.into_draft())
    }

    /// Takes charge of the traffic once an earlier rollout's is back, and pins the Service.
    pub(super) fn take_traffic(self, turn: &mut Turn) -> Option<Work> {
        let (sides, seen, stage) = (self.sides()?, self.seen, self.stage(&turn.progress));
        // With only the new version serving, there is nothing for it to run on top of.
        let serves_alone = stage.is_none()
            && turn.progress.timers.overflow
            && self.new_pods().available > 0
            && self.stable_pods().available == 0;
        let is_on_top = self.begins_on_top() && !serves_alone && stage != Some(TrafficStage::InPlace);
        if stage.is_none() {
            let others = seen.pods_besides(self.stable.revision());
            let is_alone = seen.current
                && seen.controls_its_pods()
                && others.desired == 0
                && self.stable_pods().desired == seen.size;
            // If the stable version is broken, a fix could otherwise never start.
            let may_start =
                turn.progress.timers.overflow && is_on_top && self.new_pods().desired == 0 && sides.has_base();
            // Pods that serve in the stable ones' room would get no requests, and there is no room on top either.
            let gives_up = may_start && (self.stable_pods().unplaced == 0 || others.available == 0);
            if !gives_up && (sides.routing.is_steered() || is_on_top && !is_alone) {
                let waiting = Waiting::Preparing("taking an earlier version's pods back");
                let score = i64::from(self.stable_pods().available) - i64::from(others.desired);
                return Some(Work { moves: vec![self.split(self.all_stable(turn))], waiting, score: Some(score) });
            }
            self.set_stage(if is_on_top { TrafficStage::OnTop } else { TrafficStage::InPlace }, turn);
        }
        self.working_on(if is_on_top { sides.until_pinned() } else { Ok(()) }, Vec::new())
    }

    /// What has to happen to the traffic before a batch's pods may move.
    pub(super) fn before_batch(self, index: usize, turn: &mut Turn) -> Option<Work> {
        let sides = self.sides().filter(|_| self.newest.part.shift_of(index).is_none())?;
        self.set_stage(TrafficStage::InPlace, turn);
        let work = self.working_on(sides.leave_to_pods(), self.stay_on_top(turn))?;
        Some(Work { score: Some(-PODS_READY), ..work })
    }

    /// What has to happen to it once they are ready. `pods` keeps them as they are.
    pub(super) fn after_batch(self, index: usize, turn: &mut Turn, pods: Vec<Change>) -> Option<Work> {
        let (sides, new) = (self.sides().filter(|_| self.new_pods().desired > 0)?, self.newest.revision());
        let Some(shift) = self.newest.part.shift_of(index).filter(|_| self.is_on_top(&turn.progress)) else {
            // With every new pod unready and tolerated, there is nothing to point it at.
            return self.working_on(sides.preview(new), pods).filter(|_| self.new_pods().available > 0);
        };
        self.working_on(sides.shift(new, shift), pods)
    }

    /// For a batch that is done.
    pub(super) fn note_shift(self, index: usize, turn: &mut Turn) {
        let has_shifted = self.newest.part.shift_of(index).is_some_and(|shift| !shift.is_empty());
        if let Some(sides) =
            self.sides().filter(|_| has_shifted && self.new_pods().desired > 0 && self.is_on_top(&turn.progress))
        {
            let whose = self.newest.plan.of_member(&self.seen.workload);
            turn.note("TrafficShifted", format!("the new pods{whose} get {}", sides.routing.shift()));
        }
    }

    pub(super) fn switch(self, turn: &mut Turn) -> Option<Work> {
        self.stage(&turn.progress).filter(|stage| *stage == TrafficStage::OnTop)?;
        if let Some(sides) = self.sides().filter(|_| self.seen.size > 0) {
            if let Some(work) = self.working_on(self.switching(sides), self.stay_on_top(turn)) {
                return Some(work);
            }
            turn.note("Switched", format!("Service {} selects the new pods", sides.routing.steering.traffic.service));
        }
        self.set_stage(TrafficStage::Switched, turn);
        None
    }

    fn switching(self, sides: Sides) -> Flow {
        let (goal, new) = (self.goal_after(self.newest.plan.batch_count()), self.newest.revision());
        if !sides.is_serving(new) && self.new_pods().available + goal.tolerated < goal.new {
            let detail = format!("waiting to switch: {} of {} new pods ready", self.new_pods().available, goal.new);
            return Err(Pending { changes: Vec::new(), detail });
        }
        sides.switch(new, !self.newest.part.is_blue_green())
    }

    /// At a gate, or while another wave moves, traffic that has followed the pods down comes back with them.
    pub(super) fn regain_traffic(self, step: &Step, progress: &Progress) -> Vec<Change> {
        let is_standing = step.gate().is_some() || !self.moves_in(step) && self.batches_done(progress) > 0;
        let Some(sides) = self.sides().filter(|_| is_standing && !progress.is_finished()) else {
            return Vec::new();
        };
        let (new, last) = (self.newest.revision(), self.batches_done(progress).checked_sub(1));
        let flow = match (self.stage(progress), last.map(|last| self.newest.part.shift_of(last))) {
            _ if progress.is_cancelling() || self.new_pods().desired == 0 => Ok(()),
            (Some(TrafficStage::Switched), _) => self.switching(sides),
            (Some(TrafficStage::OnTop), Some(Some(shift))) => sides.shift(new, shift),
            (Some(TrafficStage::InPlace), Some(_)) => sides.preview(new),
            _ => Ok(()),
        };
        flow.err().map(|pending| pending.changes).unwrap_or_default()
    }

    /// Keeps the pods of the batches that are done.
    fn stay_on_top(self, turn: &mut Turn) -> Vec<Change> {
        let reached = self.goal_after(self.batches_done(&turn.progress)).new;
        self.split(self.dividing(self.seen.size, reached..=reached, turn))
    }

    fn working_on(self, flow: Flow, pods: Vec<Change>) -> Option<Work> {
        let Pending { changes, detail } = flow.err()?;
        Some(Work { moves: vec![changes, pods], waiting: Waiting::ShiftingTraffic(detail), score: Some(PODS_READY) })
    }
}
