//! A plan as people write it. The doc comments here become the CRD's descriptions.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ConfigSpec, NotifySpec, members, rules};
use crate::{
    checks::DeployerSpec,
    fields::{
        Amount, Count, Period, Text, cel,
        limits::{
            MAX_BATCHES, MAX_GATE_NAME, MAX_GATES_IN_LIST, MAX_HISTORY_DAYS, MAX_MEMBERS, MAX_NOTIFY, MAX_WAVE,
            MAX_WORKLOAD_NAME,
        },
    },
    gates::{CompareSpec, GateSpec, MetricSpec},
    traffic::{ShiftSpec, TrafficSpec},
    windows::WindowsSpec,
};

/// How a workload is released, or several as one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a plan's fields")]
#[schemars(extend("x-kubernetes-validations" = rules::plan()))]
pub struct PlanSpec {
    /// The workload to release. For a pair, the one that gains the replicas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workload: Option<WorkloadSpec>,
    /// In place of `workload`: several, which go out and come back together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1, max = MAX_MEMBERS))]
    pub workloads: Vec<MemberSpec>,
    /// How long nothing may change before a rollout starts. The default is 5s with `config`, or several workloads and no `release`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gather: Option<Period>,
    /// What a change to a ConfigMap or a Secret that the pods use leads to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<ConfigSpec>,
    /// How pods are replaced. Left out, it follows the workload's own strategy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<StrategySpec>,
    /// For a StatefulSet or a DaemonSet, how many pods may be unavailable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<BudgetSpec>,
    /// For batches with `traffic`, and for blue-green: where the Deployment's requests come from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traffic: Option<Arc<TrafficSpec>>,
    /// Gates that run before any pod changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub before: Vec<GateSpec>,
    /// The steps of a release. Left out, there is one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_BATCHES), extend("x-kubernetes-validations" = rules::batches()))]
    pub batches: Vec<BatchSpec>,
    /// Checks that run all along. A failure stops the rollout.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub during: Vec<DuringSpec>,
    /// A pod that sets the pace in place of batches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deployer: Option<Arc<DeployerSpec>>,
    /// Takes the new version down again at the end, whatever the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<bool>,
    /// Gates that run after the last batch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub after: Vec<GateSpec>,
    /// Revert (the default) takes a failed version back. Hold leaves its pods until someone aborts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<OnFailure>,
    /// How long pods may make no progress before the rollout fails. The default is 10m, or a Deployment's own
    /// `progressDeadlineSeconds` if that is longer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress_deadline: Option<Period>,
    /// When crashing or unpullable pods fail the rollout ahead of the deadline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_early: Option<FailEarlySpec>,
    /// How many rollouts to keep, and apart from those, how many successful ones. The default is 10.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history_limit: Option<Count>,
    /// Also keeps every rollout that is younger than this many days, up to 500.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("maximum" = MAX_HISTORY_DAYS))]
    pub history_days: Option<Count>,
    /// Holds the rollout in flight and any new one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub windows: Option<Arc<WindowsSpec>>,
    /// Hold (the default) waits while an older workload's selector overlaps. Warn goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_overlap: Option<OnOverlap>,
    /// Nothing starts, and the plan is not Ready, until the workload's tranche.dev/release annotation has this text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<Text>,
    /// Where to send messages on failure, on a need for approval, on completion, or at every step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_NOTIFY))]
    pub notify: Vec<NotifySpec>,
}

impl PlanSpec {
    pub(super) fn blue_green(&self) -> Option<BlueGreenSpec> {
        self.strategy.as_ref()?.blue_green
    }

    /// Its `workloads`, or else its `workload` in the same form.
    pub(super) fn members(&self) -> Vec<MemberSpec> {
        let alone = |WorkloadSpec { api_version, kind, name }| {
            let (budget, traffic) = (self.budget, self.traffic.clone());
            MemberSpec { api_version, kind, name, budget, traffic, wave: None, recreate: None }
        };
        self.workload.clone().map_or_else(|| self.workloads.clone(), |workload| vec![alone(workload)])
    }

    /// Where a member's own fields are, and where its `traffic` and `budget` are.
    pub(super) fn paths_of_member(&self, index: usize) -> (String, String) {
        match self.workload {
            Some(_) => ("spec.workload".to_owned(), "spec".to_owned()),
            None => (format!("spec.workloads[{index}]"), format!("spec.workloads[{index}]")),
        }
    }
}

/// One of several workloads in the plan's namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a workload such as {name: web}")]
#[schemars(extend("x-kubernetes-validations" = members::own_rules()))]
pub struct MemberSpec {
    /// The default is apps/v1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), extend("x-kubernetes-validations" = rules::only("apps/v1")))]
    pub api_version: Option<String>,
    /// Deployment (the default), StatefulSet or DaemonSet.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), extend("x-kubernetes-validations" = rules::kinds()))]
    pub kind: Option<String>,
    /// The workload's name.
    #[schemars(length(min = 1, max = MAX_WORKLOAD_NAME), pattern(rules::WORKLOAD_NAME))]
    pub name: String,
    /// It goes through the batches once those with a lower number have. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("minimum" = 1, "maximum" = MAX_WAVE))]
    pub wave: Option<Count>,
    /// For a StatefulSet or a DaemonSet, how many pods may be unavailable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<BudgetSpec>,
    /// For batches with `traffic`, and for blue-green: where the Deployment's requests come from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traffic: Option<Arc<TrafficSpec>>,
    /// For a Deployment, all its old pods stop before a new one starts. Left out, it follows the plan's strategy, or its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recreate: Option<bool>,
}

