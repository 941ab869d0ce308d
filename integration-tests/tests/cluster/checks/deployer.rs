//! Deployer pods. The tests play the pod's part, since the sandbox runs no container.

use rustix::process::Signal;
use serde_json::json;
use tranche_proto::v1::{Outcome, Phase};

use super::{
    SUCCEEDS, TOOL, annotate, bare_pod, exit, fill_quota, release, until_check_pods, until_failed, until_running, web,
};
use crate::{
    harness::{App, Ran, Scope, in_namespace, with_own_services},
    in_place::adopt,
};

const POD: &str = "web-2-deploy";

async fn deploy(scope: &Scope<'_>, until: &str) -> Ran {
    scope.tranche(&["deploy", "--rollout", "web-2", "--until", until]).await
}

#[test]
fn the_workload_goes_as_far_as_the_pod_asks_and_the_rest_follows_its_exit() {
    in_namespace(async |scope| {
        let pods = scope.log_pods().await;
        scope.new_pods_of("job", "unpullable").await;
        release(&scope, &format!("deployer: {{{TOOL}}}")).await;
        scope.until_status("web", "waiting", |it| it.waiting.iter().any(|it| it.message.contains("cannot pull"))).await;
        assert_eq!(scope.rollout("web-2").await.phase(), Phase::Pending);
        scope.new_pods_of("job", "ready").await;
        until_running(&scope, POD).await;
        scope.until("Rollout", "web-2", |rollout| rollout["status"]["phase"] == "Running").await;
        assert_eq!(pods.most_of("v2").await, 0);

        for (until, new) in [("1", 1), ("50%", 2), ("1", 2)] {
            deploy(&scope, until).await.ok();
            assert_eq!(scope.replicas().await["v2"], new);
        }
        assert_eq!(pods.most_of("v2").await, 2);
        exit(&scope, POD, 0).await;
        let run = scope.until_ready("web-2").await.deployer.unwrap();
        assert!(
            run.name == POD && run.create_time.is_some() && run.start_time.is_some() && run.finish_time.is_some(),
            "{run:?}"
        );
        scope.until_replicas(&[("v2", 4)]).await;
        until_check_pods(&scope, &[]).await;
        assert_eq!(deploy(&scope, "100%").await.code, 3);
    });
}

#[test]
fn a_failed_deployer_is_kept_and_its_version_taken_back() {
    in_namespace(async |scope| {
        release(&scope, &format!("deployer: {{{TOOL}}}")).await;
        until_running(&scope, POD).await;
        deploy(&scope, "100%").await.ok();
        let helper = bare_pod("helper", json!({"labels": {"tranche.dev/rollout": "web-2"}}));
        scope.apply(&helper).await;
        scope.until("Pod", "helper", |pod| pod["metadata"]["ownerReferences"][0]["name"] == "web-2").await;
        exit(&scope, POD, 2).await;
        until_failed(&scope, Outcome::DeployerFailed, "pod web-2-deploy exited with code 2").await;
        until_check_pods(&scope, &["helper", POD]).await;
    });
}

