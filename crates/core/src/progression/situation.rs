//! What a decision is made from.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;

use crate::{
    checks::{CheckPod, DeployerDefaults, Reply},
    goal::{Change, Goal},
    plan::{Part, Plan},
    policy::Rules,
    rollout::{Entry, History, Rollout, Stage},
    traffic::Routing,
    workload::{ObjectId, Observation, Origin, Stillness, WorkloadRef},
};

/// All that is known about one plan at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    /// `None` once the plan is deleted. Its rollouts outlive it until its workload has been let go.
    pub stored: Option<Stored<'a>>,
    pub rules: &'a Rules,
    pub history: History<'a>,
    /// Those of the workloads named by the plan, its newest rollout and its routings that exist.
    pub workloads: &'a [Arc<Observation>],
    /// The Services and routes that it steers, or did.
    pub routings: &'a [Arc<Routing>],
    /// The pods of its rollouts' gates and deployers.
    pub pods: &'a [Arc<CheckPod>],
    /// How the calls that the last decision asked for went, by id.
    pub replies: &'a BTreeMap<String, Reply>,
    pub deployers: &'a DeployerDefaults,
    /// A member that another plan releases too, and that plan, which goes first.
    pub rival: Option<(&'a WorkloadRef, &'a str)>,
    pub hold_installed: bool,
    /// Since when workloads have been observed without a break. No deadline counts the time before.
    pub observed_since: Timestamp,
    /// Only a plan with `gather` needs it.
    pub stillness: Stillness,
    pub now: Timestamp,
}

#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    pub uid: &'a str,
    /// The plan with what its policies add, or what is wrong with it.
    pub plan: Result<&'a Plan, &'a str>,
    /// For a pair, who applied the plan, and why.
    pub origin: Option<&'a Origin>,
}

impl<'a> Situation<'a> {
    pub fn observation(&self, workload: &WorkloadRef) -> Option<&'a Observation> {
        self.workloads.iter().map(Arc::as_ref).find(|observation| observation.workload == *workload)
    }

    pub(super) fn live_plan(&self) -> Option<&'a Plan> {
        self.stored?.plan.ok()
    }

    /// All who are known to have a hand in a rollout: in any of its members, or in a try that it carries on from.
    pub fn releasers(&self, rollout: &'a Rollout) -> Vec<&'a str> {
        let earlier = self.history.newest_first().filter(|other| other.number < rollout.number);
        let tries = earlier.take_while(|other| !other.has_succeeded()).chain([rollout]);
        let moving = rollout.entries().filter(|entry| entry.moves());
        let changers =
            moving.filter_map(|entry| self.observation(&entry.member.workload)?.origin.as_ref()?.user.as_deref());
        tries.filter_map(|it| Some(it.requested.as_ref()?.user.as_str())).chain(changers).collect()
    }

    /// The routing of a member's Service, under whichever settings it is followed.
    pub(crate) fn routing_of(&self, part: &Part) -> Option<&'a Routing> {
        let service = &part.traffic.as_ref()?.service;
        self.routings.iter().map(Arc::as_ref).find(|routing| routing.steering.traffic.service == *service)
    }

    /// Whether any of a member's Services or routes has yet to be put back as its manifest has it.
    pub(super) fn is_steering(&self, member: &WorkloadRef) -> bool {
        self.routings.iter().any(|routing| routing.is_steered() && routing.steering.workload() == *member)
    }

    /// Whether its newest rollout may yet move pods.
    pub(crate) fn is_in_flight(&self) -> bool {
        self.history.newest().is_some_and(|newest| !newest.progress.is_settled())
    }

    /// Whether its newest rollout has failed and is left standing. That ends for all members once any has moved on.
    pub(super) fn is_holding_failure(&self) -> bool {
        let is_as_it_was = |entry: Entry| {
            let seen = self.observation(&entry.member.workload);
            seen.is_some_and(|seen| seen.uid == entry.member.uid && seen.template.is(entry.revision()))
        };
        let live = self.live_plan();
        let held = self.history.newest().filter(|newest| newest.stage() == Stage::Held);
        held.is_some_and(|held| {
            held.entries().all(is_as_it_was) && live.is_none_or(|plan| plan.has_members_of(&held.plan))
        })
    }

    /// A goal for each list of changes, on behalf of the newest rollout.
    pub(super) fn goals(&self, each: impl IntoIterator<Item = Vec<Change>>) -> Vec<Goal> {
        let newest = self.history.newest();
        let goal = |changes: Vec<Change>| Goal {
            plan: newest.map_or_else(|| self.plan_id(), |rollout| rollout.plan_id.clone()),
            rollout: newest.map(|rollout| rollout.id.clone()),
            max_unavailable: newest
                .zip(changes.first())
                .and_then(|(it, change)| it.plan.part_of(&change.workload())?.budget),
            pointings: None,
            changes,
        };
        each.into_iter().filter(|changes| !changes.is_empty()).map(goal).collect()
    }

    pub(super) fn plan_id(&self) -> ObjectId {
        ObjectId {
            name: self.name.to_owned(),
            uid: self.stored.map(|stored| stored.uid.to_owned()).unwrap_or_default(),
        }
    }
}