impl MemberSpec {
    pub(super) fn is_deployment(&self) -> bool {
        self.kind.as_ref().is_none_or(|kind| kind == "Deployment")
    }

    pub(super) fn wave(&self) -> u32 {
        self.wave.map_or(1, |wave| wave.0)
    }
}

/// A workload in the plan's namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a reference such as {name: web}")]
pub struct WorkloadSpec {
    /// The default is apps/v1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), extend("x-kubernetes-validations" = rules::only("apps/v1")))]
    pub api_version: Option<String>,
    /// Deployment (the default), StatefulSet or DaemonSet.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), extend("x-kubernetes-validations" = rules::kinds()))]
    pub kind: Option<String>,
    /// The workload's name.
    #[schemars(length(min = 1, max = MAX_WORKLOAD_NAME), pattern(rules::WORKLOAD_NAME))]
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a budget such as {maxUnavailable: 1}")]
pub struct BudgetSpec {
    /// A count, or a percentage that rounds down to at least 1. The default is the workload's own, or 1.
    pub max_unavailable: Amount,
}

/// Exactly one way to replace pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a strategy such as {rolling: {}}")]
#[schemars(extend("x-kubernetes-validations" = cel::one_of(&["rolling", "recreate", "pair", "blueGreen"])))]
pub struct StrategySpec {
    /// In place, within the workload's maxSurge and maxUnavailable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rolling: Option<RollingSpec>,
    /// In place, with no pod running between the versions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recreate: Option<RecreateSpec>,
    /// From a source Deployment to the workload.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pair: Option<PairSpec>,
    /// On top of the stable pods, with no live requests until the Service switches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blue_green: Option<BlueGreenSpec>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "{} or {keepOld: 10m}")]
pub struct BlueGreenSpec {
    /// How long the old pods stay after the last gate, so that an abort is only a switch. Left out, they go then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep_old: Option<Period>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "{} or {canaryOwner: Deployment}")]
pub struct RollingSpec {
    /// Who controls a Deployment's first new pods. The default is Deployment under a disruption budget, or else Rollout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub canary_owner: Option<CanaryOwner>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum CanaryOwner {
    Rollout,
    Deployment,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "{} or {between: [gates]}")]
pub struct RecreateSpec {
    /// Gates that run while no pod does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub between: Vec<GateSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a pair such as {source: web-v1}")]
pub struct PairSpec {
    /// The Deployment that gives up its replicas.
    #[schemars(length(min = 1, max = MAX_WORKLOAD_NAME), pattern(rules::WORKLOAD_NAME))]
    pub source: String,
    /// The size to end at. The default is the source's when the rollout starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<Count>,
    /// IncreaseFirst (the default) starts new pods before old ones stop. DecreaseFirst does the reverse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Order>,
}

/// One step of a release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a batch such as {to: 25%}")]
#[schemars(extend("x-kubernetes-validations" = cel::one_of(&["to", "add"])))]
pub struct BatchSpec {
    /// The running total of new pods: a count, or a percentage that rounds up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Amount>,
    /// The new pods that this batch adds: a count, or a percentage that rounds up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add: Option<Amount>,
    /// How many of the new pods so far may be unready. The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerate: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traffic: Option<ShiftSpec>,
    /// Gates that run before this batch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub before: Vec<GateSpec>,
    /// Gates that run after this batch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GATES_IN_LIST))]
    pub after: Vec<GateSpec>,
}

/// A check that reads for as long as the rollout runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a check such as {metric: {...}} or {compare: {...}}")]
#[schemars(extend("x-kubernetes-validations" = cel::one_of(&["metric", "compare"])))]
pub struct DuringSpec {
    /// A name to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_GATE_NAME))]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Arc<MetricSpec>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compare: Option<Arc<CompareSpec>>,
}

impl DuringSpec {
    pub fn to_gate(&self) -> GateSpec {
        let Self { name, metric, compare } = self.clone();
        GateSpec { name, metric, compare, ..GateSpec::default() }
    }

    pub(super) fn spell_out(&mut self) {
        let mut gate = self.to_gate();
        gate.spell_out();
        (self.metric, self.compare) = (gate.metric, gate.compare);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "{after: 1m} or {enabled: false}")]
pub struct FailEarlySpec {
    /// The default is true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// How long the trouble must last. The default is 1m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Period>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Order {
    #[default]
    IncreaseFirst,
    DecreaseFirst,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OnFailure {
    #[default]
    Revert,
    Hold,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OnOverlap {
    #[default]
    Hold,
    Warn,
}
