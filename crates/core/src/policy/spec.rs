//! A policy as people write it. The doc comments here become the CRD's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    fields::{
        Count, Period,
        cel::{self, field_rule},
        limits::{MAX_BATCHES, MAX_GATES_IN_LIST, MAX_HISTORY, MAX_HISTORY_DAYS, MAX_NOTIFY, MAX_POLICY_NAME},
    },
    gates::GateSpec,
    labels::SelectorSpec,
    plan::{
        BatchSpec, ConfigSpec, DuringSpec, FailEarlySpec, NotifySpec, OnFailure, RequireSpec, batch_rules,
        follows_only_before,
    },
    windows::WindowsSpec,
};

pub(super) const CHOSEN_LABELS: &str =
    "cannot be enforced, since a plan's author chooses its labels; select namespaces instead";

/// Rules for every plan that it covers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a policy's fields")]
#[schemars(extend("x-kubernetes-validations" = json!([field_rule(
    ".planSelector", "!has(self.planSelector) || !has(self.enforce) || !self.enforce", CHOSEN_LABELS
)])))]
pub struct PolicySpec {
    /// The namespaces that it covers. Left out, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<SelectorSpec>,
    /// The plans that it covers there, besides those that name it. Left out, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan_selector: Option<SelectorSpec>,
    /// Where policies have defaults for the same field, the highest wins, and then the first by name. The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub defaults: Option<DefaultsSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub require: Option<RequireSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub windows: Option<WindowsSpec>,
    /// How many of its plans may have pods between versions at once. The others queue.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("minimum" = 1))]
    pub max_concurrent: Option<Count>,
    /// Getting around it takes the verb override.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enforce: Option<bool>,
}

/// For the fields that a plan leaves out. Each is as in a plan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "some of a plan's fields")]
#[schemars(extend("x-kubernetes-validations" = [follows_only_before(true)]))]
pub struct DefaultsSpec {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub before: Vec<GateSpec>,
    /// A plan with a deployer gets none, and one with no routes gets them without `traffic`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_BATCHES), extend("x-kubernetes-validations" = batch_rules()))]
    pub batches: Vec<BatchSpec>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub during: Vec<DuringSpec>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub after: Vec<GateSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<OnFailure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress_deadline: Option<Period>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_early: Option<FailEarlySpec>,
    /// A pair gets none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<ConfigSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gather: Option<Period>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("maximum" = MAX_HISTORY))]
    pub history_limit: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("maximum" = MAX_HISTORY_DAYS))]
    pub history_days: Option<Count>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_NOTIFY))]
    pub notify: Vec<NotifySpec>,
}

/// The rule for the whole `ClusterRolloutPolicy`, the only place from which CEL sees its name.
pub fn name_rule() -> Value {
    cel::name_rule(MAX_POLICY_NAME)
}
