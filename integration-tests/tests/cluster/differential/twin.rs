//! One of a scenario's two workloads, with a namespace and nodes of its own.

use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Node;
use kube::Api;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::scenario::{Room, Scenario, Shape};
use crate::{
    harness::{BLINKING, PodLog, Scope, World, eventually, same},
    unhealthy::{add_disruption_budget, add_node, add_quota, evict, kill_node, set_state},
};

pub(super) struct Twin<'a> {
    pub(super) scope: Scope<'a>,
    scenario: &'a Scenario,
    pub(super) pods: PodLog,
    /// The names of the first pods.
    originals: Vec<String>,
}

impl<'a> Twin<'a> {
    /// Returns once every pod of v1 is ready.
    pub(super) async fn start(world: &'a World, scenario: &'a Scenario, name: &str) -> Self {
        let scope = Scope::create(world, &format!("{name}-{}", scenario.seed)).await;
        let (nodes, spare) = scenario.nodes();
        join_all((0..).zip(nodes).map(|(index, pods)| add_node(&scope, index, pods))).await;
        if let Room::Quota(spare) = scenario.room {
            add_quota(&scope, scenario.size + spare).await;
        }
        scope.new_pods_of("bad", "unready").await;
        let pods = scope.log_pods().await;
        scope.apply(&scenario.workload(&scope.namespace, "v1")).await;
        let goal = format!("the first pods of {scenario:?}");
        eventually(&goal, async || same(pods.latest().available(), scenario.size)).await;
        if let Some(pods) = spare {
            add_node(&scope, 2, pods).await;
        }
        if scenario.shape == Shape::SurgingDaemonSet {
            // Of two old pods on a node its controller keeps the older, and takes either if they are of the same second.
            let second = Timestamp::now().as_second();
            eventually("the next second", async || same(Timestamp::now().as_second() > second, true)).await;
        }
        let originals = scope.list("Pod").await.into_iter().map(|pod| name_of(&pod)).collect();
        Self { pods: scope.log_pods().await, scope, scenario, originals }
    }

    pub(super) async fn ship(&self, tag: &str) {
        self.scope.apply(&self.scenario.workload(&self.scope.namespace, tag)).await;
    }

    pub(super) async fn break_pods(&self, count: u32) {
        self.scope.new_pods_of("v1", "crashing").await;
        join_all(self.first(count).map(|pod| set_state(&self.scope, pod, "crashing"))).await;
        eventually("broken pods", async || same(self.pods.latest().available(), self.scenario.size - count)).await;
    }

    pub(super) async fn blink(&self, count: u32) {
        let blink = async |pod: &String| {
            self.scope.patch("Pod", pod, json!({"metadata": {"labels": {BLINKING: "true"}}})).await;
            set_state(&self.scope, pod, "unready").await;
        };
        join_all(self.first(count).map(blink)).await;
        self.until_counted(self.scenario.size - count).await;
    }

    pub(super) async fn stop_blinking(&self) {
        let pods = self.scope.list("Pod").await;
        let blinking = pods.iter().filter(|pod| pod["metadata"]["labels"][BLINKING].is_string());
        join_all(blinking.map(async |pod| set_state(&self.scope, &name_of(pod), "ready").await)).await;
    }

    pub(super) async fn lose_a_node(&self) {
        let lost = kill_node(&self.scope, 0).await;
        eventually("lost pods", async || same(self.pods.latest().available(), self.scenario.size - lost)).await;
    }

    pub(super) async fn guard_against_drains(&self) {
        add_disruption_budget(&self.scope, 1).await;
    }

    /// Whether one of the first pods could be evicted.
    pub(super) async fn drain(&self) -> bool {
        let pods = self.scope.list("Pod").await;
        let is_left =
            |pod: &&Value| self.originals.contains(&name_of(pod)) && pod["metadata"]["deletionTimestamp"].is_null();
        match pods.iter().find(is_left) {
            Some(pod) => evict(&self.scope, &name_of(pod)).await,
            None => false,
        }
    }

    /// Whether this version alone runs, on as many ready pods as there should be.
    pub(super) fn runs(&self, tag: &str, size: u32) -> bool {
        let pods = self.pods.latest();
        pods.ready.get(tag).copied().unwrap_or(0) == size && pods.available() == size
    }

    /// Waits until `is_done`, or until no pod has changed for `period`. Kubernetes never says that it has given up.
    pub(super) async fn until_still(&self, period: Duration, is_done: impl Fn() -> bool) {
        let (mut position, mut since) = (self.pods.position(), Instant::now());
        while !is_done() && since.elapsed() < period {
            sleep(Duration::from_millis(100)).await;
            if position != self.pods.position() {
                (position, since) = (self.pods.position(), Instant::now());
            }
        }
    }

    /// The fewest pods that were serving just after one of them was told to stop.
    pub(super) async fn fewest_serving(&self) -> Option<u32> {
        self.pods.events().await.iter().filter(|event| event.stopped_ready).map(|event| event.available()).min()
    }

    /// Every node costs every DaemonSet's controller some time.
    pub(super) async fn remove_nodes(&self) {
        self.scope.delete(self.scenario.kind(), "web").await;
        let pool = kube::api::ListParams::default().labels(&format!("pool={}", self.scope.namespace));
        Api::<Node>::all(self.scope.world.client.clone()).delete_collection(&Default::default(), &pool).await.unwrap();
    }

    fn first(&self, count: u32) -> impl Iterator<Item = &String> {
        self.originals.iter().take(count as usize)
    }

    async fn until_counted(&self, ready: u32) {
        let field = if self.scenario.kind() == "DaemonSet" { "numberReady" } else { "readyReplicas" };
        self.scope
            .until(self.scenario.kind(), "web", |web| web["status"][field].as_u64().unwrap_or(0) == u64::from(ready))
            .await;
    }
}

fn name_of(object: &Value) -> String {
    object["metadata"]["name"].as_str().unwrap().to_owned()
}
