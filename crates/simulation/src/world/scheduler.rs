//! The scheduler: a cache that lags, the real decisions and reconciler, and conditional records.

use std::{collections::BTreeMap, sync::Arc};

use futures::FutureExt;
use jiff::Timestamp;
use tranche_core::{
    checks::{Call, CheckPod, DeployerDefaults, Reply},
    drivers::Next,
    goal::Goal,
    notice::Notice,
    plan::Plan,
    policy::Rules,
    progression::{Actions, Course, Decision, Situation, Stored, decide, sweep},
    reconcile::{Port, Reconciler, Then, View},
    rollout::{Cause, History, Progress, Rollout, RolloutSpec},
    traffic::Routing,
    waiting::Waiting,
    workload::{Observation, Revision, Stillness, Version, WorkloadRef},
};

use super::{Failed, Service, World, executor::Executor};
use crate::{
    model::Tag,
    views::{NAMESPACE, PLAN, member_of},
};

pub(crate) struct StoredPlan {
    pub(crate) uid: String,
    pub(crate) plan: Plan,
}

#[derive(Clone, Default)]
pub(crate) struct Scheduler {
    pub(crate) plan: Option<Arc<StoredPlan>>,
    pub(crate) rules: Rules,
    /// The rollouts as it last saw them stored. Each `Arc` stands for a resource version.
    stored: Vec<Arc<Rollout>>,
    /// The same, with any progress that it has yet to store.
    pub(crate) rollouts: Vec<Arc<Rollout>>,
    workloads: Vec<Arc<Observation>>,
    routings: Vec<Arc<Routing>>,
    pods: Vec<Arc<CheckPod>>,
    /// The calls that have yet to be answered.
    pub(crate) calls: Vec<Call>,
    pub(crate) replies: BTreeMap<String, Reply>,
    deployers: DeployerDefaults,
    pub(crate) observed_since: Timestamp,
    /// Something has happened since its last turn.
    pub(crate) is_due: bool,
    pub(crate) wake: Option<Timestamp>,
    pub(crate) waiting: Option<Waiting>,
    /// Its last step was answered, by the same executor, so its observations include all that it has had written.
    pub(crate) is_sure: bool,
    reconciler: Reconciler,
    stillness: Stillness,
    /// A command has made its writes, and waits for its rollout.
    pub(crate) is_commanded: bool,
}

impl Scheduler {
    pub(crate) fn situation(&self, now: Timestamp) -> Situation<'_> {
        Situation {
            namespace: NAMESPACE,
            name: PLAN,
            stored: self.plan.as_deref().map(|StoredPlan { uid, plan }| Stored { uid, plan: Ok(plan), origin: None }),
            rules: &self.rules,
            history: History(&self.rollouts),
            workloads: &self.workloads,
            routings: &self.routings,
            pods: &self.pods,
            replies: &self.replies,
            deployers: &self.deployers,
            rival: None,
            hold_installed: true,
            observed_since: self.observed_since,
            stillness: if self.is_commanded { Stillness::LONG } else { self.stillness },
            now,
        }
    }

    pub(crate) fn see_plan(&mut self, plan: &Option<Arc<StoredPlan>>) -> bool {
        let is_behind = self.plan.as_ref().map(Arc::as_ptr) != plan.as_ref().map(Arc::as_ptr);
        if is_behind {
            (self.plan, self.is_due) = (plan.clone(), true);
        }
        is_behind
    }

    pub(crate) fn see_rollouts(&mut self, stored: &[Arc<Rollout>]) -> bool {
        if self.stored.iter().map(Arc::as_ptr).eq(stored.iter().map(Arc::as_ptr)) {
            return false;
        }
        let numbers: Vec<u32> = self.stored.iter().chain(stored).map(|rollout| rollout.number).collect();
        numbers.into_iter().for_each(|number| self.learn(number, stored));
        true
    }

    fn learn(&mut self, number: u32, stored: &[Arc<Rollout>]) {
        let find = |list: &[Arc<Rollout>]| list.iter().find(|rollout| rollout.number == number).cloned();
        let latest = find(stored);
        if latest.as_ref().map(Arc::as_ptr) == find(&self.stored).as_ref().map(Arc::as_ptr) {
            return;
        }
        for list in [&mut self.stored, &mut self.rollouts] {
            list.retain(|rollout| rollout.number != number);
            list.extend(latest.clone());
            list.sort_by_key(|rollout| rollout.number);
        }
        self.is_due = true;
    }
}

