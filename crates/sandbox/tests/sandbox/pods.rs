//! Each pod behaviour, under the real Deployment controller.

use std::time::{Duration, Instant};

use k8s_openapi::api::{
    apps::v1::Deployment,
    core::v1::{ConfigMap, ContainerStateWaiting, ContainerStatus, Pod},
};
use kube::ResourceExt;
use serde_json::json;

use crate::harness::{in_namespace, workload_spec};

fn container(pod: &Pod) -> Option<&ContainerStatus> {
    pod.status.as_ref()?.container_statuses.as_ref()?.first()
}

fn waiting(pod: &Pod) -> Option<&ContainerStateWaiting> {
    container(pod)?.state.as_ref()?.waiting.as_ref()
}

fn is_waiting_with(reason: &str) -> impl Fn(&Pod) -> bool {
    move |pod| waiting(pod).is_some_and(|waiting| waiting.reason.as_deref() == Some(reason))
}

fn is_ready(pod: &Pod) -> bool {
    container(pod).is_some_and(|container| container.ready)
}

#[test]
fn plain_pods_come_and_go() {
    in_namespace("plain", async |scope| {
        scope.deploy(50, &[]).await;
        scope.wait_for_available(50).await;
        scope.deploy(0, &[]).await;
        scope.wait_for_no_pods().await;
    });
}

#[test]
fn min_ready_seconds_is_honoured() {
    in_namespace("min-ready", async |scope| {
        let began = Instant::now();
        let mut spec = workload_spec();
        spec["minReadySeconds"] = 3.into();
        scope.apply::<Deployment>("app", json!({"spec": spec})).await;
        scope.wait_for_available(1).await;
        // The transition time is rounded down to a second.
        assert!(began.elapsed() >= Duration::from_secs(2));
    });
}

#[test]
fn slow_pods_take_their_time() {
    in_namespace("slow", async |scope| {
        let behaviour = [("start-after", "1500ms"), ("stop-after", "2s")];
        let began = Instant::now();
        scope.deploy(1, &behaviour).await;
        scope.wait_for_available(1).await;
        assert!(began.elapsed() >= Duration::from_millis(1500));

        let began = Instant::now();
        scope.deploy(0, &behaviour).await;
        scope.wait_for_no_pods().await;
        assert!(began.elapsed() >= Duration::from_secs(2));
    });
}

#[test]
fn delays_can_be_cut_short() {
    in_namespace("cut-short", async |scope| {
        let behaviour = [("start-after", "1h"), ("stop-after", "1h")];
        scope.deploy(1, &behaviour).await;
        let pod = scope.wait_for_pod(|pod| container(pod).is_some()).await;
        assert!(!is_ready(&pod));
        scope.annotate(&pod, &[("start-after", "0s")]).await;
        scope.wait_for_available(1).await;

        scope.deploy(0, &behaviour).await;
        scope.wait_for_pod(|pod| pod.metadata.deletion_timestamp.is_some()).await;
        scope.annotate(&pod, &[("stop-after", "0s")]).await;
        scope.wait_for_no_pods().await;
    });
}

#[test]
fn a_running_pod_turns_unready_and_back() {
    in_namespace("unready", async |scope| {
        scope.deploy(2, &[]).await;
        scope.wait_for_available(2).await;
        let pod = scope.wait_for_pod(is_ready).await;
        scope.annotate(&pod, &[("state", "unready")]).await;
        scope.wait_for_available(1).await;
        scope.annotate(&pod, &[("state", "ready")]).await;
        scope.wait_for_available(2).await;
    });
}

#[test]
fn a_crashing_pod_backs_off() {
    in_namespace("crashing", async |scope| {
        scope.deploy(1, &[("state", "crashing")]).await;
        let pod = scope.wait_for_pod(is_waiting_with("CrashLoopBackOff")).await;
        let container = container(&pod).unwrap().clone();
        assert!(!container.ready);
        assert_eq!(container.restart_count, 2);
        assert_eq!(container.last_state.unwrap().terminated.unwrap().exit_code, 1);
    });
}

#[test]
fn an_unpullable_pod_names_its_image() {
    in_namespace("unpullable", async |scope| {
        scope.deploy(1, &[("state", "unpullable")]).await;
        let pod = scope.wait_for_pod(is_waiting_with("ImagePullBackOff")).await;
        let message = waiting(&pod).unwrap().message.as_ref().unwrap();
        assert!(message.contains("localhost:5000/app:v1"));
        assert_eq!(pod.status.unwrap().phase.unwrap(), "Pending");
    });
}

#[test]
fn a_mistyped_annotation_shows_on_the_pod() {
    in_namespace("mistyped", async |scope| {
        scope.deploy(1, &[("start-after", "soon")]).await;
        let pod = scope.wait_for_pod(is_waiting_with("CreateContainerConfigError")).await;
        let message = waiting(&pod).unwrap().message.as_ref().unwrap();
        assert!(message.contains("start-after"));
    });
}

#[test]
fn the_config_map_holds_back_only_new_pods() {
    in_namespace("by-tag", async |scope| {
        scope.deploy(1, &[]).await;
        let old = scope.wait_for_pod(is_ready).await;

        scope.apply::<ConfigMap>("sandbox", json!({"data": {"v1": "crashing"}})).await;
        scope.deploy(2, &[]).await;
        let new = scope.wait_for_pod(is_waiting_with("CrashLoopBackOff")).await;
        assert_ne!(new.uid(), old.uid());
        assert_eq!(scope.wait_for_pod(is_ready).await.uid(), old.uid());

        scope.apply::<ConfigMap>("sandbox", json!({"data": {}})).await;
        scope.wait_for_available(2).await;
    });
}
