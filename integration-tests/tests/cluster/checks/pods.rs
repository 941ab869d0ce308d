//! Pod gates.

use serde_json::json;
use tranche_proto::v1::{GateState, Outcome, Phase, PodPhase};

use super::{FAILS, SUCCEEDS, TOOL, bare_pod, exit, release, until_check_pods, until_failed, until_running, web};
use crate::{
    harness::{App, in_namespace},
    in_place::adopt,
};

#[test]
fn gates_run_in_order_around_batches_and_are_removed_at_the_end() {
    in_namespace(async |scope| {
        let gate = format!("[{{pod: {{{TOOL}}}}}]");
        release(
            &scope,
            &format!("{{before: {gate}, batches: [{{to: 1, before: {gate}, after: {gate}}}], after: {gate}}}"),
        )
        .await;
        for (id, replicas) in [
            ("before-1", &[("v1", 4)][..]),
            ("batch-1-before-1", &[("v1", 4)]),
            ("batch-1-after-1", &[("v1", 4), ("v2", 1)]),
            ("after-1", &[("v2", 4)]),
        ] {
            let pod = until_running(&scope, &format!("web-2-{id}")).await;
            assert_eq!(pod["metadata"]["ownerReferences"][0]["name"], "web-2");
            scope.until_replicas(replicas).await;
            exit(&scope, &format!("web-2-{id}"), 0).await;
        }
        scope.until_ready("web-2").await;
        until_check_pods(&scope, &[]).await;
        for gate in &scope.get("Rollout", "web-2").await["status"]["gates"].as_array().unwrap()[..] {
            let recorded =
                ["createdAt", "startedAt", "completedAt", "logTail"].map(|field| gate["pod"][field].is_string());
            assert_eq!((&gate["pod"]["phase"], recorded), (&json!("Succeeded"), [true; 4]), "{gate}");
        }
    });
}