impl World<'_> {
    pub(crate) fn restart_scheduler(&mut self) {
        let rules = self.leader.rules.clone();
        self.leader = Scheduler { rules, observed_since: self.now(), is_due: true, ..Scheduler::default() };
        self.leader.see_plan(&self.plan);
        self.leader.see_rollouts(&self.rollouts);
        self.executor.has_news = true;
        self.stream();
        self.at_each(|world| world.checker.on_forgotten_replies());
    }

    /// Gives the leader the executor's observations.
    pub(crate) fn stream(&mut self) -> bool {
        let mut has_news = false;
        self.at_each(|world| has_news |= std::mem::take(&mut world.executor.has_news));
        if has_news {
            self.leader.workloads.clear();
            self.at_each(|World { executor: Executor { seen, .. }, leader, .. }| {
                leader
                    .workloads
                    .extend((0..seen.workloads.len()).filter_map(|index| seen.observe(index).map(Arc::new)));
            });
            self.at(0, |world| {
                world.leader.pods = world.executor.check_pods.iter().cloned().map(Arc::new).collect();
                world.leader.routings = Vec::from_iter(world.routing().map(Arc::new));
            });
            let (now, Scheduler { stillness, workloads, is_due, .. }) = (self.now(), &mut self.leader);
            stillness.note(0, |_| true, workloads.iter().map(AsRef::as_ref), now);
            *is_due = true;
        }
        has_news
    }

    /// One decision, and the first thing that it asks for.
    pub(crate) fn schedule(&mut self) -> bool {
        let now = self.now();
        if !std::mem::take(&mut self.leader.is_due) && self.leader.wake.is_none_or(|wake| wake > now) {
            return false;
        }
        let decision = self.decide();
        self.leader.wake = decision.wake;
        self.leader.is_due |= self.act(&decision, !self.leader.is_sure) != Ok(Then::Rest);
        true
    }

    /// A turn of the scheduler that has lost the Lease. The executor refuses it, but the API server does not.
    pub(crate) fn schedule_deposed(&mut self) -> bool {
        let Some((mut deposed, turns)) = self.deposed.take() else { return false };
        std::mem::swap(&mut self.leader, &mut deposed);
        let decision = self.decide();
        if !matches!(&decision.course, Course::Act(actions) if !actions.goals.is_empty()) {
            // It reads the winner of a conflict, and by then its stream has moved on too.
            if self.act(&decision, false) == Err(Failed::Conflict) {
                self.executor.has_news = true;
                self.stream();
            }
            self.executor.has_news = true;
        }
        std::mem::swap(&mut self.leader, &mut deposed);
        self.deposed = (turns > 1).then_some((deposed, turns - 1));
        true
    }

    fn decide(&self) -> Decision {
        let leader = &self.leader;
        let is_label_in_use = leader.plan.is_some() || !leader.rollouts.is_empty();
        let is_claim_in_use = leader.rollouts.iter().any(|rollout| !rollout.progress.is_settled());
        let is_swept = |seen: &&Arc<Observation>| !is_label_in_use || seen.claim.is_some() && !is_claim_in_use;
        let mut sweeps =
            leader.workloads.iter().filter(is_swept).map(|seen| sweep(seen, is_label_in_use, is_claim_in_use));
        let Some(goal) = sweeps.find_map(|sweep| sweep.goal) else { return decide(&leader.situation(self.now())) };
        let course = Course::Act(Actions { goals: vec![goal], ..Actions::default() });
        Decision { course, waiting: None, warning: None, wake: None }
    }

    fn act(&mut self, decision: &Decision, may_be_behind: bool) -> Result<Then, Failed> {
        if !decision.records() && decision.waiting != self.leader.waiting {
            self.tell(format_args!("waiting: {:?}", decision.waiting));
            self.leader.waiting.clone_from(&decision.waiting);
        }
        let mut reconciler = std::mem::take(&mut self.leader.reconciler);
        let known = self.leader.clone();
        let view = View { situation: known.situation(self.now()), outage: None, may_be_behind };
        let then = at_once(reconciler.act(self, &view, decision));
        self.leader.reconciler = reconciler;
        then
    }

    /// Stores any progress that was deferred.
    pub(crate) fn flush(&mut self) -> bool {
        let mut pairs = self.leader.rollouts.iter().zip(&self.leader.stored);
        let Some((ahead, _)) = pairs.find(|(ahead, stored)| !Arc::ptr_eq(ahead, stored)) else { return false };
        self.store(ahead.number, ahead.progress.clone()).ok();
        true
    }

    /// Like the real one, it reads the winner after a conflict.
    fn write_rollout(
        &mut self,
        number: u32,
        apply: impl FnOnce(&mut Self) -> Result<(), Failed>,
    ) -> Result<(), Failed> {
        let result = self.write(Service::Scheduler, apply);
        if result != Err(Failed::Unanswered) {
            self.leader.learn(number, &self.rollouts);
        }
        result
    }

    pub(crate) fn store(&mut self, number: u32, progress: Progress) -> Result<(), Failed> {
        let Progress { batches_done, gates, .. } = &progress;
        let (phase, reason, settled) = (progress.phase(), progress.outcome(), progress.is_settled());
        let (gates, traffic) = (Vec::from_iter(gates.iter().map(|gate| gate.state)), progress.traffic.clone());
        self.tell(format_args!(
            "record {number}: {phase} {reason:?}, {batches_done} done, {gates:?}, {traffic:?}, settled {settled}"
        ));
        let known =
            self.leader.stored.iter().find(|rollout| rollout.number == number).cloned().ok_or(Failed::Conflict)?;
        self.write_rollout(number, |world| {
            let at = world.rollouts.iter().position(|rollout| Arc::ptr_eq(rollout, &known)).ok_or(Failed::Conflict)?;
            world.rollouts[at] = Arc::new(with_progress(&known, progress).ok_or(Failed::Conflict)?);
            world.story.iter_mut().for_each(|story| story.rollouts.push(world.rollouts[at].clone()));
            world.at_each(|world| world.checker.on_record(&known, &world.rollouts[at], &world.cluster));
            if let Some(outcome) = world.rollouts[at].progress.outcome().filter(|_| !known.progress.is_finished()) {
                world.tally.add(outcome.into());
            }
            Ok(())
        })
    }
}

