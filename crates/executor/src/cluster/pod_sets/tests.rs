use kube::Resource;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tranche_runtime::{Record, Sighting};

use super::{
    records::{GENERATION_ANNOTATION, GENERATION_LABEL, REVISION_LABEL},
    *,
};

fn object<T: Record<O>, O: Resource + DeserializeOwned>(name: &str, metadata: Value, mut rest: Value) -> Sighting<T> {
    rest["metadata"] = metadata;
    for (field, value) in [("namespace", "shop"), ("name", name), ("uid", name), ("resourceVersion", "1")] {
        rest["metadata"][field] = value.into();
    }
    Sighting::of::<O>(&serde_json::from_value(rest).unwrap())
}

#[test]
fn a_percentage_rounds_as_each_kind_does() {
    for (kind, size, share, expected) in [
        (Kind::StatefulSet, 5, "25%", 1),
        (Kind::StatefulSet, 5, "40%", 2),
        (Kind::StatefulSet, 5, "10%", 1),
        (Kind::DaemonSet, 5, "25%", 2),
    ] {
        let policy = (kind == Kind::StatefulSet).then_some("Parallel");
        let strategy = json!({"rollingUpdate": {"maxUnavailable": share}});
        let spec = json!({"replicas": size, "podManagementPolicy": policy, "updateStrategy": strategy});
        let mut sets = PodSets::default();
        sets.of_kind_mut(kind).learn(object(
            "web",
            json!({}),
            json!({"spec": spec, "status": {"desiredNumberScheduled": size}}),
        ));
        let set = sets.get("shop", &WorkloadRef { kind, name: "web".to_owned() }).unwrap();
        assert_eq!(set.unavailable, expected, "{kind} at {share}");
    }
}

#[test]
fn a_new_default_does_not_make_a_new_revision() {
    let (before, after) = (json!({"spec": {"hostname": "a"}}), json!({"spec": {"hostname": "a", "newDefault": true}}));
    for (kind, spec, status) in [
        (
            Kind::StatefulSet,
            json!({"podManagementPolicy": "Parallel", "replicas": 1}),
            json!({"updateRevision": "old", "currentRevision": "old"}),
        ),
        (Kind::DaemonSet, json!({}), json!({"desiredNumberScheduled": 1})),
    ] {
        let mut workload = json!({"spec": spec, "status": status});
        workload["spec"]["template"] = after.clone();
        let owners = json!([{"apiVersion": "apps/v1", "kind": kind.to_string(), "name": "web", "uid": "web", "controller": true}]);
        let labels = json!({REVISION_LABEL: "old", GENERATION_LABEL: "3"});
        let child = json!({"ownerReferences": owners, "labels": labels});
        let mut sets = PodSets::default();
        sets.of_kind_mut(kind).learn(object("web", json!({"annotations": {GENERATION_ANNOTATION: "3"}}), workload));
        sets.revisions.learn(object("old", child.clone(), json!({"data": {"spec": {"template": before}}})));
        sets.members.learn(object("web-0", child, json!({})));

        let seen = sets.observe("shop", &WorkloadRef { kind, name: "web".to_owned() }).unwrap();
        assert_eq!((seen.current, seen.pods_of(&seen.template).desired), (true, 1), "{kind}");
    }
}
