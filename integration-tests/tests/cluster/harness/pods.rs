//! An independent record of every change to a namespace's pods, from which tests judge availability.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::{ContainerStatus, Pod};
use kube::{
    Api, ResourceExt,
    runtime::{
        WatchStreamExt,
        watcher::{Config, Event, watcher},
    },
};
use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::{eventually, same};

/// A pod with this label counts as ready. The test has made it unready, and it will serve again unless it is stopped.
pub(crate) const BLINKING: &str = "blinking";

/// The pods just after one of them changed. The maps are by image tag.
#[derive(Clone, Debug, Default)]
pub(crate) struct PodEvent {
    /// Those that are ready, and have not been told to stop.
    pub(crate) ready: BTreeMap<String, u32>,
    /// Those that have not been told to stop.
    pub(crate) wanted: BTreeMap<String, u32>,
    /// Those whose containers have not all ended, stopping or not.
    pub(crate) alive: BTreeMap<String, u32>,
    /// The tag of the pod, if this is its creation.
    pub(crate) created: Option<String>,
    /// A ready pod was told to stop.
    pub(crate) stopped_ready: bool,
}

impl PodEvent {
    pub(crate) fn available(&self) -> u32 {
        self.ready.values().sum()
    }

    pub(crate) fn wanted_of(&self, tag: &str) -> u32 {
        self.wanted.get(tag).copied().unwrap_or(0)
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Seen {
    tag: String,
    node: Option<String>,
    is_ready: bool,
    is_stopping: bool,
    has_ended: bool,
}

impl Seen {
    fn of(pod: &Pod) -> Self {
        let image = pod.spec.as_ref().unwrap().containers[0].image.as_ref().unwrap();
        let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
        let is_stopping = pod.metadata.deletion_timestamp.is_some();
        Self {
            tag: image.rsplit(':').next().unwrap().to_owned(),
            node: pod.spec.as_ref().unwrap().node_name.clone(),
            is_ready: !is_stopping
                && (pod.labels().contains_key(BLINKING)
                    || conditions.any(|condition| condition.type_ == "Ready" && condition.status == "True")),
            is_stopping,
            has_ended: has_ended(pod),
        }
    }
}

/// A kubelet reports the last container's exit about a second before the final phase, and a gate goes by the exit.
fn has_ended(pod: &Pod) -> bool {
    let Some(status) = &pod.status else { return false };
    let has_exited = |container: &ContainerStatus| container.state.as_ref().is_some_and(|it| it.terminated.is_some());
    let runs_once = pod.spec.as_ref().unwrap().restart_policy.as_deref() == Some("Never");
    matches!(status.phase.as_deref(), Some("Succeeded" | "Failed"))
        || runs_once && status.container_statuses.as_ref().is_some_and(|all| all.iter().all(has_exited))
}

#[derive(Default)]
struct Record {
    pods: HashMap<String, Seen>,
    events: Vec<PodEvent>,
    /// Each tag, with each node that has had a pod of it.
    placed: BTreeSet<(String, String)>,
    may_have_gaps: bool,
}

impl Record {
    fn push(&mut self, event: PodEvent) {
        self.placed.extend(self.pods.values().filter_map(|pod| Some((pod.tag.clone(), pod.node.clone()?))));
        let count = |counts: fn(&Seen) -> bool| {
            let mut by_tag = BTreeMap::new();
            self.pods
                .values()
                .filter(|pod| counts(pod))
                .for_each(|pod| *by_tag.entry(pod.tag.clone()).or_default() += 1);
            by_tag
        };
        self.events.push(PodEvent {
            ready: count(|pod| pod.is_ready),
            wanted: count(|pod| !pod.is_stopping),
            alive: count(|pod| !pod.has_ended),
            ..event
        });
    }

    fn change(&mut self, pod: &Pod, after: Option<Seen>) {
        let before = match after.clone() {
            Some(after) => self.pods.insert(pod.name_any(), after),
            None => self.pods.remove(&pod.name_any()),
        };
        self.push(PodEvent {
            created: after.as_ref().filter(|_| before.is_none()).map(|pod| pod.tag.clone()),
            stopped_ready: before.is_some_and(|pod| pod.is_ready) && after.is_none_or(|pod| pod.is_stopping),
            ..PodEvent::default()
        });
    }
}

pub(crate) struct PodLog {
    api: Api<Pod>,
    record: Arc<Mutex<Record>>,
    watch: JoinHandle<()>,
}

impl PodLog {
    pub(super) async fn start(api: Api<Pod>) -> Self {
        let mut events = watcher(api.clone(), Config::default()).default_backoff().boxed();
        let mut record = Record::default();
        loop {
            match events.try_next().await.unwrap().unwrap() {
                Event::InitApply(pod) => drop(record.pods.insert(pod.name_any(), Seen::of(&pod))),
                Event::InitDone => break record.push(PodEvent::default()),
                _ => {}
            }
        }
        let record = Arc::new(Mutex::new(record));
        let shared = record.clone();
        let watch = tokio::spawn(async move {
            let mut relisted = HashMap::new();
            while let Some(event) = events.next().await {
                match event {
                    Ok(Event::Apply(pod)) => shared.lock().change(&pod, Some(Seen::of(&pod))),
                    Ok(Event::Delete(pod)) => shared.lock().change(&pod, None),
                    Ok(Event::Init) => {
                        assert!(shared.lock().may_have_gaps, "the pod watch started over, so the record has a gap");
                        relisted.clear();
                    }
                    Ok(Event::InitApply(pod)) => drop(relisted.insert(pod.name_any(), Seen::of(&pod))),
                    Ok(Event::InitDone) => {
                        let mut record = shared.lock();
                        record.pods = std::mem::take(&mut relisted);
                        record.push(PodEvent::default());
                    }
                    Err(_) => {}
                }
            }
        });
        Self { api, record, watch }
    }

    /// For a test that restarts the API server. Of what happens meanwhile, only the result is recorded.
    pub(crate) fn with_gaps(self) -> Self {
        self.record.lock().may_have_gaps = true;
        self
    }

    /// The pods at the start, and after each change up to now.
    pub(crate) async fn events(&self) -> Vec<PodEvent> {
        eventually("the pod watch to catch up", async || {
            assert!(!self.watch.is_finished(), "the pod watch has ended");
            let listed = self.api.list(&Default::default()).await.unwrap();
            same(&self.record.lock().pods, &listed.iter().map(|pod| (pod.name_any(), Seen::of(pod))).collect())
        })
        .await;
        self.record.lock().events.clone()
    }

    /// How many events have been recorded. Some that have happened may be yet to come.
    pub(crate) fn position(&self) -> usize {
        self.record.lock().events.len()
    }

    /// The pods as last recorded.
    pub(crate) fn latest(&self) -> PodEvent {
        self.record.lock().events.last().unwrap().clone()
    }

    pub(crate) async fn fewest_available(&self) -> u32 {
        self.events().await.iter().map(PodEvent::available).min().unwrap()
    }

    /// The most pods of a version that there have been at once.
    pub(crate) async fn most_of(&self, tag: &str) -> u32 {
        self.events().await.iter().map(|event| event.wanted_of(tag)).max().unwrap()
    }

    /// How many nodes have had a pod of a version.
    pub(crate) fn nodes_of(&self, tag: &str) -> u32 {
        self.record.lock().placed.iter().filter(|(own, _)| own == tag).count() as u32
    }

    pub(crate) async fn created(&self, tag: &str) -> usize {
        self.events().await.iter().filter(|event| event.created.as_deref() == Some(tag)).count()
    }
}

impl Drop for PodLog {
    fn drop(&mut self) {
        self.watch.abort();
    }
}
