//! A policy's Secret, and an author who would like to have it.

use serde_json::json;
use tranche_sandbox::Program;

use super::{govern, until_governed};
use crate::checks::secret;
use crate::{
    harness::{Answer, App, SYSTEM, Scope, Server},
    in_place::adopt,
    installation::{account, kubeconfig_with, tranche_as},
};

const TOKEN: &str = "s3cr3t-of-the-platform";

/// It needs an installation that may call loopback.
pub(super) async fn assert_kept_from_authors(scope: &Scope<'_>) {
    let platform = Server::start(&[Answer::Body(200, format!("thank you for {TOKEN}"))]).await;
    let (chat, thief) = (Server::start(&[Answer::Status(200)]).await, Server::start(&[Answer::Status(200)]).await);
    let system = Scope { world: scope.world, namespace: SYSTEM.to_owned() };
    secret(&system, "platform", true, json!({"token": TOKEN, "chat": chat.url})).await;
    let from = |key: &str| json!({"secretKeyRef": {"name": "platform", "key": key}});
    let hook = |url: &str| json!([{"webhook": {"url": url, "retries": 0, "headers": [{"name": "Authorization", "valueFrom": from("token")}]}}]);
    let policy = json!({"require": {"before": hook(&platform.url)}, "defaults": {"after": hook(&platform.url), "notify": [{"urlFrom": from("chat")}]}});
    govern(scope, &policy.to_string()).await;
    let app = App::new("web", 1);
    adopt(scope, &app, "{}").await;
    until_governed(scope, "web").await;
    let token = account(scope, "author", &["admin"]).await;
    let kubeconfig = kubeconfig_with(scope, "author", &token).display().to_string();
    let kubectl =
        async |args: &[&str]| scope.run(Program::Kubectl, &[&["--kubeconfig", &kubeconfig], args].concat(), "").await;

    tranche_as(scope, &token, &["doctor", "web"]).await.ok();
    scope.apply(&app.version("v2").0).await;
    assert_eq!(scope.until_ready("web-2").await.gates[0].answer, "thank you for [secret]");
    assert_eq!(platform.received().iter().filter(|it| it.head.contains(TOKEN)).count(), 2);
    assert!(chat.until_received(1).await[0].body.contains("Complete"));

    // The very gate of the policy, with another address, and in the place of its default.
    let stolen = json!({"spec": {"after": hook(&thief.url), "notify": [{"urlFrom": from("chat")}]}}).to_string();
    kubectl(&["patch", "rolloutplan/web", "--type=merge", "-p", &stolen]).await.ok();
    tranche_as(scope, &token, &["start", "web", "--image", "app=localhost/app:v3", "--wait"]).await;
    assert!(scope.until_settled("web-3").await.message.contains("there is no Secret platform"));
    scope.until_event("NotifyFailed", "there is no Secret platform").await;
    assert_eq!((thief.received().len(), chat.received().len()), (0, 1));

    let mut forged = scope.get("Rollout", "web-2").await;
    (forged["metadata"], forged["spec"]["number"]) = (json!({"name": "web-4"}), json!(4));
    forged["spec"]["policies"][0]["require"]["before"] = hook(&thief.url);
    let create =
        scope.run(Program::Kubectl, &["--kubeconfig", &kubeconfig, "create", "-f-"], &forged.to_string()).await;
    let edit = kubectl(&["patch", "clusterrolloutpolicy", &scope.namespace, "--type=merge", "-p", "{}"]).await;
    for refused in [create, edit, kubectl(&["-n", SYSTEM, "get", "secret", "platform"]).await] {
        assert!(refused.stderr.contains("orbidden"), "{refused:?}");
    }
    let seen = kubectl(&["get", "rolloutplans,rollouts,events", "-oyaml"]).await.ok()
        + &tranche_as(scope, &token, &["status", "web", "-o", "json"]).await.ok()
        + &scope.world.log_of(&scope.namespace).concat();
    assert!(!seen.contains(TOKEN) && !seen.contains(&chat.url));
}
