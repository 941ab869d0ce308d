//! Following policies, namespaces and freezes, and waking the plans that they bear on.

use std::time::Duration;

use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use kube::{
    Api,
    api::{ApiResource, DynamicObject, ListParams},
};
use tranche_resources::{names::FREEZES_MAP, policy_resource};
use tranche_runtime::{Change, Environment, Event, Key, OnlyMetadata, Outcome, Sighting, Whole, watch_named};

use super::{Job, Scheduler};
use crate::store::{FreezesRecord, Governance, Store};

/// How late the place in a queue may be shown. It is longer by a second for each hundred that wait.
const PLACES_AFTER: Duration = Duration::from_secs(1);
/// Past this many namespaces, it is quicker to look at all.
const MOST_SCOPES: usize = 16;
const POLICIES: &str = "policies";
const NAMESPACES: &str = "namespaces";
const FREEZES: &str = "freezes";

pub(super) fn expect_watches(governance: &mut Governance, environment: &Environment) {
    for watch in [POLICIES, NAMESPACES, FREEZES] {
        governance.outages.expect(&environment.confined_to(""), watch);
    }
}

fn thawed_or_frozen(change: &Change<FreezesRecord>) -> Vec<String> {
    let differs = |namespace: &String| {
        let [before, after] =
            [&change.before, &change.after].map(|record| record.as_ref().and_then(|it| it.get(namespace)));
        before != after
    };
    change.records().flat_map(FreezesRecord::all).map(|freeze| freeze.namespace).filter(differs).collect()
}

impl Scheduler {
    pub(crate) fn own_config_maps(&self) -> Api<DynamicObject> {
        Api::namespaced_with(
            self.environment.client.clone(),
            &self.own_namespace,
            &ApiResource::erase::<ConfigMap>(&()),
        )
    }

    pub(super) async fn follow_governance(&self) {
        let cluster = self.environment.confined_to("");
        let (policies, namespaces) = (policy_resource(), ApiResource::erase::<Namespace>(&()));
        tokio::join!(
            cluster.watch::<Whole>(&policies, |event| {
                self.on_governance(POLICIES, &event, |it, event| {
                    let changes = it.policies.apply(event);
                    it.namespaces_under(&Vec::from_iter(changes.iter().flat_map(Change::records)))
                });
            }),
            cluster.watch::<OnlyMetadata>(&namespaces, |event| {
                self.on_governance(NAMESPACES, &event, |it, event| {
                    it.namespaces.apply(event).into_iter().map(|it| it.key.name).collect()
                });
            }),
            watch_named(self.own_config_maps(), FREEZES_MAP, |event| {
                self.on_governance(FREEZES, &event, |it, event| {
                    it.freezes.apply(event).iter().flat_map(thawed_or_frozen).collect()
                });
            }),
        );
    }

    /// `apply` gives the namespaces whose rules may have changed, where an empty name stands for all.
    fn on_governance(
        &self,
        watch: &str,
        event: &Result<Event, String>,
        apply: impl Fn(&mut Governance, &Event) -> Vec<String>,
    ) {
        let mut store = self.store.lock();
        let mut scopes = event.as_ref().map(|event| apply(&mut store.governance, event)).unwrap_or_default();
        if store.governance.outages.note("", watch, event) {
            scopes = vec![String::new()];
        }
        self.on_rules(&mut store, &scopes);
        self.announce_if_synced(&store);
    }

    fn on_rules(&self, store: &mut Store, scopes: &[String]) {
        let all = [String::new()];
        for scope in if scopes.len() > MOST_SCOPES { &all } else { scopes } {
            store.all_plans(scope).iter().for_each(|plan| self.recount(store, plan));
            self.on_everything(store, scope);
            self.queue.push(Job::Enforce);
        }
    }

    /// Takes in the policies, and the labels of one namespace, that the watches have yet to deliver.
    pub(super) async fn reread_policies(&self, namespace: &str) -> kube::Result<()> {
        let list = async |resource: ApiResource, params: ListParams| {
            Api::<DynamicObject>::all_with(self.environment.client.clone(), &resource).list(&params).await
        };
        let by_name = ListParams::default().fields(&format!("metadata.name={namespace}"));
        let (policies, namespaces) = tokio::try_join!(
            list(policy_resource(), ListParams::default()),
            list(ApiResource::erase::<Namespace>(&()), by_name),
        )?;
        let mut store = self.store.lock();
        let known = &mut store.governance;
        let unseen = Vec::from_iter(policies.iter().filter(|policy| known.policies.is_behind(policy)));
        let changes = Vec::from_iter(unseen.into_iter().filter_map(|it| known.policies.learn(Sighting::of(it))));
        let mut scopes = known.namespaces_under(&Vec::from_iter(changes.iter().flat_map(Change::records)));
        let relabelled = namespaces.iter().filter_map(|it| known.namespaces.learn(Sighting::of(it)));
        scopes.extend(relabelled.map(|change| change.key.name));
        self.on_rules(&mut store, &scopes);
        Ok(())
    }

    pub(crate) fn learn_freezes(&self, object: &DynamicObject) {
        let mut store = self.store.lock();
        let change = store.governance.freezes.learn(Sighting::of(object));
        change.iter().flat_map(thawed_or_frozen).for_each(|scope| self.on_everything(&store, &scope));
    }

    /// Wakes at once those whose turn may have come, and the rest of their queues a little later.
    pub(super) fn recount(&self, store: &mut Store, plan: &Key) {
        for (policy, cap) in store.recount(plan) {
            store.queues.waiting_under(&policy).take(cap).for_each(|plan| self.queue.push(Job::Plan(plan.clone())));
            let hundreds = u32::try_from(store.queues.length_under(&policy) / 100).unwrap_or(u32::MAX);
            self.queue.push_within(Job::Places(policy), PLACES_AFTER.saturating_mul(hundreds.saturating_add(1)));
        }
    }

    pub(super) fn renumber(&self, policy: &str) -> Outcome {
        self.store.lock().queues.waiting_under(policy).for_each(|plan| self.queue.push(Job::Plan(plan.clone())));
        Outcome::Done
    }
}
