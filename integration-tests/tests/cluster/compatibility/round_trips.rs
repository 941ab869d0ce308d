//! Seeded properties: plans, rollouts, goals and observations come back the same from protobuf and from the CRDs.

use kube::api::{Patch, PatchParams, PostParams};
use prost::Message;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use tranche_core::{
    goal::Goal,
    plan::{Plan, PlanSpec},
    rollout::Rollout,
    workload::Observation,
};
use tranche_proto::v1;
use tranche_simulation::{Case, Story, Tally};

use crate::harness::with_own_services;

/// A random value of a schema, which may well break the rules that go beyond it.
fn sample(schema: &Value, name: &str, rng: &mut StdRng) -> Value {
    let any = |rng: &mut StdRng, choices: Value| choices.as_array().unwrap().choose(rng).unwrap().clone();
    let is_period = schema["x-kubernetes-validations"].to_string().contains("duration(self)");
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => any(rng, schema["enum"].clone()),
        _ if is_period => any(rng, json!(["0s", "1s", "90s", "1h30m", "1.5h", "1s500ms", "720h"])),
        None if schema["x-kubernetes-int-or-string"].is_null() => any(rng, json!([0.0, -1.5, 0.1, 1e20, "3"])),
        None => any(rng, json!([0, 1, "2", 200, "0%", "25%", "100%", 1_000_000])),
        Some("boolean") => rng.random::<bool>().into(),
        Some("array") => (0..rng.random_range(1..3)).map(|_| sample(&schema["items"], name, rng)).collect(),
        Some("object") if schema["additionalProperties"].is_object() => {
            json!({"cpu": sample(&schema["additionalProperties"], name, rng)})
        }
        Some("object") => {
            let mut object = json!({});
            for field in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                object[field] = sample(&schema["properties"][field], field, rng);
            }
            let optional: Vec<(&String, &Value)> = schema["properties"].as_object().into_iter().flatten().collect();
            for (field, schema) in (0..rng.random_range(1..3)).filter_map(|_| optional.choose(rng)).collect::<Vec<_>>()
            {
                object[field] = sample(schema, field, rng);
            }
            object
        }
        _ => match name {
            "weight" => any(rng, json!(["0%", "0.1%", "25%", "100%"])),
            "url" | "address" => "https://example.com/a".into(),
            "negligible" | "confidence" => any(rng, json!(["0%", "0.01%", "99.9%"])),
            "server" => "https://example.com".into(),
            "timeZone" => any(rng, json!(["UTC", "Europe/Berlin"])),
            "from" | "to" => any(rng, json!(["00:00", "09:30", "24:00"])),
            "start" | "end" => any(rng, json!(["2026-12-20T00:00", "2027-01-04T08:00:30"])),
            "kind" => any(rng, json!(["Deployment", "StatefulSet", "DaemonSet"])),
            "apiVersion" => any(rng, json!(["apps/v1", "v1"])),
            _ => any(rng, json!(["web", "web", "a-b", "7", "", "é \"${rollout}\"\n"])),
        },
    }
}

/// Puts a random value at a random place in `value`.
fn graft(value: &mut Value, schema: &Value, rng: &mut StdRng) {
    if let Some(items) = value.as_array_mut() {
        let at = rng.random_range(0..items.len());
        return graft(&mut items[at], &schema["items"], rng);
    }
    let fields: Vec<(&String, &Value)> = schema["properties"].as_object().into_iter().flatten().collect();
    let Some((field, schema)) = fields.choose(rng) else { return };
    if value.get(field).is_some_and(|inner| inner.is_object() || inner.is_array()) {
        graft(&mut value[field], schema, rng);
    } else {
        value[field] = sample(schema, field, rng);
    }
}

