//! The life of one pod.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use kube::{
    Api, Client, ResourceExt,
    api::{DeleteParams, Patch, PatchParams, Preconditions},
};
use serde_json::json;
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use super::{
    behaviour::{Behaviour, CONFIG_MAP, State},
    node, status,
};
use crate::REAL_SCHEDULER;

const RETRY_AFTER: Duration = Duration::from_millis(250);

/// When to look at the pod again, if it does not change first.
enum Wake {
    OnChange,
    After(Duration),
}

/// Takes a step whenever the pod changes or a delay runs out, until `updates` closes.
pub(super) async fn run(client: Client, mut updates: watch::Receiver<Arc<Pod>>) {
    let namespace = updates.borrow().namespace().unwrap_or_default();
    let mut worker = Worker {
        pods: Api::namespaced(client.clone(), &namespace),
        config_maps: Api::namespaced(client, &namespace),
        first_seen: Instant::now(),
        stopping_since: None,
    };
    loop {
        let pod = updates.borrow_and_update().clone();
        let wake = match worker.step(&pod).await {
            Ok(wake) => wake,
            // The pod was stale, so the watch has news of it on the way.
            Err(kube::Error::Api(refusal)) if matches!(refusal.code, 404 | 409) => Wake::OnChange,
            Err(error) => {
                tracing::warn!(%error, namespace, pod = pod.name_any(), "cannot simulate a pod");
                Wake::After(RETRY_AFTER)
            }
        };
        let timer = async {
            match wake {
                Wake::OnChange => std::future::pending().await,
                Wake::After(delay) => sleep(delay).await,
            }
        };
        tokio::select! {
            biased;
            changed = updates.changed() => if changed.is_err() { return },
            () = timer => {}
        }
    }
}

struct Worker {
    pods: Api<Pod>,
    config_maps: Api<ConfigMap>,
    // The pod's own timestamps are in whole seconds, too coarse for delays like 200ms.
    first_seen: Instant,
    stopping_since: Option<Instant>,
}

impl Worker {
    /// Makes at most one write.
    async fn step(&mut self, pod: &Pod) -> kube::Result<Wake> {
        let behaviour = Behaviour::of(pod);
        if pod.metadata.deletion_timestamp.is_some() && behaviour.state != Some(State::Lost) {
            return self.stop(pod, behaviour.stop_after).await;
        }
        match &pod.spec {
            Some(spec) if spec.node_name.is_some() => self.report(pod, behaviour).await,
            Some(spec) if spec.scheduler_name.as_deref() == Some(REAL_SCHEDULER) => Ok(Wake::OnChange),
            Some(spec) if spec.scheduling_gates.as_ref().is_none_or(Vec::is_empty) => {
                node::bind(&self.pods, pod).await.map(|()| Wake::OnChange)
            }
            _ => Ok(Wake::OnChange),
        }
    }

    async fn report(&self, pod: &Pod, behaviour: Behaviour) -> kube::Result<Wake> {
        if matches!(pod.status.as_ref().and_then(|status| status.phase.as_deref()), Some("Succeeded" | "Failed")) {
            return Ok(Wake::OnChange);
        }
        let starting_for = behaviour.start_after.saturating_sub(self.first_seen.elapsed());
        let wanted = match behaviour.state {
            Some(state) => state,
            None if status::containers_are_ready(pod) => State::Ready,
            None => self.state_by_image_tag(pod).await?.unwrap_or(State::Ready),
        };
        let (state, wake) = match wanted {
            State::Ready if !starting_for.is_zero() => (State::Unready, Wake::After(starting_for)),
            state => (state, Wake::OnChange),
        };

        let status = status::in_state(pod, &state, Timestamp::now());
        if pod.status.as_ref() != Some(&status) {
            let patch = Patch::Merge(json!({
                "metadata": {"resourceVersion": pod.metadata.resource_version},
                "status": status,
            }));
            self.pods.patch_status(&pod.name_any(), &PatchParams::default(), &patch).await?;
        }
        Ok(wake)
    }

    /// Asks the API server, since a watch could deliver a pod ahead of an earlier ConfigMap write.
    async fn state_by_image_tag(&self, pod: &Pod) -> kube::Result<Option<State>> {
        let config_map = self.config_maps.get_opt(CONFIG_MAP).await?;
        Ok(config_map.and_then(|config_map| State::by_image_tag(pod, &config_map)))
    }

    async fn stop(&mut self, pod: &Pod, stop_after: Duration) -> kube::Result<Wake> {
        if pod.metadata.deletion_grace_period_seconds == Some(0) && !pod.finalizers().is_empty() {
            // Stopped already. Only finalizers keep it.
            return Ok(Wake::OnChange);
        }
        let since = self.stopping_since.get_or_insert_with(Instant::now);
        let stopping_for = stop_after.saturating_sub(since.elapsed());
        if !stopping_for.is_zero() {
            return Ok(Wake::After(stopping_for));
        }
        // A StatefulSet gives the same name to the pod's successor.
        let same_pod = Preconditions { uid: pod.uid(), resource_version: None };
        let params = DeleteParams::default().grace_period(0).preconditions(same_pod);
        self.pods.delete(&pod.name_any(), &params).await?;
        Ok(Wake::OnChange)
    }
}