#[test]
fn a_gate_inherits_what_is_documented_and_nothing_else() {
    in_namespace(async |scope| {
        let inherited = json!({
            "securityContext": {"runAsUser": 7}, "nodeSelector": {"disk": "ssd"}, "serviceAccountName": "web",
            "imagePullSecrets": [{"name": "pull"}], "dnsPolicy": "Default", "dnsConfig": {"searches": ["corp.example"]},
            "hostAliases": [{"ip": "10.0.0.7", "hostnames": ["db"]}], "runtimeClassName": scope.namespace,
        });
        let class = json!({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": scope.namespace}, "handler": "other"});
        scope.kubectl_apply(&class.to_string()).await;
        let mut spec = inherited.clone();
        let sidecar = |name: &str| json!({"name": name, "image": "localhost/tool:proxy", "restartPolicy": "Always"});
        spec["initContainers"] = json!([sidecar("database"), sidecar("tracing")]);
        spec["tolerations"] = json!([{"key": "spot", "operator": "Exists"}]);
        spec["schedulerName"] = json!("custom");
        spec["affinity"] = json!({"podAntiAffinity": {}});
        spec["volumes"] = json!([{"name": "data", "emptyDir": {}}, {"name": "cache", "emptyDir": {}}]);
        spec["containers"] = json!([{"name": "proxy", "image": "localhost/app:v1"}, {
            "name": "main", "image": "localhost/main:1", "command": ["serve"], "args": ["--fast"], "workingDir": "/srv",
            "env": [{"name": "A", "value": "theirs"}, {"name": "B", "value": "kept"}],
            "envFrom": [{"configMapRef": {"name": "one"}}],
            "resources": {"requests": {"cpu": "10m"}},
            "readinessProbe": {"httpGet": {"port": 80}},
            "volumeMounts": [{"name": "data", "mountPath": "/data"}, {"name": "cache", "mountPath": "/cache"}],
        }]);
        let app = App::new("web", 1).with(&["spec", "template", "spec"], spec);
        let gate = "{container: main, command: [migrate, '${HOME}'], volumes: [data], labels: {job: db, tranche.dev/rollout: x}, \
            annotations: {mesh: 'off'}, sidecars: [database], \
            env: [{name: A, value: '${workload} ${rollout} $${HOME}'}], envFrom: [{secretRef: {name: two}}]}";
        adopt(&scope, &app, &format!("before: [{{pod: {gate}}}]")).await;
        scope.apply(&app.with(&["spec", "template", "spec", "containers", "1", "image"], "localhost/main:2").0).await;

        let pod = until_running(&scope, "web-2-before-1").await;
        let labels = json!({"job": "db", "tranche.dev/rollout": "web-2", "tranche.dev/gate": "before-1"});
        assert_eq!(pod["metadata"]["labels"], labels);
        assert_eq!(pod["metadata"]["annotations"]["mesh"], "off");
        let spec = &pod["spec"];
        let sidecars = spec["initContainers"].as_array().unwrap().iter().map(|it| [&it["name"], &it["restartPolicy"]]);
        assert_eq!(sidecars.collect::<Vec<_>>(), [["database", "Always"]]);
        inherited.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(spec[field], *value));
        assert_eq!((&spec["tolerations"][0]["key"], &spec["affinity"]), (&json!("spot"), &json!(null)));
        assert_eq!((&spec["schedulerName"], &spec["restartPolicy"]), (&json!("default-scheduler"), &json!("Never")));
        assert_eq!(spec["volumes"], json!([{"name": "data", "emptyDir": {}}]));
        let container = json!({
            "name": "main", "image": "localhost/main:2", "imagePullPolicy": "IfNotPresent", "command": ["migrate", "${HOME}"],
            "env": [{"name": "A", "value": "web web-2 ${HOME}"}, {"name": "B", "value": "kept"}],
            "envFrom": [{"configMapRef": {"name": "one"}}, {"secretRef": {"name": "two"}}],
            "resources": {"requests": {"cpu": "10m"}},
            "volumeMounts": [{"name": "data", "mountPath": "/data"}],
            "workingDir": "/srv", "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
        });
        assert_eq!(spec["containers"], json!([container]));
    });
}

#[test]
fn a_failed_pod_is_kept_until_its_rollout_is_pruned() {
    in_namespace(async |scope| {
        release(&scope, &format!("{{before: [{{pod: {{{SUCCEEDS}}}}}, {{name: migrate, pod: {{{FAILS}}}}}]}}")).await;
        let text = "gate before-2 (migrate) failed: pod web-2-before-2 exited with code 3";
        let gate = until_failed(&scope, Outcome::GateFailed, text).await.gates.remove(1);
        assert_eq!((gate.state(), gate.pod.unwrap().exit_code), (GateState::Failed, Some(3)));
        until_check_pods(&scope, &["web-2-before-1", "web-2-before-2"]).await;

        scope.plan("web", "historyLimit: 0").await;
        scope.apply(&web().0).await;
        until_check_pods(&scope, &[]).await;
    });
}

#[test]
fn ignore_goes_on_and_retry_runs_a_new_pod() {
    in_namespace(async |scope| {
        let gates = format!("[{{pod: {{{FAILS}, onFailure: Ignore}}}}, {{pod: {{{TOOL}, onFailure: Retry}}}}]");
        release(&scope, &format!("before: {gates}")).await;
        exit(&scope, "web-2-before-2", 1).await;
        exit(&scope, "web-2-before-2-try-2", 0).await;
        let gates = scope.until_ready("web-2").await.gates;
        let results: Vec<_> = gates.iter().map(|gate| (gate.state(), gate.failures)).collect();
        assert_eq!(results, [(GateState::Ignored, 0), (GateState::Passed, 1)]);
    });
}

#[test]
fn retries_end_at_the_timeout() {
    in_namespace(async |scope| {
        release(&scope, &format!("before: [{{pod: {{{FAILS}, onFailure: Retry, timeout: 3s}}}}]")).await;
        until_failed(&scope, Outcome::GateFailed, " in 3s").await;
    });
}

#[test]
fn a_pod_that_outlasts_its_timeout_is_stopped() {
    in_namespace(async |scope| {
        release(&scope, &format!("before: [{{pod: {{{TOOL}, timeout: 2s}}}}]")).await;
        until_failed(&scope, Outcome::GateFailed, " in 2s").await;
        scope.until_event("RolloutTimeout", "web-2-before-1").await;
        until_check_pods(&scope, &[]).await;
    });
}

#[test]
fn someone_elses_pod_of_that_name_is_left_alone() {
    in_namespace(async |scope| {
        let theirs = scope.apply(&bare_pod("web-2-before-1", json!({}))).await;
        release(&scope, &format!("before: [{{pod: {{{SUCCEEDS}}}}}]")).await;
        until_failed(&scope, Outcome::GateFailed, "pod web-2-before-1 exists, and is not this rollout's").await;
        let now = &scope.get("Pod", "web-2-before-1").await["metadata"];
        assert_eq!(
            (&now["uid"], now.get("deletionTimestamp"), now.get("ownerReferences")),
            (&theirs["metadata"]["uid"], None, None)
        );
    });
}

#[test]
fn what_can_never_work_fails_at_once() {
    for (gate, cause) in [
        ("container: db", "the template has no container \"db\""),
        ("sidecars: [app]", "is the gate's own"),
        ("volumes: [data]", "the template has no volume \"data\""),
        ("labels: {'not a label': x}", "metadata.labels: Invalid value"),
    ] {
        in_namespace(async |scope| {
            release(&scope, &format!("before: [{{pod: {{{gate}}}}}]")).await;
            until_failed(&scope, Outcome::GateFailed, cause).await;
        });
    }
}

#[test]
fn an_abort_removes_every_pod_before_the_rollout_ends() {
    in_namespace(async |scope| {
        release(&scope, &format!("before: [{{pod: {{{SUCCEEDS}}}}}, {{pod: {{{TOOL}}}}}]")).await;
        until_running(&scope, "web-2-before-2").await;
        super::annotate(&scope, "web-2-before-2", "stop-after", "1h").await;
        scope.abort("web-2").await.unwrap();
        scope.until_waiting("web", "Cancelling").await;
        // A gate that succeeds now does not save the rollout.
        super::annotate(&scope, "web-2-before-2", "state", "exit-0").await;
        assert_eq!(scope.rollout("web-2").await.phase(), Phase::Pending);
        super::annotate(&scope, "web-2-before-2", "stop-after", "0s").await;
        until_failed(&scope, Outcome::RolloutCancelled, "aborted by").await;
        assert_eq!(scope.list("Pod").await.len(), 4);
    });
}

#[test]
fn a_promotion_skips_metrics_and_keeps_pods() {
    in_namespace(async |scope| {
        let metric = "metric: {address: 'http://127.0.0.1', query: up, min: 1, initialDelay: 1h}";
        release(&scope, &format!("{{before: [{{{metric}}}, {{pod: {{{TOOL}}}}}], during: [{{{metric}}}]}}")).await;
        scope.until_gate("web-2", "before-1").await;
        scope.promote("web-2").await.unwrap();
        scope.until_shown("web", &["Note:    promoted by ", ": a hotfix; only pod gates and webhooks still run"]).await;
        exit(&scope, "web-2-before-2", 0).await;
        let gates = scope.until_ready("web-2").await.gates;
        let states: Vec<_> = gates.iter().map(|gate| gate.state()).collect();
        assert_eq!(states, [GateState::Skipped, GateState::Passed, GateState::Skipped]);
        assert_eq!(gates[1].pod.as_ref().unwrap().phase(), PodPhase::Succeeded);
    });
}

#[test]
fn a_reap_takes_the_pods_of_checks_too() {
    in_namespace(async |scope| {
        release(&scope, &format!("before: [{{pod: {{{TOOL}}}}}]")).await;
        until_running(&scope, "web-2-before-1").await;
        scope.tranche(&["delete", "web", "--reap"]).await.ok();
        assert_eq!(scope.list("Pod").await.len(), 0);
    });
}