/// Nothing here ever waits, since time is virtual.
pub(super) fn at_once<T>(work: impl Future<Output = Result<T, Failed>>) -> Result<T, Failed> {
    work.now_or_never().unwrap_or(Err(Failed::Unanswered))
}

impl Port for World<'_> {
    type Error = Failed;

    async fn reread(&mut self) -> Result<(), Failed> {
        self.leader.is_sure = true;
        World::reread(self);
        Ok(())
    }

    async fn has_plan(&mut self, uid: &str) -> Result<bool, Failed> {
        self.leader.see_plan(&self.plan);
        Ok(self.plan.as_ref().is_some_and(|plan| plan.uid == uid))
    }

    async fn record(&mut self, rollout: &Rollout, progress: &Progress) -> Result<(), Failed> {
        self.checker.on_progress(rollout, progress, self.cluster.now);
        self.store(rollout.number, progress.clone())
    }

    fn defer(&mut self, rollout: &Rollout, progress: &Progress) {
        self.checker.on_progress(rollout, progress, self.cluster.now);
        let ahead = self.leader.rollouts.iter_mut().filter(|known| known.number == rollout.number);
        ahead.for_each(|known| Arc::make_mut(known).progress = progress.clone());
    }

    fn keep_calls(&mut self, wanted: &[Call]) {
        let Scheduler { calls, replies, .. } = &mut self.leader;
        replies.retain(|id, _| wanted.iter().any(|call| call.id == *id));
        *calls = wanted.iter().filter(|call| !replies.contains_key(&call.id)).cloned().collect();
        calls.sort_by(|one, other| one.id.cmp(&other.id));
    }

    fn post(&mut self, notice: &Notice) {
        self.tell(format_args!("notice: {}", notice.reason()));
    }

    async fn step(&mut self, goal: &Goal) -> Result<Next<()>, Failed> {
        let member = goal.changes.first().map_or(0, |change| member_of(&change.workload()));
        let next = self.at(member, |world| World::step(world, goal));
        self.leader.is_sure &= next != Err(Failed::Unanswered);
        next
    }

    async fn read_version(&mut self, _: &WorkloadRef, revision: &Revision) -> Result<Version, Failed> {
        self.read_workloads();
        Ok(Version { revision: revision.clone(), template: Some(Tag::of(revision).template().clone()) })
    }

    async fn create(&mut self, spec: RolloutSpec) -> Result<(), Failed> {
        let tags: Vec<_> = spec.targets.iter().map(|target| (target.idle, Tag::of(&target.revision))).collect();
        self.tell(format_args!("create {}: {:?} of {tags:?}", spec.number, spec.cause));
        self.write_rollout(spec.number, |world| {
            let at = world.rollouts.binary_search_by_key(&spec.number, |it| it.number).err().ok_or(Failed::Conflict)?;
            let uid = world.cluster.next_number().to_string();
            let rollout = Rollout::new(uid, world.now(), spec, Progress::default()).map_err(|_| Failed::Conflict)?;
            world.tally.add(if rollout.is_gated() { "releases" } else { "adoptions and rollbacks" });
            if rollout.cause == Cause::Install {
                world.tally.add("first installs");
            }
            if rollout.is_gated() && rollout.members.iter().filter(|member| member.idle.is_none()).count() > 1 {
                world.tally.add("releases of several members");
            }
            world.compare_members();
            world.at_each(|world| world.checker.on_create(&rollout, &world.cluster.objects));
            world.rollouts.insert(at, Arc::new(rollout));
            Ok(())
        })
    }

    async fn prune(&mut self, name: &str) -> Result<(), Failed> {
        self.tell(format_args!("prune {name}"));
        let Some(known) = self.leader.stored.iter().find(|it| it.id.name == name).cloned() else { return Ok(()) };
        self.write_rollout(known.number, |world| {
            world.compare_members();
            world.rollouts.retain(|rollout| rollout.id != known.id);
            world.at_each(|world| world.cluster.free_sets_of(known.id.uid.parse().unwrap_or_default()));
            world.stop_check_pods(|pod| pod.owners.contains(&known.id.uid));
            Ok(())
        })
    }
}

/// The rollout as it reads once `progress` is stored. What a deployer has asked for makes its batches.
fn with_progress(rollout: &Rollout, progress: Progress) -> Option<Rollout> {
    if progress.asked == rollout.progress.asked {
        return Some(Rollout { progress, ..rollout.clone() });
    }
    Rollout::new(rollout.id.uid.clone(), rollout.created, rollout.spec(), progress).ok()
}
