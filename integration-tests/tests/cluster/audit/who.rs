//! Each way of making a release, and each command, is recorded with its user.

use serde_json::json;

use super::{credit, kubectl_as};
use crate::{
    cli::{assert_exit, assert_has, json},
    gitops::{self, chart},
    harness::{App, in_installation, in_namespace},
    in_place::{CANARY, GATE, adopt},
    installation::{account, tranche_as},
    kinds, pair,
};

#[test]
fn a_manifest_gives_its_user_cause_and_commit_and_shows_no_drift() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 2), "{}").await;
        let annotations = json!({"kubernetes.io/change-cause": "new cart", "org.opencontainers.image.revision": "abc"});
        let manifest = App::new("web", 2).version("v2").with(&["metadata", "annotations"], annotations).0.to_string();
        kubectl_as(&scope, "developer", &["apply", "-f-"], &manifest).await;
        scope.until_ready("web-2").await;
        assert_eq!(credit(&scope, "web-2").await, ["developer", "new cart", "abc"]);
        gitops::assert_no_drift(&scope, &[], &manifest).await;

        kubectl_as(&scope, "on-call", &["set", "image", "deployment/web", "app=localhost/app:v3"], "").await;
        scope.until_ready("web-3").await;
        assert_eq!(credit(&scope, "web-3").await, ["on-call", "", ""]);
        let history = scope.tranche(&["history", "web"]).await.ok();
        let row: Vec<&str> = history.lines().nth(2).unwrap().split_whitespace().skip(6).collect();
        assert_eq!(row, ["app=localhost/app:v2", "developer", "abc", "new", "cart"], "{history}");

        assert_has(&scope.tranche(&["status", "web", "--rollout", "2"]).await.ok(), "By:      developer, at ");
        let changes = scope.tranche(&["diff", "web", "--from", "1"]).await.ok();
        assert_eq!(
            changes,
            "from web-1 to web-3:\nspec.containers[app].image\n  - localhost/app:v1\n  + localhost/app:v3\n"
        );
        assert_exit(&scope.tranche(&["diff", "web", "--rollout", "1"]).await, 1, "it is the first version");
    });
}

#[test]
fn a_helm_upgrade_is_its_users() {
    in_namespace(async |scope| {
        chart::install(&scope, true).await;
        chart::upgrade(&scope, "tag=v2", &["--kube-as-user=pipeline", "--kube-as-group=system:masters"]).await.ok();
        scope.until_gate("web-2", GATE).await;
        assert_eq!(credit(&scope, "web-2").await[0], "pipeline");
    });
}

#[test]
fn so_is_a_change_to_a_stateful_set_or_a_daemon_set() {
    for kind in [kinds::STATEFUL, kinds::DAEMON] {
        in_namespace(async |scope| {
            kinds::adopt(&scope, kind, 2, "").await;
            kubectl_as(&scope, "developer", &["set", "image", &format!("{kind}/web"), "app=localhost/app:v2"], "")
                .await;
            scope.until_ready("web-2").await;
            assert_eq!(credit(&scope, "web-2").await[0], "developer");
        });
    }
}

#[test]
fn a_pair_is_released_by_whoever_applies_its_plan_and_differs_from_its_source() {
    in_namespace(async |scope| {
        pair::deploy(&scope).await;
        let annotations = json!({"kubernetes.io/change-cause": "new cart", super::STAMP: "someone else"});
        let plan = json!({
            "apiVersion": "tranche.dev/v1", "kind": "RolloutPlan", "metadata": {"name": "web", "annotations": annotations},
            "spec": {"workload": {"name": "new"}, "strategy": {"pair": {"source": "old"}}},
        });
        kubectl_as(&scope, "developer", &["apply", "-f-"], &plan.to_string()).await;
        scope.until_ready("web-1").await;
        assert_eq!(credit(&scope, "web-1").await, ["developer", "new cart", ""]);
        assert_has(&scope.tranche(&["diff", "web"]).await.ok(), "  - localhost/app:v1\n  + localhost/app:v2");

        // The two take turns, and the annotation stays as it was.
        for (number, user, target, source) in [(2, "second", "old", "new"), (3, "third", "new", "old")] {
            scope
                .kubectl(&["set", "image", &format!("deployment/{target}"), &format!("app=localhost/app:{user}")])
                .await;
            let spec =
                json!({"spec": {"workload": {"name": target}, "strategy": {"pair": {"source": source}}}}).to_string();
            kubectl_as(&scope, user, &["patch", "rolloutplan/web", "--type=merge", "-p", &spec], "").await;
            scope.until_ready(&format!("web-{number}")).await;
            assert_eq!(credit(&scope, &format!("web-{number}")).await, [user, "", ""]);
        }
    });
}

#[test]
fn every_command_records_its_caller_and_its_reason() {
    in_installation(async |scope| {
        adopt(&scope, &App::new("web", 5), CANARY).await;
        let token = account(&scope, "team", &["tranche-operator", "tranche-approver"]).await;
        let team = format!("system:serviceaccount:{}:team", scope.namespace);
        let run = async |args: &[&str]| {
            let reason = format!("--reason=time to {}", args[0]);
            tranche_as(&scope, &token, &[args, &["web", &reason]].concat()).await.ok();
        };
        run(&["start", "--image=app=localhost/app:v2"]).await;
        scope.until_gate("web-2", GATE).await;
        for command in ["pause", "resume", "abort"] {
            run(&[command]).await;
        }
        scope.until_settled("web-2").await;
        run(&["retry"]).await;
        scope.until_gate("web-3", GATE).await;
        run(&["approve"]).await;
        scope.until_ready("web-3").await;
        run(&["undo", "--wait"]).await;
        run(&["restart", "--wait"]).await;

        for (rollout, command) in [("web-2", "start"), ("web-3", "retry"), ("web-4", "undo"), ("web-5", "restart")] {
            assert_eq!(credit(&scope, rollout).await, [team.as_str(), &format!("time to {command}"), ""]);
        }
        let mut logs = String::new();
        for number in ["2", "3"] {
            logs += &scope.tranche(&["status", "web", "--rollout", number]).await.ok();
        }
        for (deed, command) in
            [("paused", "pause"), ("resumed", "resume"), ("aborted", "abort"), ("approved", "approve")]
        {
            assert_has(&logs, &format!("{deed} by {team}: time to {command}\n"));
        }
        assert_eq!(json(&scope, &["history", "web"]).await["items"][0]["outcome"], "Restarted");
        run(&["delete"]).await;
        assert!(
            scope.world.log_of(&scope.namespace).iter().any(|it| it.contains("time to delete") && it.contains(&team))
        );
    });
}
