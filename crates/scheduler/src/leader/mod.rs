//! The running scheduler: what it watches, and which work each change calls for.

mod adoption;
mod calls;
mod enforcement;
mod governance;
mod port;
mod publishers;
mod reconcile;
mod report;
mod writes;

use std::sync::Arc;

use k8s_openapi::api::authentication::v1::{SelfSubjectReview, UserInfo};
use kube::{
    Api,
    api::{ApiResource, PostParams},
};
use parking_lot::Mutex;
use tokio::sync::{
    Notify, OnceCell,
    mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    watch::Sender,
};
use tokio::task::coop::consume_budget;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tranche_proto::v1;
use tranche_resources::{plan_resource, rollout_resource};
use tranche_runtime::{
    Caller, Change, Environment, Event, Feed, Key, Locks, Queue, Whole, WorkloadKey, follow, kube_status,
};

use self::publishers::Publishers;
pub(crate) use self::{port::Effects, publishers::Ticket, report::Report};
use crate::{
    config::Config,
    executor::Executor,
    store::{Launch, PlanRecord, RolloutRecord, Store},
};

/// Plans worked on at once.
const CONCURRENCY: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Job {
    Plan(Key),
    /// Looks for a label or claim of ours that no plan stands behind.
    Sweep(WorkloadKey),
    /// Drops the notice about this workload, once it has been on offer for long enough.
    Notice(WorkloadKey),
    /// Sees to the plan of a workload that names a policy, or did.
    Adopt(WorkloadKey),
    /// Has those in this policy's queue say where they stand.
    Places(String),
    /// Brings the binding for `enforce` up to date.
    Enforce,
}

impl Job {
    fn namespace(&self) -> &str {
        match self {
            Self::Plan(Key { namespace, .. }) => namespace,
            Self::Sweep((namespace, _)) | Self::Notice((namespace, _)) | Self::Adopt((namespace, _)) => namespace,
            Self::Places(_) | Self::Enforce => "",
        }
    }
}

pub(crate) struct Scheduler {
    pub(crate) environment: Environment,
    pub(crate) publishers: Mutex<Publishers>,
    pub(crate) store: Mutex<Store>,
    pub(crate) executor: Executor,
    pub(crate) launcher: UnboundedSender<Launch>,
    pub(crate) queue: Queue<Job>,
    /// The plans with progress that has yet to be stored.
    pub(crate) flushes: Queue<Key>,
    pub(crate) feed: Feed<Job, Report>,
    /// True once we lead, and every plan has a report.
    pub(crate) ready: Sender<bool>,
    pub(crate) stopping: CancellationToken,
    /// Told when everything has been listed.
    synced: Notify,
    /// Held by whoever is writing a plan's rollouts or stepping toward its goal.
    pub(crate) locks: Locks<Key>,
    /// Where its Lease is.
    own_namespace: String,
    user: OnceCell<UserInfo>,
}

impl Scheduler {
    pub(crate) fn new(
        environment: &Environment,
        config: &Config,
        identity: String,
        ready: Sender<bool>,
        stopping: CancellationToken,
    ) -> (Self, UnboundedReceiver<Launch>) {
        let (launcher, launches) = unbounded_channel();
        let mut store = Store { deployers: Arc::new(config.deployers.defaults(config.address)), ..Store::default() };
        for resource in [plan_resource(), rollout_resource()] {
            store.outages.expect(environment, &resource.plural);
        }
        governance::expect_watches(&mut store.governance, environment);
        let scheduler = Self {
            environment: environment.clone(),
            publishers: Mutex::default(),
            store: Mutex::new(store),
            launcher,
            executor: Executor::new(config.executor.connect(&environment.credentials), identity),
            queue: Queue::fair(Job::namespace),
            flushes: Queue::fair(|plan| &plan.namespace),
            feed: Feed::new(0),
            ready,
            stopping,
            synced: Notify::new(),
            locks: Locks::default(),
            own_namespace: config.lease_namespace.clone(),
            user: OnceCell::new(),
        };
        (scheduler, launches)
    }

    /// Lists only once the Lease is won, so that it starts from all that the last leader wrote.
    pub(crate) async fn run(&self, launches: UnboundedReceiver<Launch>) {
        let work = async {
            self.synced.notified().await;
            self.report_all().await;
            self.ready.send_replace(true);
            self.queue.run(CONCURRENCY, |job| self.work(job)).await;
        };
        tokio::join!(
            self.follow_resource(plan_resource(), |store, event| {
                let changes = store.plans.apply(event);
                changes.iter().for_each(|change| self.on_plan(store, change));
            }),
            self.follow_resource(rollout_resource(), |store, event| {
                store.rollouts.apply(event).iter().for_each(|change| self.on_rollout(store, change));
            }),
            follow("executor", || self.executor.watch(), |message| self.on_workloads(message)),
            self.follow_governance(),
            self.follow_enforcement(),
            work,
            self.flushes.run_gently(|plan| self.flush(plan)),
            self.run_calls(launches),
            self.follow_authority(),
        );
    }

    /// Whom commands are recorded under. Outside an installation, callers act with our kubeconfig's rights, and so as its user.
    pub(crate) async fn user(&self, caller: &Caller) -> Result<String, Status> {
        match caller.name() {
            Some(name) => Ok(name.to_owned()),
            None => Ok(self.own_user().await?.username.clone().unwrap_or_default()),
        }
    }