#[test]
fn a_deployer_gets_the_plans_settings_over_the_installations() {
    with_own_services(async |scope| {
        let flags = [
            "--deployer-image=localhost/tool:stock",
            "--deployer-service-account=stock",
            "--deployer-env=A=stock",
            "--deployer-env=B=stock",
        ];
        scope.world.scheduler.lock().restart_with(&flags);
        let theirs =
            json!({"nodeSelector": {"disk": "ssd"}, "dnsPolicy": "Default", "imagePullSecrets": [{"name": "pull"}]});
        let app = theirs
            .as_object()
            .unwrap()
            .iter()
            .fold(web(), |app, (field, value)| app.with(&["spec", "template", "spec", field], value.clone()));
        adopt(&scope, &app, "deployer: {}").await;
        scope.apply(&app.version("v2").0).await;
        let spec = &until_running(&scope, POD).await["spec"];
        theirs.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(spec[field], *value));
        let fields = ["serviceAccountName", "restartPolicy", "terminationGracePeriodSeconds", "activeDeadlineSeconds"];
        assert_eq!(json!(fields.map(|field| &spec[field])), json!(["stock", "Never", 10, 21600]));
        let fields = ["image", "command", "imagePullPolicy"].map(|field| &spec["containers"][0][field]);
        assert_eq!(json!(fields), json!(["localhost/tool:stock", ["tranche", "deploy"], "IfNotPresent"]));

        let own = "command: [run], serviceAccountName: own, deadline: 1h, resources: {limits: {cpu: 1}}, \
            env: [{name: A, value: own}, {name: TRANCHE_PLAN, value: x}], \
            labels: {team: shop, tranche.dev/rollout: x}, annotations: {note: hi, tranche.dev/rollout-uid: x}";
        scope.plan("web", &format!("deployer: {{{TOOL}, {own}}}")).await;
        scope.until_status("web", "current", |status| status.observed_generation == 2).await;
        scope.apply(&app.version("v3").0).await;
        let pod = until_running(&scope, "web-3-deploy").await;
        until_check_pods(&scope, &["web-3-deploy"]).await;
        let (metadata, container) = (&pod["metadata"], &pod["spec"]["containers"][0]);
        assert_eq!(metadata["labels"], json!({"team": "shop", "tranche.dev/rollout": "web-3"}));
        assert_eq!(metadata["annotations"]["note"], "hi");
        assert_eq!(metadata["annotations"]["tranche.dev/rollout-uid"], scope.rollout("web-3").await.uid);
        let fields = [
            &container["command"],
            &container["resources"]["limits"],
            &pod["spec"]["serviceAccountName"],
            &pod["spec"]["activeDeadlineSeconds"],
        ];
        assert_eq!(json!(fields), json!([["run"], {"cpu": "1"}, "own", 3600]));
        let env = container["env"].as_array().unwrap();
        let server = scope.world.scheduler.lock().url();
        for (name, value) in [
            ("A", "own"),
            ("B", "stock"),
            ("TRANCHE_PLAN", "web"),
            ("TRANCHE_ROLLOUT", "web-3"),
            ("TRANCHE_ROLLOUT_UID", &scope.rollout("web-3").await.uid),
            ("TRANCHE_NAMESPACE", &scope.namespace),
            ("TRANCHE_SERVER", &server),
        ] {
            assert_eq!(env.iter().filter(|it| it["name"] == name).map(|it| &it["value"]).collect::<Vec<_>>(), [value]);
        }
    });
}

#[test]
fn a_pod_that_cannot_be_created_is_tried_until_the_timeout() {
    in_namespace(async |scope| {
        adopt(&scope, &web(), &format!("deployer: {{{TOOL}, timeout: 5s}}")).await;
        fill_quota(&scope).await;
        scope.apply(&web().version("v2").0).await;
        scope.until_event("FailedCreate", "exceeded quota").await;
        until_failed(&scope, Outcome::RolloutTimeout, "did not start in 5s").await;
    });
}

#[test]
fn a_deployer_that_vanishes_has_failed() {
    in_namespace(async |scope| {
        release(&scope, &format!("deployer: {{{TOOL}}}")).await;
        until_running(&scope, POD).await;
        scope.delete("Pod", POD).await;
        until_failed(&scope, Outcome::DeployerFailed, "was deleted before it finished").await;
        scope.until_event("PodVanished", POD).await;
    });
}

#[test]
fn cancelling_before_the_pod_exists_creates_none() {
    in_namespace(async |scope| {
        let pods = scope.log_pods().await;
        release(&scope, &format!("{{before: [{{approval: {{}}}}], deployer: {{{TOOL}}}}}")).await;
        scope.until_gate("web-2", "before-1").await;
        scope.abort("web-2").await.unwrap();
        until_failed(&scope, Outcome::RolloutCancelled, "aborted by").await;
        assert_eq!(pods.created("job").await, 0);
    });
}

#[test]
fn cancelling_removes_every_pod_even_a_later_one() {
    in_namespace(async |scope| {
        release(&scope, &format!("{{before: [{{pod: {{{SUCCEEDS}}}}}], deployer: {{{TOOL}}}}}")).await;
        until_running(&scope, POD).await;
        deploy(&scope, "50%").await.ok();
        annotate(&scope, POD, "stop-after", "1h").await;
        scope.abort("web-2").await.unwrap();
        scope.until_waiting("web", "Cancelling").await;
        assert_eq!(deploy(&scope, "100%").await.code, 3);
        scope.apply(&bare_pod("late", json!({"labels": {"tranche.dev/rollout": "web-2"}}))).await;
        until_check_pods(&scope, &[POD]).await;
        assert_eq!(scope.rollout("web-2").await.phase(), Phase::Running);
        annotate(&scope, POD, "stop-after", "0s").await;
        until_failed(&scope, Outcome::RolloutCancelled, "aborted by").await;
        until_check_pods(&scope, &[]).await;
    });
}

