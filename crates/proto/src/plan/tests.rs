use prost::Message;
use serde_json::json;
use tranche_core::plan::{Plan, PlanSpec};

use crate::v1;

#[test]
fn a_plan_survives_the_wire() {
    let gates = json!([{"name": "qa", "approval": {}}, {"wait": "1h30m500ms"}, {"wait": "0s"}]);
    let secret = json!({"secretKeyRef": {"name": "ci", "key": "token"}});
    let headers = json!([{"name": "A", "value": "${rollout}"}, {"name": "B", "valueFrom": secret}]);
    let env = json!([
        {"name": "A"},
        {"name": "B", "value": "b"},
        {"name": "C", "valueFrom": secret},
        {"name": "D", "valueFrom": {"configMapKeyRef": {"name": "map", "key": "d", "optional": true}}},
        {"name": "E", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
    ]);
    let specs = [
        json!({
            "workload": {"name": "web"},
            "test": true,
            "notify": [{"urlFrom": secret}, {"urlFrom": secret, "events": ["Failed", "ApprovalNeeded", "Complete"], "format": "slack"}],
            "before": [
                {"pod": {}},
                {"pod": {
                    "container": "app", "image": "tools", "command": ["a"], "env": env, "volumes": ["v"],
                    "envFrom": [{"secretRef": {"name": "s", "optional": true}}, {"prefix": "P", "configMapRef": {"name": "m"}}],
                    "labels": {"a": "b"}, "serviceAccountName": "sa", "timeout": "1m", "onFailure": "Retry",
                }},
                {"webhook": {"url": "https://example.com/", "headers": headers, "metadata": {"a": "b"}, "retries": 0}},
                {"webhook": {"urlFrom": secret, "caFrom": secret, "expectedStatus": [204], "timeout": "1s"}},
                {"metric": {"addressFrom": secret, "query": "up", "min": 0.0}},
            ],
            "during": [{"name": "errors", "metric": {
                "address": "http://example.com", "headers": headers, "caFrom": secret, "query": "up", "max": 0.01,
                "every": "1s", "count": 2, "failureLimit": 3, "initialDelay": "4s", "fromBatch": 5,
                "noDataTimeout": "6s", "timeout": "7s",
            }}],
            "deployer": {
                "image": "tools", "command": ["a"], "env": env, "labels": {"a": "b"}, "annotations": {"c": "d"},
                "resources": {"requests": {"cpu": 1}, "limits": {"memory": "1Gi"}},
                "serviceAccountName": "sa", "timeout": "1m", "deadline": "2m", "external": true, "inheritSecurityContext": true,
            },
        }),
        json!({"workload": {"name": "web"}}),
        json!({"workload": {"kind": "DaemonSet", "name": "web"}, "budget": {"maxUnavailable": "10%"}}),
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
