//! Building a plan.

use serde_json::{Value, json};
use tranche_core::{
    fields::{Amount, Count, MAX_PLAN_NAME, Period, plan_name_for},
    gates::{Approval, GateSpec, Wait},
    manifest::{API_VERSION, PLAN_KIND},
    plan::{BatchSpec, Plan, PlanSpec, WorkloadSpec},
    requests::SecretSource,
};

use super::Metadata;
use crate::input::Field;

pub(crate) const MAX_BATCHES: usize = 50;
const MAX_GATE_NAME: usize = 63;
const MAX_HISTORY: u32 = 100;

/// A plan that releases this workload in one batch.
pub(crate) fn for_workload(kind: &str, name: &str) -> PlanSpec {
    let kind = (kind != "Deployment").then(|| kind.to_owned());
    let api_version = kind.as_ref().map(|_| "apps/v1".to_owned());
    PlanSpec { workload: Some(WorkloadSpec { api_version, kind, name: name.to_owned() }), ..PlanSpec::default() }
}

/// Of a plan that [`for_workload`] made.
pub(crate) fn is_for_deployment(plan: &PlanSpec) -> bool {
    plan.workload.as_ref().is_some_and(|workload| workload.kind.is_none())
}

/// The `RolloutPlan`. Whatever makes it invalid is an error of `origin`.
pub(crate) fn object(origin: &Field, metadata: &Metadata, spec: &PlanSpec) -> Value {
    for violation in Plan::new(spec.clone()).err().unwrap_or_default() {
        origin.error(format!("its plan would be invalid: {violation}"));
    }
    let name = plan_name_for(&metadata.name);
    if name != metadata.name {
        origin
            .note(format!("its plan is named {name}, since that takes no dots and at most {MAX_PLAN_NAME} characters"));
    }
    let metadata = Metadata { name, ..metadata.clone() }.to_json();
    json!({"apiVersion": API_VERSION, "kind": PLAN_KIND, "metadata": metadata, "spec": spec})
}

/// Copies `paused` and `revisionHistoryLimit`.
pub(crate) fn copy_settings(plan: &mut PlanSpec, spec: &Field) {
    plan.paused = spec.get("paused").is_true().then_some(true);
    let history = spec.get("revisionHistoryLimit");
    if history.count().is_some_and(|limit| limit > MAX_HISTORY) {
        history.note(format!("the plan keeps {MAX_HISTORY} rollouts, which is its limit"));
    }
    plan.history_limit = history.count().map(|limit| Count(limit.min(MAX_HISTORY)));
}

/// The total of an earlier batch that has more new pods than this, at any size.
pub(super) fn earlier_above(plan: &PlanSpec, total: Amount) -> Option<Amount> {
    let is_above = |earlier: &Amount| match (*earlier, total) {
        (Amount::Count(earlier), Amount::Count(total)) | (Amount::Percent(earlier), Amount::Percent(total)) => {
            earlier > total
        }
        (earlier, _) => earlier == Amount::ALL,
    };
    // A longer list is refused anyway, and must not be slow to get there.
    plan.batches.iter().rev().take(MAX_BATCHES).filter_map(|batch| batch.to).find(is_above)
}

/// Appends a batch with this running total, unless that would take new pods away again.
pub(crate) fn advance(plan: &mut PlanSpec, total: Amount, origin: &Field) {
    match earlier_above(plan, total) {
        Some(earlier) => origin.lose(format!("a batch cannot go back from {earlier} to {total}, so the pods stay")),
        None => plan.batches.push(BatchSpec { to: Some(total), ..BatchSpec::default() }),
    }
}

/// Appends gates after the batches so far.
pub(crate) fn then(plan: &mut PlanSpec, gates: impl IntoIterator<Item = GateSpec>) {
    plan.batches.last_mut().map_or(&mut plan.before, |batch| &mut batch.after).extend(gates);
}

/// A gate that has only its name so far.
pub(crate) fn named(name: &str) -> GateSpec {
    GateSpec { name: Some(name.chars().take(MAX_GATE_NAME).collect()), ..GateSpec::default() }
}

pub(crate) fn approval() -> GateSpec {
    GateSpec { approval: Some(Approval::default().into()), ..GateSpec::default() }
}

/// A check that cannot run has not passed, so someone has to make it.
pub(crate) fn approval_for(name: &str) -> GateSpec {
    GateSpec { name: named(name).name, ..approval() }
}

/// Gives up the metric that `field` is part of.
pub(crate) fn unsupported<T>(field: &Field, cause: &str) -> Option<T> {
    field.lose(format!("{cause}, so an approval takes the place of this metric"));
    None
}

/// `None` where there is nothing to wait for.
pub(crate) fn wait(period: Period) -> Option<GateSpec> {
    (!period.get().is_zero()).then(|| GateSpec { wait: Some(Wait(period).into()), ..GateSpec::default() })
}

/// Text for a field in which a plan expands `${...}`.
pub(crate) fn literal(text: &str) -> String {
    text.replace("${", "$${")
}

/// A key of a Secret, with a note at `origin` on what Tranche needs of that.
pub(crate) fn secret(origin: &Field, name: &str, key: &str) -> SecretSource {
    origin.note(format!(
        "Tranche reads Secret {name} only in the plan's namespace, once it has the label tranche.dev/secret"
    ));
    SecretSource::new(name, key)
}
