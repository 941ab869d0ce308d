//! What a policy, several members and traffic each add to one release.

use serde_json::{Value, json};

use crate::{
    fleet::{Census, FIVE_BATCHES, Fleet, traffic_of},
    harness::{Scope, World},
    twins::Twins,
};

const POLICY: &str = r#"{
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: policy-0}},
    require: {before: [{wait: 0s}]},
    windows: {timeZone: UTC, deny: [{start: "2001-01-01T00:00", end: "2001-01-02T00:00"}]},
    maxConcurrent: 5,
    enforce: true,
}"#;

pub(crate) async fn run(world: &World, rounds: usize) {
    let census = Census::start(world);
    let measure = async |name: &str, workloads: usize, plan: &str| {
        let set_up = async |ours: &Fleet<'_>| {
            if name == "traffic" {
                ours.route().await;
            }
            ours.lead().plan("app-0", plan).await;
            ours.until_ready().await;
        };
        println!("\nwith {name}:");
        Twins::new(world, &census, (name, workloads), set_up).await.measure(&census, rounds).await.print();
    };
    let members = "workloads: [{name: app-0}, {name: app-1}, {name: app-2}], gather: 200ms";
    measure("members", 3, &format!("{{{members}, {FIVE_BATCHES}}}")).await;

    let spec: Value = serde_saphyr::from_str(POLICY).unwrap();
    let policy = json!({"apiVersion": "tranche.dev/v1", "kind": "ClusterRolloutPolicy", "metadata": {"name": "all"}, "spec": spec});
    Scope { world, namespace: "default".to_owned() }.kubectl_apply(&policy.to_string()).await;
    measure("policy", 1, FIVE_BATCHES).await;

    let batches =
        "[{to: 20%, traffic: {weight: 5%}}, {to: 20%, traffic: {weight: 20%}}, {to: 40%}, {to: 60%}, {to: 80%}]";
    measure("traffic", 1, &format!("{{{}, batches: {batches}}}", traffic_of("app-0"))).await;
}
