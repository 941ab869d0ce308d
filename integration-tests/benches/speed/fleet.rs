//! Deployments that are released together, and a watch on their pods that says when a release is over.

use std::{collections::HashMap, time::Duration};

use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::{
    Resource, ResourceExt,
    api::{ApiResource, ObjectMeta, Patch},
};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use tokio::{
    sync::watch,
    task::JoinHandle,
    time::{Instant, sleep, timeout},
};
use tranche_proto::v1;
use tranche_runtime::{Environment, Event, Projection, project_metadata};

use crate::{
    harness::{App, Scope, World},
    meters::until_quiet,
};

pub(crate) const FIVE_BATCHES: &str = "batches: [{add: 20%}, {add: 20%}, {add: 20%}, {add: 20%}, {add: 20%}]";
pub(crate) const REPLICAS: u32 = 10;
const AT_ONCE: usize = 16;
const PATIENCE: Duration = Duration::from_secs(3600);

#[derive(Clone, Deserialize, Resource)]
#[resource(inherit = Pod)]
struct MetadataOnly {
    #[serde(deserialize_with = "project_metadata")]
    metadata: ObjectMeta,
}

impl Projection for MetadataOnly {
    type Object = Self;

    fn parse<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}

/// How many pods exist with each `release` label.
pub(crate) struct Census {
    counts: watch::Receiver<HashMap<String, u32>>,
    task: JoinHandle<()>,
}

impl Census {
    pub(crate) fn start(world: &World) -> Self {
        let ((sender, counts), environment) =
            (watch::channel(HashMap::new()), Environment::local(world.client.clone()));
        let mut pods: HashMap<String, String> = HashMap::new();
        let count = move |event: Result<Event<MetadataOnly>, String>| match event.unwrap() {
            Event::Init => assert!(pods.is_empty(), "the watch on pods started over"),
            Event::InitApply(pod) | Event::Apply(pod) => {
                let release = pod.labels().get("release").cloned().unwrap_or_default();
                if pods.insert(pod.uid().unwrap(), release.clone()).is_none() {
                    sender.send_modify(|counts| *counts.entry(release).or_default() += 1);
                }
            }
            Event::Delete(pod) => {
                let release = pods.remove(&pod.uid().unwrap()).unwrap();
                sender.send_modify(|counts| *counts.entry(release).or_default() -= 1);
            }
            Event::InitDone(_) => {}
        };
        let task =
            tokio::spawn(
                async move { environment.watch::<MetadataOnly>(&ApiResource::erase::<Pod>(&()), count).await },
            );
        Self { counts, task }
    }

    async fn until(&self, release: &str, pods: u32) {
        let mut counts = self.counts.clone();
        timeout(PATIENCE, counts.wait_for(|counts| counts.get(release).unwrap_or(&0) == &pods)).await.unwrap().unwrap();
    }
}

impl Drop for Census {
    fn drop(&mut self) {
        self.task.abort();
    }
}

pub(crate) struct Fleet<'a> {
    world: &'a World,
    name: String,
    pub(crate) members: Vec<(Scope<'a>, String)>,
    replicas: u32,
    releases: u32,
    /// What a release changes in a workload's template besides a label, given the workload's name.
    pub(crate) change: fn(&str) -> Value,
}

/// The `traffic` of a plan, once [`Fleet::route`] has run. Simulated pods get no requests, so nothing has to settle.
pub(crate) fn traffic_of(name: &str) -> String {
    format!("traffic: {{service: {name}, routes: [{{name: {name}}}], settle: 0s}}")
}

impl<'a> Fleet<'a> {
    pub(crate) async fn new(world: &'a World, name: &str, size: usize, per_namespace: usize) -> Self {
        let mut members = Vec::new();
        for index in 0..size {
            let namespace = format!("{name}-{}", index / per_namespace);
            let scope = if index % per_namespace == 0 {
                Scope::create(world, &namespace).await
            } else {
                Scope { world, namespace }
            };
            members.push((scope, format!("app-{index}")));
        }
        Self { world, name: name.to_owned(), members, replicas: 0, releases: 0, change: |_| json!({}) }
    }

    pub(crate) fn lead(&self) -> &Scope<'a> {
        &self.members[0].0
    }

    fn label(&self) -> String {
        format!("{}-{}", self.name, self.releases)
    }

    pub(crate) async fn for_each(&self, act: impl AsyncFn(&Scope<'a>, &str)) {
        stream::iter(&self.members).for_each_concurrent(AT_ONCE, |(scope, name)| act(scope, name)).await;
    }

    pub(crate) async fn deploy(&mut self, census: &Census, replicas: u32, edit: impl Fn(App) -> App) {
        let label = ["spec", "template", "metadata", "labels", "release"];
        let app = |name: &str| edit(App::new(name, replicas).budget(2, 0)).with(&label, self.label()).0;
        self.for_each(async |scope, name| drop(scope.apply(&app(name)).await)).await;
        self.replicas = replicas;
        census.until(&self.label(), replicas * self.members.len() as u32).await;
        until_quiet(self.world).await;
    }

    /// Puts each behind a Service and a route of its name, which a real Traefik reports on.
    pub(crate) async fn route(&self) {
        self.world.router().await;
        self.for_each(async |scope, name| {
            let (metadata, ports) = (json!({"name": name}), json!([{"port": 80}]));
            let spec = json!({"selector": {"app": name}, "ports": ports});
            scope.apply(&json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec})).await;
            let spec = json!({
                "parentRefs": [{"name": "edge", "namespace": "gateway"}],
                "hostnames": [format!("{name}.{}.test", scope.namespace)],
                "rules": [{"backendRefs": [{"name": name, "port": 80}]}],
            });
            let version = "gateway.networking.k8s.io/v1";
            scope.apply(&json!({"apiVersion": version, "kind": "HTTPRoute", "metadata": metadata, "spec": spec})).await;
        })
        .await;
    }

    pub(crate) async fn plan(&self, spec: &str) {
        self.for_each(async |scope, name| scope.plan(name, spec).await).await;
        self.until_ready().await;
    }

    pub(crate) async fn delete_plans(&self) {
        self.for_each(async |scope, name| drop(scope.delete_plan(name, Default::default()).await.unwrap())).await;
        until_quiet(self.world).await;
    }

    pub(crate) async fn change_templates(&mut self) {
        self.releases += 1;
        self.for_each(async |scope, name| {
            let mut template = (self.change)(name);
            template["metadata"]["labels"]["release"] = self.label().into();
            let patch = Patch::Strategic(json!({"spec": {"template": template}}));
            scope.api("Deployment").patch(name, &Default::default(), &patch).await.unwrap();
        })
        .await;
    }

    /// Returns the seconds from the first change of a template until the last old pod is gone.
    pub(crate) async fn release(&mut self, census: &Census) -> f64 {
        let (old, began) = (self.label(), Instant::now());
        self.change_templates().await;
        census.until(&old, 0).await;
        let seconds = began.elapsed().as_secs_f64();
        census.until(&self.label(), self.replicas * self.members.len() as u32).await;
        seconds
    }

    /// Waits until every plan in the cluster is ready, and nothing is left to do.
    pub(crate) async fn until_ready(&self) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            until_quiet(self.world).await;
            let summary =
                self.world.statuses().get_summary(v1::GetSummaryRequest::default()).await.unwrap().into_inner();
            assert!(summary.stalled == 0 && Instant::now() < deadline, "{summary:?}");
            if summary.progressing == 0 && !summary.stale {
                return;
            }
            sleep(Duration::from_millis(250)).await;
        }
    }
}
