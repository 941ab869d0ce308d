//! What policies have added to a plan. The doc comments here become the CRD's descriptions.

use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::{DuringSpec, rules};
use crate::{
    fields::limits::MAX_GATES_IN_LIST,
    gates::{Duty, GateOrigin, GateSpec},
};

/// What one policy gave.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AppliedPolicy {
    pub name: String,
    /// Skipping what it requires takes the verb override.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub enforced: bool,
    /// The plan's fields that came from it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub defaults: Vec<Field>,
    /// The gates that it added.
    #[serde(default, skip_serializing_if = "RequireSpec::is_empty")]
    #[schemars(schema_with = "any_object")]
    pub require: RequireSpec,
}

/// Each copy of the gates' schema costs an API server time and memory, and only the scheduler writes this one.
fn any_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

/// Gates that are added to every plan's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "lists of gates under before, during and after")]
#[schemars(extend("x-kubernetes-validations" = [rules::follows_only_before(false)]))]
pub struct RequireSpec {
    /// They run ahead of the plan's own `before`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub before: Vec<GateSpec>,
    /// They run beside the plan's own `during`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub during: Vec<DuringSpec>,
    /// They run once the plan's own `after` have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub after: Vec<GateSpec>,
}

impl RequireSpec {
    pub fn len(&self) -> usize {
        self.before.len() + self.during.len() + self.after.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Field {
    Before,
    Batches,
    During,
    After,
    OnFailure,
    ProgressDeadline,
    FailEarly,
    Config,
    Gather,
    HistoryLimit,
    HistoryDays,
    Notify,
}

impl AppliedPolicy {
    /// The one that gave a field, unless the plan has its own.
    pub(crate) fn giving(policies: &[Self], field: Field) -> Option<&Self> {
        policies.iter().find(|policy| policy.defaults.contains(&field))
    }

    pub(super) fn origin(&self, duty: Duty) -> Arc<GateOrigin> {
        GateOrigin { policy: self.name.clone(), duty }.into()
    }

    pub(super) fn duty(&self) -> Duty {
        if self.enforced { Duty::Enforced } else { Duty::Required }
    }
}
