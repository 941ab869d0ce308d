//! What people, autoscalers and bad luck do to a release.

use std::sync::Arc;

use rand::RngExt;
use tranche_core::{
    drivers::deployment::HoldLabel,
    plan::Plan,
    progression::{Undo, check_keep, check_restart, retry, undo},
    reconcile::start_for,
    rollout::{Act, Command, Keep, Outcome, Phase, Rollout},
    waiting::Waiting,
};

use super::{
    Failed, World,
    disasters::Saved,
    scheduler::{StoredPlan, at_once},
};
use crate::{
    case::{Action, MAX_MEMBERS},
    model::{Millis, Pod, PodState, Spec, Tag, Workload},
    views::{FIRST_PLAN_UID, PLAN, member_of},
};

/// What the operator remembers.
#[derive(Default)]
pub(crate) struct Operator {
    /// The rollout and the gate that last asked for an approval.
    last_asked: Option<(u32, String)>,
    /// The member that things are being done to.
    member: usize,
    last_released: [Tag; MAX_MEMBERS],
    restarts: u8,
    /// How many markers of its own Tranche has made up, for each member.
    pub(crate) markers: [u8; MAX_MEMBERS],
    pub(crate) metrics_down_until: Millis,
    pub(crate) has_orphaned: [bool; MAX_MEMBERS],
    /// What has yet to be restored.
    pub(crate) backup: Vec<Saved>,
}

