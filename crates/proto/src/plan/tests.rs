use prost::Message;
use serde_json::json;
use tranche_core::plan::{Plan, PlanSpec};

use crate::v1;

#[test]
fn a_plan_survives_the_wire() {
    let gates = json!([{"name": "qa", "approval": {}}, {"wait": "1h30m500ms"}, {"wait": "0s"}]);
    let specs = [
        json!({"workload": {"name": "web"}}),
        json!({
            "workload": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
            "strategy": {"recreate": {"between": gates}},
            "before": gates,
            "batches": [{"to": 0, "tolerate": "10%", "before": gates}, {"to": "25%", "tolerate": 1, "after": gates}],
            "after": gates,
            "onFailure": "Hold",
            "progressDeadline": "90s",
            "failEarly": {"enabled": false, "after": "5s"},
            "historyLimit": 0,
            "paused": true,
            "onOverlap": "Warn",
            "release": "7",
        }),
        json!({"workload": {"name": "web"}, "strategy": {"rolling": {}}, "onFailure": "Revert", "onOverlap": "Hold"}),
        json!({
            "workload": {"name": "web"},
            "strategy": {"pair": {"source": "old", "replicas": 0, "order": "DecreaseFirst"}},
            "batches": [{"add": 1}, {"add": "50%"}],
        }),
    ];
    for spec in specs {
        let plan = Plan::from_json(&spec).unwrap();
        let bytes = v1::PlanSpec::from(plan.spec()).encode_to_vec();
        assert_eq!(PlanSpec::try_from(v1::PlanSpec::decode(bytes.as_slice()).unwrap()).as_ref(), Ok(plan.spec()));
    }
}

#[test]
fn what_a_later_version_added_is_refused_by_field() {
    let base = v1::PlanSpec { workload: Some(v1::WorkloadRef::default()), ..Default::default() };
    for (spec, field) in [
        (v1::PlanSpec { on_failure: 99, ..base.clone() }, "spec.onFailure"),
        (v1::PlanSpec { strategy: Some(v1::Strategy::default()), ..base.clone() }, "spec.strategy"),
        (v1::PlanSpec { after: vec![v1::Gate::default()], ..base.clone() }, "spec.after[0]"),
    ] {
        assert_eq!(PlanSpec::try_from(spec).unwrap_err().field, field);
    }
}
