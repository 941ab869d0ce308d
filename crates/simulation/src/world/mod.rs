//! One run: everything takes turns in a random order, and time jumps when nothing can move.

mod checks;
mod config;
mod disasters;
mod executor;
mod operator;
mod rules;
mod scheduler;
mod sites;
mod traffic;

use std::{fmt, sync::Arc};

use jiff::Timestamp;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use tranche_core::{goal::Goal, rollout::Rollout, traffic::Steering, workload::Observation};

use self::{
    checks::Run,
    executor::{Executor, deliver},
    operator::Operator,
    scheduler::{Scheduler, StoredPlan},
    sites::Site,
};
use crate::{
    case::{Case, Fault},
    checker::{Checker, Violation},
    model::{Cluster, Marks, Millis, Objects, Spec},
    tally::Tally,
    views::timestamp,
};

/// A run that has not settled this many steps after its script never will.
const MAX_STEPS: u32 = 60_000;
const STEP: Millis = 10;
const FAULT_RATE: f64 = 0.06;

/// What happened in a run. The values that it keeps make realistic input for other tests.
#[derive(Debug, Default, PartialEq)]
pub struct Story {
    pub lines: Vec<String>,
    /// Every version of every rollout that was stored.
    pub rollouts: Vec<Arc<Rollout>>,
    pub goals: Vec<Goal>,
    pub observations: Vec<Observation>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Failed {
    Conflict,
    /// It may have landed, or not.
    Unanswered,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Service {
    Scheduler,
    Executor,
}

pub(crate) struct World<'a> {
    pub(crate) case: &'a Case,
    pub(crate) rng: SmallRng,
    pub(crate) cluster: Cluster,
    pub(crate) plan: Option<Arc<StoredPlan>>,
    /// What the marks on the Services say. No case changes it.
    pub(crate) steering: Option<Steering>,
    pub(crate) rollouts: Vec<Arc<Rollout>>,
    pub(crate) check_pods: Vec<Run>,
    pub(crate) executor: Executor,
    /// The caches of the executor that is not in use.
    pub(crate) standby: Objects,
    pub(crate) leader: Scheduler,
    /// A scheduler that has lost the Lease, and how many turns it has before it notices.
    pub(crate) deposed: Option<(Scheduler, u32)>,
    pub(crate) operator: Operator,
    pub(crate) checker: Checker<'a>,
    /// Those of the members that are not in hand.
    sites: Vec<Site<'a>>,
    pub(crate) tally: &'a mut Tally,
    pub(crate) story: Option<&'a mut Story>,
    /// How often each actor gets a turn.
    weights: [u32; ACTOR_COUNT],
    faults: &'a [Fault],
    /// The service that dies at the end of this step.
    dying: Option<Service>,
    writes: u32,
}

/// Takes a turn, and says whether there was anything to do.
type Actor = fn(&mut World) -> bool;

const ACTOR_COUNT: usize = 20;
/// These get turns only in a case that has traffic, or a ConfigMap.
const TRAFFIC_ACTORS: [usize; 2] = [17, 18];
const CONFIG_ACTOR: usize = 19;

/// The controllers, the kubelet and the executor's watches, which each member has its own of.
const SITE_ACTORS: [usize; 8] = [0, 1, 2, 4, 5, 6, 15, CONFIG_ACTOR];

const ACTORS: [Actor; ACTOR_COUNT] = [
    |world| (0..world.cluster.objects.workloads.len()).any(|index| world.cluster.sync_workload(index)),
    |World { cluster, rng, faults, .. }| {
        let (sets, first) = (cluster.objects.sets.len(), rng.random_range(0..60));
        let may_report = !faults.contains(&Fault::StaleStatus) || rng.random_bool(0.25);
        (0..sets).any(|nth| cluster.sync_set((first + nth) % sets, may_report))
    },
    |world| world.cluster.run_kubelet(),
    |world| world.run_check_pods(),
    |World { executor, cluster, .. }| {
        deliver(&mut executor.seen.workloads, &cluster.objects.workloads, &mut executor.has_news)
    },
    |World { executor, cluster, .. }| deliver(&mut executor.seen.sets, &cluster.objects.sets, &mut executor.has_news),
    |World { executor, cluster, .. }| deliver(&mut executor.seen.pods, &cluster.objects.pods, &mut executor.has_news),
    |world| world.watch_check_pods(),
    |world| world.stream(),
    |world| world.leader.see_plan(&world.plan),
    |world| world.leader.see_rollouts(&world.rollouts),
    |world| world.schedule(),
    |world| world.schedule_deposed(),
    |world| world.flush(),
    |world| world.call(),
    |world| world.feed_standby(),
    |world| world.restore_next(),
    |world| world.sync_traffic(),
    |world| world.watch_traffic(),
    |world| world.watch_config(),
];

/// Runs a case to its end. With a `story`, everything that happens is added to it.
pub fn run(case: &Case, tally: &mut Tally, story: Option<&mut Story>) -> Result<(), Violation> {
    let companions = case.companions();
    let mut world = World {
        case,
        sites: companions.iter().map(Site::new).collect(),
        rng: SmallRng::seed_from_u64(!case.seed),
        cluster: Cluster::default(),
        plan: None,
        steering: None,
        rollouts: Vec::new(),
        check_pods: Vec::new(),
        executor: Executor::default(),
        standby: Objects::default(),
        leader: Scheduler::default(),
        deposed: None,
        operator: Operator::default(),
        checker: Checker::new(case),
        tally,
        story,
        weights: std::array::from_fn(|actor| {
            ((case.traffic.is_some() || !TRAFFIC_ACTORS.contains(&actor)) && (case.has_config || actor != CONFIG_ACTOR))
                .into()
        }),
        faults: &[],
        dying: None,
        writes: 0,
    };
    world.set_up()?;
    world.play()?;
    world.wind_down()?;
    world.at_each(|world| world.tally.absorb_checks(&world.checker.tally));
    Ok(())
}

impl World<'_> {
    pub(crate) fn now(&self) -> Timestamp {
        timestamp(self.cluster.now)
    }