impl World<'_> {
    pub(crate) fn perform_action(&mut self, action: Action) {
        self.tell(format_args!("== {action:?}"));
        let newest = self.leader.rollouts.last().cloned();
        let number = newest.as_ref().map_or(0, |rollout| rollout.number);
        let is_broken = |rollout: &Rollout| rollout.members.iter().any(|it| !Tag::of(&it.revision).is_healthy());
        let is_absent = self.at_any(0, |world| world.cluster.objects.lead().uid.is_none());
        match action {
            Action::TurnTo(member) => self.operator.member = member,
            Action::Release(tag) if self.case.order().is_some() => self.start_pair(tag),
            Action::Freeze(is_frozen) => self.at(0, |world| world.freeze(is_frozen)),
            Action::Crowd(is_crowded) => self.at(0, |world| world.crowd(is_crowded)),
            // People wait for a restore to be over.
            _ if self.plan.is_none() || !self.operator.backup.is_empty() => {}
            Action::CreateWorkload { .. } => self.at(self.operator.member, |world| world.act_on_workload(action)),
            _ if is_absent => {}
            Action::Restore { has_statuses } => self.lose_cluster(has_statuses),
            Action::BlindMetrics => self.operator.metrics_down_until = self.cluster.now + 100_000,
            Action::KillCheckPod => self.stop_check_pods(|_| true),
            Action::Approve => self.approve(),
            Action::Pause => drop(self.steer(number, &Command::Pause)),
            Action::Resume => drop(self.steer(number, &Command::Resume)),
            Action::Abort => drop(self.steer(number, &Command::Abort)),
            // At size 0 nothing would stop a broken version from becoming the stable one.
            Action::Promote | Action::Override if newest.as_deref().is_some_and(is_broken) => {}
            Action::Promote => drop(self.steer(number, &Command::Promote)),
            Action::Override => drop(self.steer(number, &Command::Override)),
            Action::Retry | Action::Undo => self.start_by_command(action),
            Action::Restart => self.restart_pods(),
            Action::PausePlan(is_paused) => self.apply_plan(is_paused),
            Action::DeletePlan(keep) => self.delete_plan(keep),
            Action::KillScheduler => self.restart_scheduler(),
            Action::KillExecutor => self.lose_executor(),
            Action::Depose => {
                self.deposed = Some((self.leader.clone(), 8));
                self.restart_scheduler();
            }
            _ => self.at(self.operator.member, |world| world.act_on_workload(action)),
        }
    }

    fn act_on_workload(&mut self, action: Action) {
        let (member, Workload { uid, marks, shape, .. }) = (self.member(), self.cluster.objects.lead());
        // A member with no pods goes along untried, so a broken version would become the stable one.
        let has_broken_release = |(_, it): &(u32, Action)| matches!(it, Action::Release(tag) if !tag.is_healthy());
        match action {
            Action::CreateWorkload { is_labelled } if uid.is_none() => self.create_workload(is_labelled),
            Action::DeleteWorkload { is_orphaning } if !shape.kind.owns_pods() => self.delete_workload(is_orphaning),
            Action::Revert | Action::Reapply | Action::PauseWorkload(_) if self.case.order().is_some() => {}
            Action::Release(_) | Action::Reapply | Action::Revert if self.case.has_config => self.apply_config(action),
            Action::Release(tag) => {
                self.operator.last_released[member] = tag;
                self.set_template(tag);
            }
            Action::Reapply => self.set_template(self.operator.last_released[member]),
            Action::Revert => {
                let success = self.rollouts.iter().rfind(|it| {
                    it.progress.phase() == Phase::Complete && it.progress.outcome() != Some(Outcome::Tested)
                });
                self.set_template(success.map_or(Tag(0), |rollout| Tag::released_by(rollout, member)));
            }
            // With no pods to try, any first version is installed.
            Action::Scale(0) if !self.checker.has_stable => {}
            Action::Scale(0) if self.case.has_members() && self.case.script.iter().any(has_broken_release) => {}
            Action::Scale(size) => {
                self.checker.on_scale(size);
                self.cluster.edit(0, |spec| spec.size = size);
                self.fit_quota();
            }
            Action::KillPod(nth) => self.disrupt(nth, 0, PodState::StoppingUntil),
            Action::FlapPod(nth) => self.disrupt(nth, 0, PodState::BlinkingUntil),
            Action::FlapAll => {
                (0..self.cluster.objects.pods.len()).for_each(|nth| self.disrupt(nth, 10_000, PodState::BlinkingUntil))
            }
            Action::BreakPod(nth) => self.disrupt(nth, 0, |_| PodState::Broken),
            Action::FreezeControllers => self.cluster.frozen_until = self.cluster.now + 15_000,
            Action::PauseWorkload(_) if shape.kind.owns_pods() && marks.hold != Some(HoldLabel::User) => {}
            Action::PauseWorkload(is_paused) => {
                self.cluster.edit(0, |spec| (spec.paused, spec.partition) = (is_paused, 0))
            }
            _ => {}
        }
    }

    pub(crate) fn apply_plan(&mut self, is_paused: bool) {
        match Plan::from_json(&self.case.plan(is_paused)) {
            Ok(plan) => {
                let uid = self.plan.as_ref().map_or(FIRST_PLAN_UID.to_string(), |stored| stored.uid.clone());
                let plan = self.put_under_policy(plan);
                self.steering = plan.members.lead().steering(PLAN);
                self.plan = Some(Arc::new(StoredPlan { uid, plan }));
            }
            Err(faults) => self.checker.fail("the case is valid", format_args!("{faults:?}")),
        }
    }

    /// Applies manifests whose ConfigMap alone changes. That puts back the template's reference to it too.
    fn apply_config(&mut self, action: Action) {
        let member = self.member();
        if let Action::Release(tag) = action {
            self.operator.last_released[member] = tag;
        }
        let data = if action == Action::Revert {
            self.checker.stable_data(&self.rollouts)
        } else {
            self.operator.last_released[member].0
        };
        self.edit_config(data);
        self.cluster.edit(0, |spec| spec.copy = None);
    }

    fn set_template(&mut self, tag: Tag) {
        self.at_each(|world| world.checker.on_template_change());
        self.cluster.edit(0, |spec| spec.template = tag);
    }

    fn start_pair(&mut self, template: Tag) {
        self.cluster.edit(0, |spec| *spec = Spec { template, size: self.case.size, ..*spec });
        self.apply_plan(false);
    }

    fn disrupt(&mut self, nth: usize, longer: Millis, state: fn(Millis) -> PodState) {
        let (state, pods) = (state(self.cluster.soon() + longer), &mut self.cluster.objects.pods);
        let Some(pod) = nth.checked_rem(pods.len()).map(|at| &mut pods[at]) else { return };
        // Only a pod that has served can blink.
        if pod.is_wanted() && (pod.has_served() || !matches!(state, PodState::BlinkingUntil(_))) {
            pod.state = state;
            self.checker.on_disruption(state);
        }
    }

    fn approve(&mut self) {
        if let (Some(Waiting::Gate(wait)), Some(rollout)) = (&self.leader.waiting, self.leader.rollouts.last())
            && wait.is_for_approval()
        {
            self.operator.last_asked = Some((rollout.number, wait.gate.clone()));
        }
        if let Some((number, gate)) = self.operator.last_asked.clone() {
            self.steer(number, &Command::Approve(gate)).ok();
        }
    }

    /// A refusal counts as a conflict.
    pub(crate) fn steer(&mut self, number: u32, command: &Command) -> Result<(), Failed> {
        let rollout = self.leader.rollouts.last().filter(|it| it.number == number).ok_or(Failed::Conflict)?.clone();
        self.at_each(|world| world.checker.on_command(&rollout, command));
        let act = Act { user: "operator".to_owned(), time: self.now(), reason: None };
        let is_plan_paused = self.leader.plan.as_ref().is_some_and(|stored| stored.plan.is_paused);
        let progress = rollout.steer(command, act, is_plan_paused).map_err(|_| Failed::Conflict)?;
        if progress == rollout.progress { Ok(()) } else { self.store(number, progress) }
    }

    /// Before such a command the scheduler reads afresh, and does what it can.
    fn catch_up(&mut self) {
        self.leader.see_plan(&self.plan);
        self.read_workloads();
        (0..50).take_while(|_| self.schedule()).count();
    }

    fn start_by_command(&mut self, action: Action) {
        self.catch_up();
        let situation = self.leader.situation(self.now());
        let start = match action {
            Action::Retry => retry(&situation, situation.history.newest()).ok(),
            _ => match undo(&situation, None) {
                Ok(Undo::Start(start)) => Some(*start),
                Ok(Undo::Unchanged) | Err(_) => None,
            },
        };
        if let Some(start) = start {
            self.at_each(|world| world.checker.on_choice());
            at_once(start_for(self, start, None)).ok();
        }
    }

    fn restart_pods(&mut self) {
        self.catch_up();
        // The last marker is kept for the restart that takes pods off copies.
        let most = Tag::MAX_RESTARTS - u8::from(self.case.has_config);
        if self.operator.restarts < most && check_restart(&self.leader.situation(self.now())).is_ok() {
            self.operator.restarts += 1;
            self.at_each(|world| {
                world.checker.on_restart(world.operator.restarts);
                world.set_template(world.cluster.objects.lead().spec.template.marked(world.operator.restarts));
            });
            if self.case.has_members() {
                self.leader.is_commanded = true;
                self.catch_up();
                (self.leader.is_commanded, self.leader.is_due) = (false, true);
            }
        }
    }

    fn delete_plan(&mut self, keep: Option<Keep>) {
        if keep.is_some() {
            self.catch_up();
            let situation = self.leader.situation(self.now());
            let (Ok(keep), Some(newest)) = (check_keep(&situation, keep), situation.history.newest()) else { return };
            let mut progress = newest.progress.clone();
            progress.commands.keep = keep;
            if self.store(newest.number, progress).is_err() {
                return;
            }
        }
        self.at_each(|world| world.checker.on_plan_deleted(keep, world.cluster.objects.lead().spec.template));
        self.plan = None;
    }

    /// Does what the status asks of people, so that everything can end. Says whether there was anything.
    pub(crate) fn unblock(&mut self) -> bool {
        let Spec { size, paused, partition, .. } = self.cluster.objects.lead().spec;
        // While it has the plan's label, the hold pauses it again.
        let is_worth_trying = !self.checker.is_taken_over || !self.cluster.objects.lead().marks.is_planned;
        let is_left_paused = self.case.order().is_none() && (paused || partition > 0) && is_worth_trying;
        let is_ailing = |pod: &Pod| pod.state == PodState::Broken && pod.tag.is_healthy();
        let is_another_absent = self.at_any(0, |world| world.cluster.objects.lead().uid.is_none());
        let action = match &self.leader.waiting {
            _ if let Some(nth) = self.cluster.objects.pods.iter().position(is_ailing) => {
                self.disrupt(nth, 0, PodState::StoppingUntil);
                return true;
            }
            _ if self.cluster.objects.lead().uid.is_none() => {
                self.create_workload(false);
                return true;
            }
            _ if self.plan.is_none() && is_left_paused && self.cluster.next_pod_timer().is_none() => {
                self.tell(format_args!("== resume without a plan"));
                self.checker.is_taken_over = true;
                self.cluster.edit(0, |spec| (spec.paused, spec.partition) = (false, 0));
                return true;
            }
            Some(Waiting::Frozen(_)) if self.leader.rules.freeze.is_some() => Action::Freeze(false),
            Some(Waiting::Queued { .. }) if self.leader.rules.place.is_some() => Action::Crowd(false),
            _ if self.plan.is_none() => return false,
            _ if is_another_absent => return false,
            Some(Waiting::Gate(wait)) if wait.is_for_approval() => Action::Approve,
            Some(Waiting::Paused(_)) => Action::Resume,
            Some(Waiting::PlanPaused) => Action::PausePlan(false),
            Some(Waiting::WorkloadPaused(paused)) if member_of(paused) == self.member() => Action::PauseWorkload(false),
            Some(Waiting::FailureHeld { .. }) => Action::Abort,
            Some(Waiting::RestoredFromBackup { .. }) => {
                if self.rng.random_bool(0.5) {
                    Action::Retry
                } else {
                    Action::Undo
                }
            }
            _ if size == 0 && self.case.order().is_none() => Action::Scale(2),
            _ => return false,
        };
        self.operator.member = self.member();
        self.at(0, |world| world.perform_action(action));
        true
    }
}
