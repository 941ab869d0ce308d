//! What a rollout releases. The doc comments here become the CRD's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    act::Act,
    plan::{AppliedPolicy, PlanSpec},
    workload::{ConfigKind, ConfigRef, Revision, Template},
};

/// What one release puts where, and by which plan. It never changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("x-kubernetes-validations" = json!([{"rule": "self == oldSelf", "message": "a Rollout's spec is immutable"}])))]
pub struct RolloutSpec {
    /// The plan that this belongs to.
    pub plan_name: String,
    /// That plan's UID, which a pair's claims hold.
    pub plan_uid: String,
    /// Its place in the plan's history, from 1.
    pub number: u32,
    /// Why it started.
    pub cause: Cause,
    /// Who released it, by a command or by changing the workload, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requested: Option<Act>,
    /// The source commit, where the workload names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The plan as it was, with defaults filled in.
    pub plan: PlanSpec,
    /// The policies that covered the plan, with what each gave and required.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub policies: Vec<AppliedPolicy>,
    /// One for each of the plan's workloads, in its order.
    #[schemars(length(min = 1))]
    pub targets: Vec<TargetSpec>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Cause {
    Adoption,
    Update,
    Retry,
    Revert,
    Undo,
    Install,
    Restart,
}

impl Cause {
    /// Whether the rollout walks the plan's batches and gates. An adoption and a rollback do not.
    pub fn is_gated(self) -> bool {
        matches!(self, Self::Update | Self::Retry | Self::Install)
    }

    /// Whether the rollout returns to a revision that has succeeded before, and so has no gates.
    pub fn is_rollback(self) -> bool {
        matches!(self, Self::Revert | Self::Undo | Self::Restart)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TargetSpec {
    /// The workload's name.
    pub name: String,
    /// The workload's UID.
    pub uid: String,
    /// Why it stands still, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle: Option<Idle>,
    /// The revision released.
    pub revision: Revision,
    /// Its pod template.
    pub template: Template,
    /// In place, the revision to fall back on. For an undo, the one being left. For an adoption, the one that comes next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Revision>,
    /// For a pair, where its members start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pair: Option<PairStart>,
    /// After a restore from a backup, the pods that were found running. They stay while the gates are passed again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<Found>,
    /// Its images are those of the stable version.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_stable_images: bool,
    /// What the workload's annotations said, even if that was left from an earlier release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotated: Option<Annotated>,
    /// The ConfigMaps and Secrets that its pods go out with, as far as the plan's `config` follows those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub config: Vec<ConfigRecord>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConfigRecord {
    pub kind: ConfigKind,
    pub name: String,
    /// A digest of its data, which for a Secret is keyed. It is empty for an object that did not exist.
    pub digest: String,
    /// The digest of other data that the ConfigMap had by then. A rollback leaves that behind, so it starts no release.
    /// It is empty if that data was not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<String>,
}

impl ConfigRecord {
    pub fn object(&self) -> ConfigRef {
        ConfigRef { kind: self.kind, name: self.name.clone() }
    }

    pub(crate) fn is_left_unknown(&self) -> bool {
        self.left.as_deref() == Some("")
    }

    /// A Secret's digest begins with an id of the key, and one under another key says nothing of the data.
    pub(crate) fn can_compare(&self, digest: &str) -> bool {
        self.digest.split_once('-').zip(digest.split_once('-')).is_none_or(|(own, other)| own.0 == other.0)
    }

    /// Whether an object with this digest exists, and has other data.
    pub(crate) fn differs_from(&self, digest: &str) -> bool {
        !digest.is_empty() && self.digest != digest && self.can_compare(digest)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Idle {
    // It keeps its stable version, which is the one recorded.
    Unchanged,
    // It has no stable version, and what is recorded of it says nothing.
    Unreleased,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Annotated {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change_cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Found {
    /// Those of the workload's template.
    pub new: u32,
    /// All the others.
    pub old: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PairStart {
    /// The source's replicas.
    pub source: u32,
    /// The replicas that the workload keeps when it is claimed.
    pub target: u32,
}
