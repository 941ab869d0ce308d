//! Real migrations and a real deployer.

use tranche_proto::v1::Outcome;

use super::{client::Client, load_tranche, on_node, server};
use crate::{
    harness::{eventually, same},
    in_place::adopt,
};

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_recreate_runs_its_pods_in_order_with_nothing_alive_between() {
    on_node(async |scope| {
        let gate =
            |name: &str| format!("[{{name: {name}, pod: {{image: 'localhost/app:v3', command: [echo, {name} ran]}}}}]");
        let [before, between, after] = ["pre", "mid", "post"].map(gate);
        let app = server("web", 2);
        adopt(
            &scope,
            &app,
            &format!("{{before: {before}, strategy: {{recreate: {{between: {between}}}}}, after: {after}}}"),
        )
        .await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        scope.until_ready("web-2").await;

        let events = pods.events().await;
        let hooks = events.iter().filter(|event| event.created.as_deref() == Some("v3"));
        let beside: Vec<_> =
            hooks.map(|event| (event.alive.get("v1").copied(), event.alive.get("v2").copied())).collect();
        assert_eq!(beside, [(Some(2), None), (None, None), (None, Some(2))]);
        let between = scope.rollout("web-2").await.gates.remove(1).pod.unwrap().finish_time.unwrap().seconds;
        for pod in scope.list("Pod").await.iter().filter(|pod| pod["metadata"]["labels"]["app"] == "web") {
            let created: jiff::Timestamp = pod["metadata"]["creationTimestamp"].as_str().unwrap().parse().unwrap();
            assert!(created.as_second() >= between);
        }
        for name in ["pre", "mid", "post"] {
            assert_eq!(scope.tranche(&["logs", "web", name]).await.ok(), format!("{name} ran\n"));
        }
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_failing_migration_leaves_the_old_version_serving() {
    on_node(async |scope| {
        let app = server("web", 2);
        let script = "echo migrating with $IMAGE; until [ -e /tmp/go ]; do sleep 0.2; done; echo no such table; exit 4";
        adopt(
            &scope,
            &app,
            &format!("{{strategy: {{recreate: {{}}}}, before: [{{pod: {{command: [sh, -c, '{script}']}}}}]}}"),
        )
        .await;
        let client = Client::start(&scope).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", "before-1").await;

        let mut logs = crate::cli::Running::start(scope.tranche_command(&["logs", "web"]));
        logs.until_line("migrating with localhost/app:v2").await;
        scope.kubectl(&["exec", "web-2-before-1", "--", "touch", "/tmp/go"]).await;
        assert_eq!(logs.finish().await, (Some(0), "migrating with localhost/app:v2\nno such table\n".to_owned()));

        assert!(scope.until_settled("web-2").await.message.contains("exited with code 4"));
        client.until_served_by(&["v1"]).await;
        assert_eq!(client.losses(), Vec::<String>::new());
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_deployer_script_checks_half_way_and_can_be_aborted_there() {
    on_node(async |scope| {
        let script = "set -e; tranche deploy --until 50%; \
            until wget -qO- http://web:8080 | grep $WANTED; do sleep 0.2; done; tranche deploy";
        let env = "[{name: WANTED, value: 'app:v2'}]";
        let app = server("web", 2);
        adopt(
            &scope,
            &app,
            &format!("deployer: {{image: '{}', command: [sh, -c, '{script}'], env: {env}}}", load_tranche()),
        )
        .await;
        let client = Client::start(&scope).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_ready("web-2").await;
        let log = scope.tranche(&["logs", "web", "deployer"]).await.ok();
        let steps: Vec<_> = log.lines().filter(|line| line.contains("reached") || line.contains("app:")).collect();
        assert_eq!(steps, ["rollout web-2 has reached 50%", "localhost/app:v2", "rollout web-2 has reached 100%"]);

        // This time its check can never pass.
        scope
            .plan(
                "web",
                &format!(
                    "deployer: {{image: '{}', command: [sh, -c, '{script}'], env: [{{name: WANTED, value: never}}]}}",
                    load_tranche()
                ),
            )
            .await;
        scope.until_status("web", "current", |status| status.observed_generation == 2).await;
        scope.apply(&app.version("v3").0).await;
        client.until_served_by(&["v2", "v3"]).await;
        scope.abort("web-3").await.unwrap();
        assert_eq!(scope.until_settled("web-3").await.outcome(), Outcome::RolloutCancelled);
        assert!(scope.get("Pod", "web-3-deploy").await.is_null());
        eventually("the old version", async || same(scope.replicas().await, [("v2".to_owned(), 2)].into())).await;
        client.until_served_by(&["v2"]).await;
    });
}
