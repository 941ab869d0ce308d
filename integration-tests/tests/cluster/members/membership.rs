//! Members that join and leave.

use tranche_proto::v1::{Cause, Outcome};

use super::{WORKLOADS, adopt, member, release, until_on};
use crate::{harness::in_namespace, in_place::GATE};

#[test]
fn members_join_and_leave_with_the_history_kept_and_no_pod_replaced() {
    in_namespace(async |scope| {
        release(&scope, &["api", "worker", "cache"], "v1").await;
        until_on(&scope, ["v1"; 3]).await;
        scope.plan("shop", "{workload: {name: api}}").await;
        scope.until_ready("shop-1").await;
        release(&scope, &["api"], "v2").await;
        scope.until_ready("shop-2").await;
        until_on(&scope, ["v2", "v1", "v1"]).await;

        let pods = scope.log_pods().await;
        scope.plan("shop", &format!("{{{WORKLOADS}}}")).await;
        assert_eq!(scope.until_ready("shop-3").await.cause(), Cause::Adoption);
        assert_eq!(
            scope.kubectl(&["get", "rolloutplans", "--no-headers"]).await.split_whitespace().nth(1),
            Some("api")
        );
        scope.plan("shop", "{workloads: [{name: worker}, {name: api}]}").await;
        assert_eq!(scope.until_ready("shop-4").await.targets.len(), 2);
        assert!(scope.get("StatefulSet", "cache").await["metadata"]["labels"]["tranche.dev/plan"].is_null());
        assert!(pods.events().await.iter().all(|event| event.created.is_none() && !event.stopped_ready));

        scope.undo("shop", 0).await.unwrap();
        scope.until_ready("shop-5").await;
        until_on(&scope, ["v1"; 3]).await;
    });
}

#[test]
fn a_member_that_leaves_in_mid_rollout_is_taken_back_first() {
    in_namespace(async |scope| {
        let gates = "batches: [{to: 50%, after: [{approval: {}}]}]";
        adopt(&scope, gates).await;
        release(&scope, &["api", "worker"], "v2").await;
        scope.until_gate("shop-2", GATE).await;
        scope.plan("shop", &format!("{{workload: {{name: api}}, {gates}}}")).await;
        scope.pass("shop-3", GATE).await;
        scope.until_ready("shop-3").await;
        assert_eq!(scope.rollout("shop-2").await.outcome(), Outcome::Superseded);
        until_on(&scope, ["v2", "v1", "v1"]).await;
        let worker = scope.get("Deployment", "worker").await;
        assert!(worker["spec"]["paused"] == true && worker["metadata"]["labels"]["tranche.dev/plan"].is_null());
    });
}

#[test]
fn a_new_workload_starts_behind_the_gates_of_the_release_that_brings_it() {
    in_namespace(async |scope| {
        scope.deploy(&member(&scope, "api", "v1")).await;
        scope.plan("shop", "{workload: {name: api}}").await;
        scope.until_ready("shop-1").await;
        let pods = scope.log_pods().await;
        scope.plan("shop", "{workloads: [{name: api}, {name: worker}], gather: 2s, before: [{approval: {}}]}").await;
        scope.until_waiting("shop", "WorkloadMissing").await;
        release(&scope, &["api"], "v2").await;
        scope.apply(&member(&scope, "worker", "v2").with(&["metadata", "labels", "tranche.dev/plan"], "shop").0).await;
        scope.until_gate("shop-2", "before-1").await;
        assert!(pods.events().await.iter().all(|event| event.created.is_none()));
        scope.approve("shop-2", "before-1").await.unwrap();
        scope.until_ready("shop-2").await;
        scope.until_replicas(&[("api-v2", 4), ("worker-v2", 2)]).await;
    });
}