/// Valid plans, each grown from the CRD's schema, so that a new field is covered without a change here.
fn plans(count: u64) -> Vec<Plan> {
    let crd = json!(tranche_resources::crds()[0]);
    let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    let grow = |seed: u64| {
        let (mut rng, mut spec) = (StdRng::seed_from_u64(seed), json!({"workload": {"name": "web"}}));
        // Chance alone seldom gets far into a gate.
        if seed % 2 == 1 {
            spec["before"] =
                json!([{"webhook": {"url": "https://example.com"}}, {"follows": {"plan": "api"}}, {"approval": {}}]);
        }
        if seed % 4 == 2 {
            let (address, from) = ("https://example.com", json!({"secretKeyRef": {"name": "a", "key": "b"}}));
            let datadog = json!({"apiKeyFrom": from, "applicationKeyFrom": from, "queries": {"a": "b"}});
            let oauth2 = json!({"tokenUrl": address, "clientId": "a", "clientSecretFrom": from, "scopes": ["b"]});
            let basic = json!({"usernameFrom": from, "passwordFrom": from});
            spec["after"] = json!([
                {"compare": {"address": address, "good": "a{p=~'${pods}'}", "total": "b{p=~'${pods}'}", "tolerance": 1.5, "auth": {"basic": basic}}},
                {"metric": {"address": address, "max": 1.0, "json": {"path": "$.a"}, "auth": {"oauth2": oauth2}}},
                {"metric": {"address": address, "max": 1.0, "datadog": datadog}},
            ]);
        }
        for _ in 0..150 {
            let mut grown = spec.clone();
            graft(&mut grown, schema, &mut rng);
            spec = if Plan::from_json(&grown).is_ok() { grown } else { spec };
        }
        Plan::from_json(&spec).unwrap()
    };
    (0..count).map(grow).collect()
}

fn simulated(seeds: u64) -> Story {
    let mut story = Story::default();
    for seed in 0..seeds {
        tranche_simulation::run(&Case::of(seed), &mut Tally::default(), Some(&mut story)).unwrap();
    }
    story
}

fn over_the_wire<M: Message + Default>(message: M) -> M {
    M::decode(message.encode_to_vec().as_slice()).unwrap()
}

/// Protobuf leaves out what means the same either way: empty text, most `false`s, and the only version of a pod field.
fn without_defaults(value: Value) -> Value {
    let is_given =
        |(name, value): &(String, Value)| *value != "" && *value != "v1" && (*value != false || name == "enabled");
    match value {
        Value::Array(items) => items.into_iter().map(without_defaults).collect(),
        Value::Object(fields) => {
            fields.into_iter().filter(is_given).map(|(name, it)| (name, without_defaults(it))).collect()
        }
        other => other,
    }
}

#[test]
fn plans_survive_protobuf() {
    let plans = plans(300);
    for plan in &plans {
        let read = PlanSpec::try_from(over_the_wire(v1::PlanSpec::from(plan.spec()))).unwrap();
        assert_eq!(without_defaults(json!(read)), without_defaults(json!(plan.spec())));
    }
    let all = json!(plans.iter().map(Plan::spec).collect::<Vec<_>>()).to_string();
    let fields = ["pair", "recreate", "deployer", "webhook", "metric", "pod", "notify", "batches", "env", "headers"];
    for field in fields.into_iter().chain([
        "blueGreen",
        "routes",
        "weight",
        "soak",
        "groups",
        "allow",
        "deny",
        "tolerance",
        "lag",
    ]) {
        assert!(all.contains(&format!("\"{field}\":")), "no plan has {field}");
    }
}

#[test]
fn goals_and_observations_survive_protobuf() {
    let Story { goals, observations, .. } = simulated(40);
    assert!(goals.len() > 1000);
    for goal in goals {
        assert_eq!(Goal::try_from(over_the_wire(v1::Goal::new("shop", &goal))), Ok(goal));
    }
    for seen in observations {
        assert_eq!(Observation::try_from(over_the_wire(v1::Observation::from(&seen))), Ok(seen));
    }
}

#[test]
fn plans_and_rollouts_survive_the_api_server() {
    with_own_services(async |scope| {
        // Or it would act on them.
        scope.world.scheduler.lock().stop(rustix::process::Signal::TERM);
        let create = async |kind: &str, name: &str, spec: Value, dry_run: bool| {
            let object =
                json!({"apiVersion": "tranche.dev/v1", "kind": kind, "metadata": {"name": name}, "spec": spec});
            let (api, params) = (scope.api(kind), PostParams { dry_run, field_manager: None });
            let created = api.create(&params, &serde_json::from_value(object).unwrap()).await;
            created.unwrap_or_else(|error| panic!("{error}: {spec}")).data["spec"].take()
        };
        for plan in plans(60) {
            assert_eq!(Plan::from_json(&create("RolloutPlan", "web", json!(plan.spec()), true).await), Ok(plan));
        }
        for (index, rollout) in simulated(40).rollouts.iter().step_by(20).enumerate() {
            let name = format!("sample-{index}");
            let spec = create("Rollout", &name, json!(rollout.spec()), false).await;
            let patch = Patch::Merge(json!({"status": rollout.progress}));
            let stored = scope.api("Rollout").patch_status(&name, &PatchParams::default(), &patch).await.unwrap();
            let read = Rollout::from_json(rollout.id.uid.clone(), rollout.created, &spec, &stored.data["status"]);
            assert_eq!(read.as_ref(), Ok(&**rollout));
        }
    });
}