    pub(crate) fn tell(&mut self, what: fmt::Arguments) {
        if let Some(story) = &mut self.story {
            story.lines.push(format!("{:8.2} {what}", self.cluster.now as f64 / 1000.0));
        }
    }

    pub(crate) fn strikes(&mut self, fault: Fault) -> bool {
        self.faults.contains(&fault) && self.rng.random_bool(FAULT_RATE)
    }

    /// Sends a request, with whatever faults the case has.
    pub(crate) fn write<T>(
        &mut self,
        by: Service,
        apply: impl FnOnce(&mut Self) -> Result<T, Failed>,
    ) -> Result<T, Failed> {
        self.writes += 1;
        let mut reply = None;
        let fault = if self.strikes(Fault::Refusal) {
            "refused requests"
        } else {
            reply = Some(apply(self));
            match (self.strikes(Fault::Crash), self.strikes(Fault::LostReply)) {
                (true, _) => {
                    self.dying = Some(if self.rng.random_bool(0.5) { by } else { Service::Scheduler });
                    "crashes"
                }
                (false, true) => "lost replies",
                _ if matches!(reply, Some(Err(_))) => "conflicts",
                _ => "answered writes",
            }
        };
        self.tally.add(fault);
        if fault != "answered writes" {
            self.tell(format_args!("  ({fault})"));
        }
        reply.filter(|_| matches!(fault, "conflicts" | "answered writes")).unwrap_or(Err(Failed::Unanswered))
    }

    fn set_up(&mut self) -> Result<(), Violation> {
        let mut is_installing = false;
        self.at_each(|world| {
            world.set_up_site();
            is_installing |= world.case.first_install.is_some();
        });
        if self.case.order().is_none() {
            self.apply_plan(false);
        }
        self.restart_executor();
        self.restart_scheduler();
        // A member that was running already is not held until it has been adopted.
        while is_installing && self.case.has_members() && self.rollouts.is_empty() && (self.take_step()? || self.jump())
        {
        }
        if is_installing { Ok(()) } else { self.settle() }
    }

    fn set_up_site(&mut self) {
        let (case, is_pair) = (self.case, self.case.order().is_some());
        let running = Spec { size: case.size, template: case.first_tag(), ..Spec::default() };
        self.cluster.objects.settings.data = case.has_config.then_some(0);
        if is_pair {
            self.cluster.add(case.shape, Spec { paused: true, ..running });
        }
        self.cluster.add(case.shape, running);
        match case.first_install {
            Some(template) => {
                let marks = Marks { is_planned: true, ..Marks::default() };
                self.cluster.create(0, Spec { template, ..running }, marks, false);
            }
            None => self.cluster.settle(),
        }
        let objects = &mut self.cluster.objects;
        (objects.pod_delay, objects.min_ready) = (case.pod_delay, case.min_ready);
        objects.has_disruption_budget = case.has_disruption_budget;
        self.standby = objects.clone();
        self.cluster.router.lag = case.traffic.map_or(0, |traffic| traffic.settle);
        self.fit_quota();
    }

    /// A quota is raised along with the size.
    pub(crate) fn fit_quota(&mut self) {
        let needed = self.case.spare_room.map(|spare| self.cluster.objects.lead().spec.size + spare);
        self.cluster.quota = self.cluster.quota.max(needed);
    }

    pub(crate) fn lose_executor(&mut self) {
        if self.faults.contains(&Fault::WarmFailover) { self.fail_over() } else { self.restart_executor() }
    }

    fn play(&mut self) -> Result<(), Violation> {
        self.faults = &self.case.faults;
        if self.faults.contains(&Fault::Lag) {
            self.weights =
                self.weights.map(|weight| if weight == 0 || self.rng.random_bool(0.3) { weight } else { 30 });
        }
        for (gap, action) in &self.case.script {
            let mut steps = 0;
            while steps < *gap {
                steps += match self.take_step()? {
                    true => 1,
                    false if self.jump() => 10,
                    false => break,
                };
            }
            self.perform_action(*action);
            self.end_step()?;
        }
        Ok(())
    }

