//! A tool that applies its manifest again whenever anything changes.

use futures::{StreamExt, stream::select};
use kube::runtime::{WatchStreamExt, watcher};
use tranche_proto::v1::Outcome;
use tranche_sandbox::Program;

use super::{assert_no_drift, is_paused};
use crate::{
    harness::{App, in_namespace},
    in_place::GATE,
};

const PLAN: &str = "{batches: [{to: 1, after: [{approval: {}}]}, {to: 3, after: [{approval: {}}]}], \
                    after: [{approval: {}}]}";

fn keeps_its_gates(flags: &[&str]) {
    in_namespace(async |scope| {
        let app = App::new("web", 5).with(&["spec", "paused"], false);
        let apply = async |manifest: &str| {
            scope.run(Program::Kubectl, &[&["apply", "-f-"], flags].concat(), manifest).await.ok();
        };
        apply(&app.0.to_string()).await;
        scope.plan("web", PLAN).await;
        scope.until_ready("web-1").await;
        let (pods, manifest) = (scope.log_pods().await, app.version("v2").0.to_string());

        let watch = |kind| watcher(scope.api(kind), watcher::Config::default()).default_backoff().boxed();
        // Changes made during one apply are all followed by the next.
        let changes = select(watch("Deployment"), watch("ReplicaSet")).ready_chunks(1000);
        let sync = changes.for_each(|_| apply(&manifest));
        let release = async {
            for (gate, goal) in [(GATE, 1), ("batch-2-after-1", 3), ("after-1", 5)] {
                scope.until_gate("web-2", gate).await;
                apply(&manifest).await;
                assert_no_drift(&scope, flags, &manifest).await;
                assert!(is_paused(&scope).await);
                assert_eq!(pods.most_of("v2").await, goal);
                scope.approve("web-2", gate).await.unwrap();
            }
            assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::Released);
            assert_no_drift(&scope, flags, &manifest).await;
        };
        tokio::select! {
            () = sync => panic!("the watches ended"),
            () = release => {}
        }
        assert!(!is_paused(&scope).await);
        assert_eq!(scope.list("Rollout").await.len(), 2);
        assert_eq!((pods.fewest_available().await, pods.created("v1").await, pods.created("v2").await), (5, 0, 5));
    });
}

#[test]
fn gates_hold_against_client_side_applies() {
    keeps_its_gates(&[]);
}

#[test]
fn gates_hold_against_server_side_applies() {
    keeps_its_gates(&["--server-side"]);
}