    pub(crate) async fn groups(&self, caller: &Caller) -> Result<Vec<String>, Status> {
        match caller.groups() {
            Some(groups) => Ok(groups.to_vec()),
            None => Ok(self.own_user().await?.groups.clone().unwrap_or_default()),
        }
    }

    async fn own_user(&self) -> Result<&UserInfo, Status> {
        let review = || async {
            let review = Api::all(self.environment.client.clone())
                .create(&PostParams::default(), &SelfSubjectReview::default())
                .await;
            Ok(review.map_err(kube_status)?.status.and_then(|status| status.user_info).unwrap_or_default())
        };
        self.user.get_or_try_init(review).await
    }

    /// Deployers are told the installation's CA.
    async fn follow_authority(&self) {
        let Some(mut authority) = self.environment.installation.as_ref().map(|it| it.authority()) else { return };
        authority.mark_changed();
        while authority.changed().await.is_ok() {
            Arc::make_mut(&mut self.store.lock().deployers).authority = Some(authority.borrow().clone());
        }
    }

    async fn follow_resource(&self, resource: ApiResource, apply: impl Fn(&mut Store, &Event)) {
        self.environment
            .watch_scopes::<Whole>(&resource, |scope, event| {
                let mut store = self.store.lock();
                event.iter().for_each(|event| apply(&mut store, event));
                if store.outages.note(scope, &resource.plural, &event) {
                    self.on_outages(&mut store, scope);
                }
            })
            .await;
    }

    /// A watch of `scope` has begun to work, or to fail.
    fn on_outages(&self, store: &mut Store, scope: &str) {
        // These plans may be new to us, and the last leader's last step may never have been answered.
        store.distrust_all(scope);
        self.on_everything(store, scope);
        self.announce_if_synced(store);
    }

    fn announce_if_synced(&self, store: &Store) {
        if store.is_synced() {
            self.synced.notify_one();
        }
    }

    /// A first snapshot that lacked some plans would have readers take them for deleted.
    async fn report_all(&self) {
        let plans = self.store.lock().all_plans("");
        for key in plans {
            let snapshot = self.store.lock().snapshot(&key);
            self.report(&snapshot, &snapshot.decide());
            // Opening every history can take longer than the Lease lasts.
            consume_budget().await;
        }
    }

    /// Queues all the work in a namespace, or in all if it is empty.
    fn on_everything(&self, store: &Store, scope: &str) {
        store.all_plans(scope).into_iter().for_each(|plan| self.queue.push(Job::Plan(plan)));
        // Their workloads may have gone while nobody looked.
        for (key, record) in store.plans.range(scope, None).filter(|(_, record)| record.is_kept()) {
            record
                .workloads
                .iter()
                .for_each(|member| self.queue.push(Job::Adopt((key.namespace.clone(), member.clone()))));
        }
        let workloads = store.workloads.keys().filter(|(namespace, _)| scope.is_empty() || namespace == scope);
        workloads.for_each(|key| self.on_workload(store, key.clone()));
    }

    pub(crate) fn on_plan(&self, store: &mut Store, change: &Change<PlanRecord>) {
        self.recount(store, &change.key);
        self.queue.push(Job::Plan(change.key.clone()));
        for member in change.records().flat_map(|record| &record.workloads) {
            self.on_workload(store, (change.key.namespace.clone(), member.clone()));
        }
    }

    pub(crate) fn on_rollout(&self, store: &mut Store, change: &Change<RolloutRecord>) {
        // What was deferred followed from the record as it was, and is decided afresh.
        store.deferred.remove(&change.key);
        for record in change.records() {
            self.recount(store, &change.key.sibling(record.plan()));
            self.queue.push(Job::Plan(change.key.sibling(record.plan())));
            let members = record.workloads().into_iter().filter(|_| change.after.is_none()).cloned();
            members.for_each(|member| self.queue.push(Job::Sweep((change.key.namespace.clone(), member))));
        }
    }

    fn on_workload(&self, store: &Store, key: WorkloadKey) {
        let (plans, seen) = (store.plans_of(&Key::new(&key.0, &key.1.name)), store.workloads.get(&key.0, &key.1));
        let is_kept = |plan: &Key| store.plans.get(plan).is_some_and(|record| record.is_kept());
        if seen.as_ref().is_some_and(|seen| seen.policy.is_some()) || plans.iter().any(is_kept) {
            self.queue.push(Job::Adopt(key.clone()));
        }
        plans.into_iter().for_each(|plan| self.queue.push(Job::Plan(plan)));
        if seen.is_some_and(|seen| seen.is_marked() || !seen.config().copies.is_empty()) {
            self.queue.push(Job::Sweep(key));
        }
    }

    fn on_workloads(&self, mut message: Option<v1::WatchWorkloadsResponse>) {
        let sequence = message.as_ref().map(|message| message.sequence);
        let mut store = self.store.lock();
        // The next stream may be from an executor whose watches have not seen what this one wrote.
        if message.is_none() && self.executor.is_streaming() {
            store.distrust_all("");
        }
        let affected = store.pods.apply(message.as_mut()).into_iter().chain(store.routings.apply(message.as_mut()));
        affected.for_each(|plan| self.queue.push(Job::Plan(plan)));
        match store.workloads.apply(message) {
            Some(affected) => affected.into_iter().for_each(|key| self.on_workload(&store, key)),
            None => self.on_everything(&store, ""),
        }
        self.executor.note_sequence(sequence);
    }
}
