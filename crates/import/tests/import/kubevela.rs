use crate::harness::{imported, lossy, object, plan, refused, yaml};

fn rollout(settings: &str) -> String {
    format!(
        "{{apiVersion: standard.oam.dev/v1alpha1, kind: Rollout, metadata: {{name: web}}, spec: {{componentName: web, \
         sourceRevisionName: web-v1, targetRevisionName: web-v2, rolloutPlan: {{{settings}}}}}}}"
    )
}

#[test]
fn batches_stay_increments() {
    for (settings, expected) in [
        ("targetSize: 10, numBatches: 4", "[{add: 2}, {add: 2}, {add: 3}, {add: 3}]"),
        ("numBatches: 3", "[{add: 33%}, {add: 33%}, {add: 34%}]"),
        ("rolloutBatches: [{replicas: 10%}, {replicas: 2, maxUnavailable: 1}]", "[{add: 10%}, {add: 2, tolerate: 1}]"),
        ("rolloutBatches: [{replicas: 30%}, {}]", "[{add: 30%}, {add: 70%}]"),
        ("targetSize: 2, numBatches: 2, batchPartition: 0", "[{add: 1}, {add: 1, before: [{approval: {}}]}]"),
        ("targetSize: 2, numBatches: 2, batchPartition: 1", "[{add: 1}, {add: 1}]"),
    ] {
        assert_eq!(plan(&imported(&[&rollout(settings)], ""))["batches"], yaml(expected), "{settings}");
    }
}

#[test]
fn revisions_become_a_pair() {
    let imported = imported(&[&rollout("targetSize: 4, rolloutStrategy: DecreaseFirst, paused: true")], "");
    let expected = "{workload: {name: web-v2}, paused: true, \
        strategy: {pair: {source: web-v1, replicas: 4, order: DecreaseFirst}}}";
    assert_eq!(object(&imported, "RolloutPlan")["spec"], yaml(expected));
}

#[test]
fn an_applications_revisions_are_guessed_or_given() {
    let text = "{apiVersion: core.oam.dev/v1beta1, kind: AppRollout, metadata: {name: shop}, spec: {rolloutPlan: {}, \
        sourceAppRevisionName: shop-v6, targetAppRevisionName: shop-v7, componentList: [web]}}";
    for (flags, source) in [("", "web-v6"), ("-p shop-v6=web-v2", "web-v2")] {
        let spec = &object(&imported(&[text], flags), "RolloutPlan")["spec"];
        assert_eq!([&spec["strategy"]["pair"]["source"], &spec["workload"]["name"]], [source, "web-v7"]);
    }
    refused(&[text.replace("[web]", "[]")], "", "name that with -p shop-v7=DEPLOYMENT");
}

#[test]
fn webhooks_become_gates() {
    let hook = |kind: &str| format!("{{type: {kind}-rollout, name: {kind}, url: 'http://ci/${{x}}'}}");
    let gate = |kind: &str| format!("[{{name: {kind}, webhook: {{url: 'http://ci/$${{x}}'}}}}]");
    let hooks = ["initialize", "pre-batch", "finalize"].map(hook).join(", ");
    let batch = format!("{{replicas: 100%, batchRolloutWebhooks: [{}]}}", hook("post-batch"));
    let plan = plan(&imported(&[&rollout(&format!("rolloutWebhooks: [{hooks}], rolloutBatches: [{batch}]"))], ""));
    for (list, kind) in [
        ("/before", "initialize"),
        ("/batches/0/before", "pre-batch"),
        ("/batches/0/after", "post-batch"),
        ("/after", "finalize"),
    ] {
        assert_eq!(plan.pointer(list), Some(&yaml(&gate(kind))));
    }
}

#[test]
fn a_rollout_trait_becomes_a_scaler_and_a_plan() {
    let application = |traits: &str| {
        format!(
            "{{apiVersion: core.oam.dev/v1beta1, kind: Application, metadata: {{name: shop}}, spec: {{components: [\
             {{name: db, type: helm}}, {{name: web, type: webservice, traits: [{{type: gateway}}, {traits}]}}]}}}}"
        )
    };
    let rollout = "{type: rollout, properties: {targetSize: 3, rolloutBatches: [{replicas: 1}, {replicas: 2}]}}";
    let imported = imported(&[&application(rollout)], "");
    assert_eq!(object(&imported, "Application"), yaml(&application("{type: scaler, properties: {replicas: 3}}")));
    assert_eq!(
        object(&imported, "RolloutPlan")["spec"],
        yaml("{workload: {name: web}, batches: [{add: 1}, {add: 2}]}")
    );
}

#[test]
fn losses_are_named_by_path() {
    let resize = rollout("targetSize: 2, numBatches: 2").replace("sourceRevisionName: web-v1,", "");
    assert_eq!(plan(&lossy(&[&resize], "spec.sourceRevisionName")), yaml("{batches: [{add: 1}, {add: 1}]}"));
    lossy(&[&rollout("canaryMetric: [{name: errors}]")], "spec.rolloutPlan.canaryMetric");
}

#[test]
fn mistakes_are_refused() {
    for (settings, expected) in [
        ("targetSize: 5, rolloutBatches: [{replicas: 1}, {replicas: 2}]", "add up to 3 pods, but the pair's size is 5"),
        ("numBatches: 0", "numBatches: must be from 1 to 50"),
        ("numBatches: 2, rolloutBatches: [{replicas: 1}]", "is 2, but rolloutBatches has 1"),
        ("rolloutBatches: [{podList: [a]}]", "a batch cannot name its pods"),
    ] {
        refused(&[rollout(settings)], "", expected);
    }
}
