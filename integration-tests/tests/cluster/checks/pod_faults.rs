//! Pod gates when the cluster gets in the way.

use kube::api::EvictParams;
use rustix::process::Signal;
use serde_json::json;
use tranche_proto::v1::{GateState, Outcome};

use super::{SUCCEEDS, TOOL, annotate, exit, fill_quota, release, until_check_pods, until_failed, until_running, web};
use crate::{
    harness::{eventually, in_namespace, in_own_cluster, same, with_own_services},
    in_place::adopt,
};

#[test]
fn a_quota_is_named_and_work_resumes_when_it_frees_up() {
    in_namespace(async |scope| {
        adopt(&scope, &web(), &format!("before: [{{pod: {{{SUCCEEDS}}}}}]")).await;
        fill_quota(&scope).await;
        scope.apply(&web().version("v2").0).await;
        scope.until_event("FailedCreate", "exceeded quota: full").await;
        scope
            .until_status("web", "held up", |it| {
                it.waiting.iter().any(|it| it.message.contains("exceeded quota: full"))
            })
            .await;
        scope.delete("ResourceQuota", "full").await;
        scope.until_ready("web-2").await;
    });
}

#[test]
fn a_sidecar_that_never_exits_does_not_hold_the_gate() {
    in_own_cluster(async |scope| {
        let sidecar = "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'proxy', image: 'localhost/proxy:1'}]}}";
        let injector = json!([{
            "apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "mesh"},
            "spec": {
                "reinvocationPolicy": "Never",
                "matchConstraints": {
                    "objectSelector": {"matchLabels": {"mesh": "on"}},
                    "resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}],
                },
                "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": sidecar}}],
            },
        }, {
            "apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding",
            "metadata": {"name": "mesh"}, "spec": {"policyName": "mesh"},
        }]);
        scope.kubectl_apply(&json!({"apiVersion": "v1", "kind": "List", "items": injector}).to_string()).await;
        eventually("the injector", async || {
            let trial = ["run", "trial", "--image=x", "--labels=mesh=on", "--dry-run=server", "-o=yaml"];
            same(scope.kubectl(&trial).await.contains("proxy"), true)
        })
        .await;

        release(&scope, &format!("before: [{{pod: {{{TOOL}, labels: {{mesh: 'on'}}}}}}, {{approval: {{}}}}]")).await;
        let pod = until_running(&scope, "web-2-before-1").await;
        assert_eq!(pod["spec"]["containers"].as_array().unwrap().len(), 2);
        exit(&scope, "web-2-before-1", 0).await;
        scope.until_gate("web-2", "before-2").await;
        until_check_pods(&scope, &[]).await;
    });
}

#[test]
fn an_eviction_follows_the_failure_policy() {
    in_namespace(async |scope| {
        release(&scope, &format!("before: [{{pod: {{{TOOL}, onFailure: Retry}}}}, {{pod: {{{TOOL}}}}}]")).await;
        until_running(&scope, "web-2-before-1").await;
        let pods =
            kube::Api::<k8s_openapi::api::core::v1::Pod>::namespaced(scope.world.client.clone(), &scope.namespace);
        pods.evict("web-2-before-1", &EvictParams::default()).await.unwrap();
        exit(&scope, "web-2-before-1-try-2", 0).await;
        until_running(&scope, "web-2-before-2").await;
        scope.delete("Pod", "web-2-before-2").await;
        until_failed(&scope, Outcome::GateFailed, "pod web-2-before-2 was deleted before it finished").await;
        scope.until_event("PodVanished", "web-2-before-2").await;
    });
}

#[test]
fn a_pod_runs_once_though_it_is_removed_while_the_services_are_away() {
    with_own_services(async |scope| {
        let pods = scope.log_pods().await;
        release(&scope, &format!("before: [{{pod: {{{TOOL}}}}}, {{pod: {{{TOOL}}}}}, {{pod: {{{TOOL}}}}}]")).await;
        let succeed = async |pod: &str| {
            annotate(&scope, pod, "state", "exit-0").await;
            scope.until("Pod", pod, |pod| pod["status"]["phase"] == "Succeeded").await;
        };
        // The executor saw this one succeed, so that stands.
        until_running(&scope, "web-2-before-1").await;
        scope.world.scheduler.lock().stop(Signal::KILL);
        succeed("web-2-before-1").await;
        scope.delete("Pod", "web-2-before-1").await;
        scope.world.scheduler.lock().start_again();

        // Nobody saw this one, but it is still there.
        until_running(&scope, "web-2-before-2").await;
        scope.world.executor.lock().stop(Signal::KILL);
        succeed("web-2-before-2").await;
        scope.world.executor.lock().start_again();

        // Nothing is known of this one, so it has not passed, and is not run again either.
        until_running(&scope, "web-2-before-3").await;
        scope.world.executor.lock().stop(Signal::KILL);
        succeed("web-2-before-3").await;
        scope.delete("Pod", "web-2-before-3").await;
        scope.world.executor.lock().start_again();

        let gates = until_failed(&scope, Outcome::GateFailed, "web-2-before-3 was deleted").await.gates;
        let states: Vec<_> = gates.iter().map(|gate| gate.state()).collect();
        assert_eq!(
            (states, pods.created("job").await),
            (vec![GateState::Passed, GateState::Passed, GateState::Failed], 3)
        );
    });
}

#[test]
fn an_image_that_cannot_be_pulled_is_named_and_holds_up_no_fix() {
    in_namespace(async |scope| {
        scope.new_pods_of("v2", "unpullable").await;
        release(&scope, "before: [{pod: {}}]").await;
        let text = "gate before-1: pod web-2-before-1 cannot pull localhost/app:v2";
        scope.until_status("web", "held up", |it| it.waiting.iter().any(|it| it.message == text)).await;
        scope.until_replicas(&[("v1", 4)]).await;
        scope.apply(&web().version("v3").0).await;
        exit(&scope, "web-3-before-1", 0).await;
        scope.until_ready("web-3").await;
        until_check_pods(&scope, &[]).await;
    });
}

#[test]
fn a_newer_revision_waits_for_the_running_pod() {
    in_namespace(async |scope| {
        let pods = scope.log_pods().await;
        release(&scope, &format!("before: [{{pod: {{{TOOL}}}}}]")).await;
        until_running(&scope, "web-2-before-1").await;
        scope.apply(&web().version("v3").0).await;
        assert!(scope.until_waiting("web", "AwaitingEarlierPod").await.contains("web-2-before-1"));
        // Even told to stop, it counts until it has.
        annotate(&scope, "web-2-before-1", "stop-after", "2s").await;
        scope.delete("Pod", "web-2-before-1").await;
        exit(&scope, "web-3-before-1", 0).await;
        scope.until_ready("web-3").await;
        assert_eq!(pods.events().await.iter().filter_map(|event| event.alive.get("job")).max(), Some(&1));
    });
}
