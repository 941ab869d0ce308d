//! Joins what the scheduler, the executor and the stored plans say into one status for each plan.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, LazyLock},
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::watch::Sender;

use tranche_core::{
    conditions::{Standing, conditions},
    waiting::PlanState,
    workload::{Observation, WorkloadRef},
};
use tranche_proto::to_timestamp;
use tranche_proto::v1::{
    self, executor_service_client::ExecutorServiceClient, scheduler_service_client::SchedulerServiceClient,
};
use tranche_resources::plan_resource;
use tranche_runtime::{
    Connection, Environment, Feed, Key, Mirror, Outages, Packed, Queue, Urgency, WorkloadKey, Workloads, follow,
    metrics::{Gauges, register},
};

use crate::{
    counts::{running, targets},
    events::Outbox,
    since::since,
    stored::{StoredPlan, StoredStatus, Summary},
};

/// Details change with every pod, so they wait this long for more, and longer under load.
const DETAIL_DELAY: Duration = Duration::from_secs(1);

/// Something to write to the cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Job {
    Status(Key),
    /// Sends the events queued about one object, in order.
    Events(Key),
}

impl Job {
    pub(crate) fn namespace(&self) -> &str {
        let (Self::Status(key) | Self::Events(key)) = self;
        &key.namespace
    }
}

pub(crate) struct Board {
    pub(crate) environment: Environment,
    pub(crate) state: Mutex<State>,
    pub(crate) feed: Feed<Key, Packed<v1::PlanStatus>>,
    pub(crate) queue: Queue<Job>,
    /// What nobody waits on: a status that lacks only details, or a batch's event.
    pub(crate) details: Queue<Job>,
    pub(crate) notifications: Queue<Key>,
    /// True once there is a status for every plan.
    pub(crate) ready: Sender<bool>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) entries: BTreeMap<Key, Entry>,
    pub(crate) plans: Mirror<StoredStatus, StoredPlan>,
    /// Of the watch of plans.
    pub(crate) outages: Outages,
    pub(crate) outbox: Outbox,
    workloads: Workloads,
    /// Which plans show which workloads.
    members: BTreeSet<(WorkloadKey, Key)>,
    /// The plans that the scheduler's current stream has given, until its snapshot is complete.
    snapshot: BTreeSet<Key>,
    is_scheduler_synced: bool,
    has_heard: bool,
    /// The scheduler has picked this replica to write to the cluster.
    should_publish: bool,
}

pub(crate) struct Entry {
    pub(crate) progress: Packed<v1::PlanProgress>,
    /// The notifications that this replica has dealt with.
    pub(crate) notified: BTreeSet<String>,
    notifies: bool,
}

/// The plan's workloads, and then a pair's source.
fn members(progress: &v1::PlanProgress) -> impl Iterator<Item = WorkloadRef> {
    let all = progress.workload.iter().chain(&progress.further_workloads).chain(&progress.source);
    all.filter_map(|member| v1::WorkloadRef::read("", Some(member.clone())).ok())
}

static PLANS: Gauges<1> = LazyLock::new(|| register("plans", "Plans, by where they stand"));

fn count(progress: &v1::PlanProgress, change: i64) {
    PLANS.get_or_create(&[("state", PlanState::from(progress.state()).into())]).inc_by(change);
}

impl Board {
    pub(crate) fn new(environment: Environment) -> Self {
        Self {
            environment,
            state: Mutex::default(),
            feed: Feed::new(0),
            queue: Queue::fair(Job::namespace),
            details: Queue::fair(Job::namespace),
            notifications: Queue::fair(|plan| &plan.namespace),
            ready: Sender::new(false),
        }
    }

    pub(crate) async fn follow_scheduler(self: Arc<Self>, channel: Connection) {
        let open = || async {
            SchedulerServiceClient::new(channel.clone())
                .watch_progress(v1::WatchProgressRequest { can_publish: true })
                .await
        };
        follow("scheduler", open, |message| {
            let mut state = self.state.lock();
            let before = (state.is_scheduler_synced, state.should_publish);
            let affected = match message {
                Some(message) => state.absorb(message),
                None => {
                    (state.is_scheduler_synced, state.snapshot) = (false, BTreeSet::new());
                    Vec::new()
                }
            };
            for (subject, urgency) in state.outbox.due() {
                self.push(Job::Events(subject), urgency);
            }
            let is_for_all = before != (state.is_scheduler_synced, state.should_publish);
            self.refresh(&state, affected, is_for_all);
        })
        .await;
    }

