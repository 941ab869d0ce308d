//! What Tranche leaves on a workload of any kind.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use kube::{ResourceExt, api::DynamicObject};
use serde_json::Value;
use tranche_core::{drivers::deployment::HoldLabel, workload::policy_named_in};
use tranche_resources::names::{BACKUP_LABEL, GUEST_MANAGER, HOLD_LABEL, MANAGER, PLAN_LABEL, REAP_LABEL};

pub(super) struct Marks {
    pub(super) plan: Option<String>,
    pub(super) hold: Option<HoldLabel>,
    pub(super) plan_label_foreign: bool,
    pub(super) from_backup: bool,
    /// Our field managers own more than our labels.
    pub(super) owns_too_much: bool,
}

impl Marks {
    pub(super) fn on(object: &DynamicObject) -> Self {
        let (plan, hold) = (object.labels().get(PLAN_LABEL).cloned(), object.labels().get(HOLD_LABEL));
        Self {
            plan_label_foreign: object.managed_fields().iter().any(is_foreign_labeller),
            from_backup: object.labels().contains_key(BACKUP_LABEL),
            owns_too_much: has_manager(object, GUEST_MANAGER)
                || has_manager(object, MANAGER) && plan.is_none() && hold.is_none(),
            hold: hold.and_then(|label| label.parse().ok()),
            plan,
        }
    }
}

/// The policy that a workload asks for. One that is being reaped must not get its plan back.
pub(super) fn policy_of(object: &DynamicObject) -> Option<String> {
    policy_named_in(object.annotations()).filter(|_| !object.labels().contains_key(REAP_LABEL))
}

pub(crate) fn has_manager(object: &DynamicObject, manager: &str) -> bool {
    object.managed_fields().iter().any(|entry| entry.manager.as_deref() == Some(manager))
}

fn is_foreign_labeller(entry: &ManagedFieldsEntry) -> bool {
    let owns_label = |fields: &Value| fields["f:metadata"]["f:labels"].get(format!("f:{PLAN_LABEL}")).is_some();
    !matches!(entry.manager.as_deref(), Some(MANAGER | GUEST_MANAGER))
        && entry.fields_v1.as_ref().is_some_and(|fields| owns_label(&fields.0))
}