#[test]
fn a_deployer_that_succeeded_first_cannot_be_cancelled() {
    with_own_services(async |scope| {
        release(&scope, &format!("deployer: {{{TOOL}}}")).await;
        until_running(&scope, POD).await;
        scope.world.executor.lock().stop(Signal::KILL);
        annotate(&scope, POD, "state", "exit-0").await;
        scope.until("Pod", POD, |pod| pod["status"]["phase"] == "Succeeded").await;
        scope.abort("web-2").await.unwrap();
        scope.world.executor.lock().start_again();
        assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::FailedCancellation);
        scope.until_replicas(&[("v2", 4)]).await;
    });
}

#[test]
fn an_external_pod_must_carry_the_rollouts_uid() {
    in_namespace(async |scope| {
        release(&scope, "deployer: {external: true}").await;
        scope.until_waiting("web", "AwaitingDeployer").await;
        scope.apply(&bare_pod(POD, json!({}))).await;
        until_failed(&scope, Outcome::DeployerFailed, "is not this rollout's").await;

        scope.retry("web-2").await.unwrap();
        let uid = scope.rollout("web-3").await.uid;
        scope.apply(&bare_pod("web-3-deploy", json!({"annotations": {"tranche.dev/rollout-uid": uid}}))).await;
        exit(&scope, "web-3-deploy", 0).await;
        scope.until_ready("web-3").await;

        scope.plan("web", "deployer: {external: true, timeout: 1s}").await;
        scope.until_status("web", "current", |status| status.observed_generation == 2).await;
        scope.apply(&web().version("v3").0).await;
        assert_eq!(scope.until_settled("web-4").await.outcome(), Outcome::RolloutTimeout);
    });
}

#[test]
fn a_test_ends_at_zero_pods_either_way() {
    for (code, outcome) in [(0, Outcome::Tested), (1, Outcome::DeployerFailed)] {
        in_namespace(async |scope| {
            let pods = scope.log_pods().await;
            release(&scope, &format!("{{test: true, onFailure: Hold, deployer: {{{TOOL}}}}}")).await;
            until_running(&scope, POD).await;
            deploy(&scope, "50%").await.ok();
            exit(&scope, POD, code).await;
            assert_eq!(scope.until_settled("web-2").await.outcome(), outcome);
            assert_eq!(scope.replicas().await, [("v1".to_owned(), 4)].into());
            assert_eq!(pods.most_of("v2").await, if code == 0 { 4 } else { 2 });
            assert!(scope.undo("web", 2).await.unwrap_err().message().contains("never became the stable version"));
            if code == 0 {
                scope.until_ready("web-2").await;
            }
        });
    }
}

#[test]
fn a_deployer_paces_a_pair_and_a_test_moves_it_back() {
    in_namespace(async |scope| {
        scope.deploy(&App::new("old", 4)).await;
        scope.deploy(&App::new("web", 0).version("v2")).await;
        scope.plan("web", &format!("{{strategy: {{pair: {{source: old}}}}, test: true, deployer: {{{TOOL}}}}}")).await;
        until_running(&scope, "web-1-deploy").await;
        scope.tranche(&["deploy", "--rollout", "web-1", "--until", "3"]).await.ok();
        scope.until_replicas(&[("v1", 1), ("v2", 3)]).await;
        exit(&scope, "web-1-deploy", 0).await;
        assert_eq!(scope.until_ready("web-1").await.outcome(), Outcome::Tested);
        scope.until_replicas(&[("v1", 4)]).await;
    });
}

#[test]
fn a_deployer_can_meet_a_restricted_namespace_as_its_workload_does() {
    in_namespace(async |scope| {
        scope.kubectl(&["label", "namespace", &scope.namespace, "pod-security.kubernetes.io/enforce=restricted"]).await;
        let own = json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}});
        let app = web()
            .with(
                &["spec", "template", "spec", "securityContext"],
                json!({"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}}),
            )
            .with(&["spec", "template", "spec", "containers", "0", "securityContext"], own.clone());
        adopt(&scope, &app, &format!("deployer: {{{TOOL}, inheritSecurityContext: true}}")).await;
        scope.apply(&app.version("v2").0).await;
        assert_eq!(until_running(&scope, POD).await["spec"]["containers"][0]["securityContext"], own);
    });
}
