//! A stored plan that this version cannot read, as a later version's CRD would let in.

use serde_json::json;
use tranche_proto::v1;
use tranche_sandbox::Program;

use crate::{
    harness::{eventually, in_own_cluster, same},
    pair,
};

const FROM_THE_FUTURE: &str = "apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata: {name: odd}
spec: {workload: {name: odd}, before: [{horoscope: {}}]}";

#[test]
fn an_unreadable_plan_gets_an_error_while_others_proceed() {
    in_own_cluster(async |scope| {
        let loosen = json!([{
            "op": "replace",
            "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec",
            "value": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        }]);
        scope.kubectl(&["patch", "crd", "rolloutplans.tranche.dev", "--type=json", "-p", &loosen.to_string()]).await;
        eventually("the looser CRD to apply", async || {
            same(scope.run(Program::Kubectl, &["apply", "-f", "-"], FROM_THE_FUTURE).await.stderr, String::new())
        })
        .await;

        let cause = "spec.before[0].horoscope: unknown field";
        assert_eq!(scope.until_event("InvalidPlan", cause).await["type"], "Warning");
        assert_eq!(scope.status("odd").await.unwrap().state(), v1::PlanState::Stalled);
        let request = v1::GetPlanRequest { namespace: scope.namespace.clone(), plan: "odd".to_owned() };
        assert_eq!(scope.world.commands().get_plan(request).await.unwrap().into_inner().plan.unwrap().spec, None);

        pair::deploy(&scope).await;
        pair::plan(&scope, "", "").await;
        scope.until_ready("web-1").await;

        scope.patch("RolloutPlan", "odd", json!({"spec": {"before": null}})).await;
        scope.until_waiting("odd", "WorkloadMissing").await;
    });
}