    pub(crate) async fn follow_executor(self: Arc<Self>, channel: Connection) {
        let open = || async {
            ExecutorServiceClient::new(channel.clone())
                .watch_workloads(v1::WatchWorkloadsRequest { by_namespace: true })
                .await
        };
        follow("executor", open, |mut message| {
            // No status shows it, and it is most of an observation.
            message.iter_mut().flat_map(|it| &mut it.workloads).for_each(|seen| seen.config = None);
            let mut state = self.state.lock();
            let workloads = state.workloads.apply(message);
            let plans_of = |workload: &WorkloadKey| {
                let pairs = state
                    .members
                    .range((workload.clone(), Key::default())..)
                    .take_while(|(other, _)| other == workload);
                pairs.map(|(_, plan)| plan.clone()).collect::<Vec<Key>>()
            };
            let affected = workloads.iter().flatten().flat_map(plans_of).collect();
            self.refresh(&state, affected, workloads.is_none());
        })
        .await;
    }

    pub(crate) async fn follow_plans(self: Arc<Self>) {
        let resource = plan_resource();
        self.state.lock().outages.expect(&self.environment, &resource.plural);
        self.environment
            .watch_scopes::<StoredPlan>(&resource, |scope, event| {
                let mut state = self.state.lock();
                let changes = event.iter().flat_map(|event| state.plans.apply(event));
                let affected = changes.map(|change| change.key).collect();
                let is_for_all = state.outages.note(scope, &resource.plural, &event);
                self.refresh(&state, affected, is_for_all);
            })
            .await;
    }

    pub(crate) fn push(&self, job: Job, urgency: Urgency) {
        match urgency {
            Urgency::Now => self.queue.push(job),
            Urgency::Soon => self.details.push_within(job, DETAIL_DELAY),
        }
    }

    fn refresh(&self, state: &State, mut keys: Vec<Key>, is_for_all: bool) {
        // The stored statuses are needed first, or a restart would move every transition time.
        if !state.has_heard || !state.plans.is_synced() || !state.outages.are_known() {
            return;
        }
        if is_for_all || !*self.ready.borrow() {
            keys.extend(state.entries.keys().cloned());
        }
        for key in keys {
            let status = state.work_out(&key, self.feed.get(&key).map(|earlier| earlier.get()));
            self.feed.set(&key, status.as_ref().map(Packed::new));
            if state.entries.get(&key).is_some_and(|entry| entry.notifies) {
                self.notifications.push(key.clone());
            }
            if let Some((_, urgency)) = status.and_then(|status| state.unwritten(&key, &status)) {
                self.push(Job::Status(key), urgency);
            }
        }
        self.ready.send_if_modified(|ready| !std::mem::replace(ready, true));
    }
}

impl State {
    /// Why what is known of a namespace may be out of date. An empty name asks what all have in common.
    pub(crate) fn staleness(&self, namespace: &str) -> Option<String> {
        if !self.is_scheduler_synced {
            return Some("the scheduler cannot be reached, so no rollout moves".to_owned());
        }
        let unreadable = |cause| format!("the status service cannot read plans: {cause}");
        let outage = self.workloads.outage(namespace).map(|outage| outage.to_string());
        outage.or_else(|| self.outages.cause(namespace).map(unreadable))
    }

    pub(crate) fn is_publishing(&self) -> bool {
        self.is_scheduler_synced && self.should_publish
    }

    /// What this replica has yet to write of a plan's status, and how soon.
    pub(crate) fn unwritten(&self, key: &Key, status: &v1::PlanStatus) -> Option<(Summary, Urgency)> {
        let stored = self.plans.get(key).filter(|stored| self.is_publishing() && stored.uid == status.uid)?;
        let wanted = Summary::of(status);
        wanted.urgency_over(&stored.summary.get()).map(|urgency| (wanted, urgency))
    }

    fn absorb(&mut self, message: v1::WatchProgressResponse) -> Vec<Key> {
        if message.should_publish && !self.should_publish {
            // The replica before may have stopped short. Events have fixed names, so none is repeated.
            self.entries.values().for_each(|entry| self.outbox.add_progress(&entry.progress.get(), None));
        }
        self.should_publish = message.should_publish;
        message.notices.iter().for_each(|notice| self.outbox.add_notice(notice));
        let mut gone: Vec<Key> = message.removed.iter().map(|plan| Key::new(&plan.namespace, &plan.name)).collect();
        let mut affected = Vec::new();
        for progress in message.plans {
            let key = Key::new(&progress.namespace, &progress.name);
            let earlier = self.remove(&key).filter(|(earlier, _)| earlier.uid == progress.uid);
            if self.should_publish {
                self.outbox.add_progress(&progress, earlier.as_ref().map(|(earlier, _)| earlier));
            }
            count(&progress, 1);
            self.members.extend(members(&progress).map(|member| ((key.namespace.clone(), member), key.clone())));
            let mut specs = progress.previous.iter().chain(&progress.rollout).flat_map(|rollout| &rollout.spec);
            let notifies = specs.any(|spec| !spec.notify.is_empty());
            let notified = earlier.map(|(_, notified)| notified).unwrap_or_default();
            self.entries.insert(key.clone(), Entry { progress: Packed::new(&progress), notified, notifies });
            affected.push(key);
        }
        if !self.is_scheduler_synced {
            self.snapshot.extend(affected.iter().cloned());
            if message.synced {
                let snapshot = std::mem::take(&mut self.snapshot);
                gone.extend(self.entries.keys().filter(|key| !snapshot.contains(key)).cloned());
                (self.is_scheduler_synced, self.has_heard) = (true, true);
            }
        }
        affected.extend(gone.into_iter().filter(|key| self.remove(key).is_some()));
        affected
    }

