//! The CRDs, generated from the core types.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray,
};
use kube::{CustomResource, CustomResourceExt, api::ApiResource};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tranche_core::{
    conditions::Condition,
    plan::{PlanSpec, name_rule},
    policy::{self, PolicySpec},
    rollout::{RolloutSpec, RolloutStatus},
};

/// Where the plan stands. Only the status service writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
// Without this, Helm would take a plan that has no status yet for a ready one.
#[schemars(extend("default" = json!({"observedGeneration": -1})))]
pub struct PlanStatus {
    /// The generation of the plan that this describes.
    pub observed_generation: i64,
    /// The newest rollout.
    pub rollout: Option<String>,
    /// That rollout's phase.
    pub phase: Option<String>,
    /// Its batches that are done, as in 2/4.
    pub batches: Option<String>,
    /// Ready, Reconciling, Stalled, Available, Progressing, Paused and ReplicaFailure.
    pub conditions: Option<Vec<Condition>>,
    /// The notifications that have been dealt with, so that a restart repeats none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notified: Vec<String>,
}

#[derive(Clone, Debug, CustomResource, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "tranche.dev",
    version = "v1",
    kind = "RolloutPlan",
    namespaced,
    status = "PlanStatus",
    category = "tranche",
    doc = "Says how a workload is released, or several as one: in which batches, and behind which gates.",
    printcolumn = r#"{"name": "Workload", "type": "string", "jsonPath": ".spec['workload','workloads']..name"}"#,
    printcolumn = r#"{"name": "Ready", "type": "string", "jsonPath": ".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name": "Rollout", "type": "string", "jsonPath": ".status.rollout"}"#,
    printcolumn = r#"{"name": "Phase", "type": "string", "jsonPath": ".status.phase"}"#,
    printcolumn = r#"{"name": "Batches", "type": "string", "jsonPath": ".status.batches"}"#,
    printcolumn = r#"{"name": "Reason", "type": "string", "jsonPath": ".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name": "Message", "type": "string", "priority": 1, "jsonPath": ".status.conditions[?(@.type==\"Ready\")].message"}"#,
    printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#
)]
#[serde(transparent)]
pub struct StoredPlan(PlanSpec);

#[derive(Clone, Debug, CustomResource, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "tranche.dev",
    version = "v1",
    kind = "Rollout",
    namespaced,
    status = "RolloutStatus",
    category = "tranche",
    doc = "One release of a RolloutPlan's workloads. Only Tranche writes it.",
    printcolumn = r#"{"name": "Cause", "type": "string", "jsonPath": ".spec.cause"}"#,
    printcolumn = r#"{"name": "Phase", "type": "string", "jsonPath": ".status.phase"}"#,
    printcolumn = r#"{"name": "Reason", "type": "string", "jsonPath": ".status.reason"}"#,
    printcolumn = r#"{"name": "Upgraded", "type": "integer", "jsonPath": ".status.targets[0].upgraded"}"#,
    printcolumn = r#"{"name": "Ready", "type": "integer", "jsonPath": ".status.targets[0].upgradedReady"}"#,
    printcolumn = r#"{"name": "Message", "type": "string", "priority": 1, "jsonPath": ".status.message"}"#,
    printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#
)]
#[serde(transparent)]
struct StoredRollout(RolloutSpec);

#[derive(Clone, Debug, CustomResource, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "tranche.dev",
    version = "v1",
    kind = "ClusterRolloutPolicy",
    doc = "Gives many RolloutPlans their defaults, required gates, windows and a cap on how many go at once.",
    printcolumn = r#"{"name": "Enforce", "type": "boolean", "jsonPath": ".spec.enforce"}"#,
    printcolumn = r#"{"name": "Max-Concurrent", "type": "integer", "jsonPath": ".spec.maxConcurrent"}"#,
    printcolumn = r#"{"name": "Priority", "type": "integer", "jsonPath": ".spec.priority"}"#,
    printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#
)]
#[serde(transparent)]
struct StoredPolicy(PolicySpec);

pub fn policy_resource() -> ApiResource {
    ClusterRolloutPolicy::api_resource()
}

pub fn plan_resource() -> ApiResource {
    RolloutPlan::api_resource()
}

pub fn rollout_resource() -> ApiResource {
    Rollout::api_resource()
}

/// The definitions of `RolloutPlan`, `Rollout` and `ClusterRolloutPolicy`.
pub fn crds() -> [CustomResourceDefinition; 3] {
    [
        with_rule(RolloutPlan::crd(), &name_rule()),
        with_bare_copy(Rollout::crd()),
        with_rule(ClusterRolloutPolicy::crd(), &policy::name_rule()),
    ]
}

/// A rollout's copy of its plan is written by the scheduler, which checks it again when it reads it. Descriptions and
/// rules there would only cost the API server time.
fn with_bare_copy(mut crd: CustomResourceDefinition) -> CustomResourceDefinition {
    let spec = schemas(&mut crd).filter_map(|schema| schema.properties.as_mut()?.get_mut("spec"));
    let fields = spec.flat_map(|spec| spec.properties.iter_mut().flatten());
    fields.filter(|(name, _)| ["plan", "policies"].contains(&name.as_str())).for_each(|(_, copy)| strip_within(copy));
    crd
}

fn strip_within(schema: &mut JSONSchemaProps) {
    let items = schema.items.iter_mut().filter_map(|items| match items {
        JSONSchemaPropsOrArray::Schema(item) => Some(item.as_mut()),
        JSONSchemaPropsOrArray::Schemas(_) => None,
    });
    for inner in schema.properties.iter_mut().flat_map(|fields| fields.values_mut()).chain(items) {
        (inner.description, inner.x_kubernetes_validations) = (None, None);
        strip_within(inner);
    }
}

fn schemas(crd: &mut CustomResourceDefinition) -> impl Iterator<Item = &mut JSONSchemaProps> {
    crd.spec.versions.iter_mut().filter_map(|version| version.schema.as_mut()?.open_api_v3_schema.as_mut())
}

fn with_rule(mut crd: CustomResourceDefinition, rule: &Value) -> CustomResourceDefinition {
    for schema in schemas(&mut crd) {
        schema.x_kubernetes_validations = serde_json::from_value(json!([rule])).ok();
    }
    crd
}