    /// Without faults, everything must end. Then not even a restart may cause a write.
    fn wind_down(&mut self) -> Result<(), Violation> {
        self.faults = &[];
        self.settle()?;
        let is_held_up = self.case.has_members() && self.at_any(0, |it| it.checker.is_beyond_help(&it.cluster.objects));
        self.at_each(|World { checker, cluster, rollouts, plan, leader, case, .. }| {
            checker.on_end(&cluster.objects, rollouts, plan.as_ref().map(|_| &leader.waiting), is_held_up);
            checker.check_copies_at_end(&cluster.objects, rollouts, plan.is_some());
            if case.has_members() && plan.is_some() && !is_held_up {
                checker.check_ran_together(&cluster.objects, rollouts);
            }
        });
        let writes = self.writes;
        self.cluster.now += 3_600_000;
        self.restart_executor();
        self.restart_scheduler();
        self.settle()?;
        // A set that is refused pods is nudged again.
        if self.writes != writes && !self.cluster.objects.sets.iter().any(|set| set.is_refused) {
            self.checker.fail("stays still", format_args!("a restart after the end caused a write"));
        }
        self.verdict()
    }

    fn verdict(&mut self) -> Result<(), Violation> {
        (0..=self.sites.len()).try_for_each(|member| self.at(member, |world| world.checker.verdict()))
    }

    /// One line of a story.
    fn picture(&mut self) -> String {
        let mut sites = Vec::new();
        self.at_each(|world| sites.push(world.cluster.objects.to_string()));
        sites.join("  |  ")
    }

    fn give_turn(&mut self, actor: usize) -> bool {
        if self.sites.is_empty() || !SITE_ACTORS.contains(&actor) {
            return ACTORS[actor](self);
        }
        let first = self.rng.random_range(0..=self.sites.len());
        self.at_any(first, ACTORS[actor])
    }

    fn settle(&mut self) -> Result<(), Violation> {
        for _ in 0..MAX_STEPS {
            if !(self.take_step()?
                || self.is_scripted() && self.at_any(0, Self::unblock)
                || self.jump()
                || self.lift_quota())
            {
                return Ok(());
            }
        }
        self.checker.fail("settles", format_args!("still moving, with {:?}", self.leader.waiting));
        self.checker.verdict()
    }

    /// Whether the script has begun. Before that, a pair has no plan and nobody need act.
    fn is_scripted(&self) -> bool {
        self.plan.is_some() || self.checker.is_plan_deleted()
    }

    /// Gives a turn to one actor that has something to do, if any has.
    fn take_step(&mut self) -> Result<bool, Violation> {
        let mut weights = self.weights;
        let mut total: u32 = weights.iter().sum();
        while total > 0 {
            let mut ticket = self.rng.random_range(0..total);
            let holder =
                weights.iter().position(|weight| ticket.checked_sub(*weight).map(|rest| ticket = rest).is_none());
            let actor = holder.unwrap_or_default();
            let before = self.story.is_some().then(|| self.picture());
            if self.give_turn(actor) {
                if let Some(after) = before.and_then(|before| Some(self.picture()).filter(|it| *it != before)) {
                    self.tell(format_args!("    {after}"));
                }
                self.cluster.now += STEP;
                return self.end_step().map(|()| true);
            }
            total -= std::mem::take(&mut weights[actor]);
        }
        if !self.at_any(0, |world| world.cluster.is_frozen()) {
            self.at_each(|world| world.checker.on_quiet(&world.cluster, &world.rollouts, &world.leader.waiting));
        }
        self.verdict().map(|()| false)
    }

    fn end_step(&mut self) -> Result<(), Violation> {
        match self.dying.take() {
            Some(Service::Scheduler) => self.restart_scheduler(),
            Some(Service::Executor) => self.lose_executor(),
            None => {}
        }
        self.cluster.run_router();
        self.compare_members();
        self.at_each(|World { checker, cluster, rollouts, .. }| {
            checker.on_step(&cluster.objects, rollouts);
            checker.check_exposure(cluster, rollouts);
            for change in std::mem::take(&mut cluster.changes) {
                checker.on_pod_change(change, cluster, rollouts);
            }
        });
        self.verdict()
    }

    /// Goes to the next timer, if there is one.
    fn jump(&mut self) -> bool {
        let wakes =
            [self.leader.wake, self.executor.following.settles_at].map(|it| Some(it?.as_millisecond().unsigned_abs()));
        let mut of_cluster = vec![self.cluster.next_router_timer()];
        self.at_each(|world| of_cluster.push(world.cluster.next_pod_timer()));
        let next = self.check_pods.iter().map(|run| run.timer).chain(wakes).chain(of_cluster).flatten().min();
        self.cluster.now = self.cluster.now.max(next.unwrap_or(0));
        self.cluster.run_router();
        next.is_some()
    }
}