    /// Returns the plan's progress, and the notifications dealt with.
    fn remove(&mut self, key: &Key) -> Option<(v1::PlanProgress, BTreeSet<String>)> {
        let entry = self.entries.remove(key)?;
        let progress = entry.progress.get();
        count(&progress, -1);
        for member in members(&progress) {
            self.members.remove(&((key.namespace.clone(), member), key.clone()));
        }
        Some((progress, entry.notified))
    }

    /// A plan's status, given the last one that was worked out.
    fn work_out(&self, key: &Key, earlier: Option<v1::PlanStatus>) -> Option<v1::PlanStatus> {
        let (staleness, progress) = (self.staleness(&key.namespace), self.entries.get(key)?.progress.get());
        let seen: Vec<Observation> =
            members(&progress).filter_map(|member| self.workloads.get(&key.namespace, &member)).collect();
        let own = earlier.filter(|earlier| self.should_publish && earlier.uid == progress.uid);
        // An outage that was never written moves no transition time.
        let own = own.as_ref().map(Summary::of).filter(|own| !own.is_blind());
        let stored =
            || self.plans.get(key).filter(|stored| stored.uid == progress.uid).map(|stored| stored.summary.get());
        let previous = own.or_else(stored).unwrap_or_default().conditions();
        let (reason, message) =
            progress.waiting.as_ref().map_or(("RolledOut", ""), |waiting| (&waiting.reason, &waiting.message));
        let standing = Standing {
            generation: progress.generation,
            is_pair: progress.source.is_some(),
            state: progress.state().into(),
            reason,
            message,
        };
        let existing: Vec<&Observation> = seen.iter().collect();
        let members = self.workloads.has_been_synced().then_some(existing.as_slice());
        let conditions = conditions(standing, members, &previous, Timestamp::now());
        Some(v1::PlanStatus {
            targets: targets(&progress, &existing),
            running: running(&progress, &existing),
            since: since(&conditions, progress.rollout.as_ref()).map(to_timestamp),
            namespace: progress.namespace,
            name: progress.name,
            uid: progress.uid,
            observed_generation: progress.generation,
            state: progress.state,
            warnings: progress.warnings.into_iter().filter(|it| Some(it) != progress.waiting.as_ref()).collect(),
            waiting: progress.waiting,
            conditions: conditions.iter().map(Into::into).collect(),
            rollout: progress.rollout,
            stale: staleness.is_some(),
            stale_reason: staleness.unwrap_or_default(),
            labels: progress.labels,
            traffic: progress.traffic,
            resolution: progress.resolution,
            freeze: progress.freeze,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tranche_core::waiting::Waiting;
    use tranche_runtime::Sighting;

    use super::*;

    #[test]
    fn an_outage_of_the_executor_is_written_at_leisure_and_a_short_one_leaves_no_trace() {
        let (mut state, key) = (State::default(), Key::new("shop", "web"));
        let hear = |state: &mut State, generation, waiting: Option<Waiting>, earlier| {
            let progress = v1::PlanProgress {
                namespace: "shop".into(),
                name: "web".into(),
                generation,
                state: v1::PlanState::from(waiting.as_ref().map_or(PlanState::Ready, Waiting::state)).into(),
                waiting: waiting.as_ref().map(Into::into),
                ..Default::default()
            };
            let plans = vec![progress];
            state.absorb(v1::WatchProgressResponse { plans, synced: true, should_publish: true, ..Default::default() });
            let status = state.work_out(&key, earlier).unwrap();
            (state.unwritten(&key, &status).map(|(_, urgency)| urgency), status)
        };
        let (_, mut ready) = hear(&mut state, 1, None, None);
        ready.conditions.iter_mut().for_each(|it| it.last_transition_time = Some(to_timestamp(Timestamp::UNIX_EPOCH)));
        let metadata = json!({"namespace": "shop", "name": "web", "uid": "", "resourceVersion": "1"});
        let plan = json!({"metadata": metadata, "status": Summary::of(&ready).into_status()});
        state.plans.learn(Sighting::of::<StoredPlan>(&serde_json::from_value(plan).unwrap()));

        let (urgency, blind) = hear(&mut state, 1, Some(Waiting::ExecutorUnavailable), Some(ready));
        assert_eq!(urgency, Some(Urgency::Soon));
        assert_eq!(hear(&mut state, 1, None, Some(blind.clone())).0, None);
        assert_eq!(hear(&mut state, 2, Some(Waiting::ExecutorUnavailable), Some(blind)).0, Some(Urgency::Now));
    }
}
