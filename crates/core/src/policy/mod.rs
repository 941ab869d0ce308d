//! Rules for many plans: policies, what they make of one plan, freezes, and the queues under their caps.

mod adoption;
mod coverage;
mod defaults;
mod queue;
mod rules;
mod spec;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};

use self::spec::CHOSEN_LABELS;
pub use self::{
    adoption::{kept_plan, kept_plan_name},
    coverage::{Applicant, Coverage},
    queue::{Place, Queues, Stand},
    rules::{Freeze, Rules},
    spec::{DefaultsSpec, PolicySpec, name_rule},
};
use crate::{
    fields::{Violation, check_policy_name, decode},
    labels::{Labels, Selector, SelectorSpec},
    plan::{PlanSpec, RequireSpec, findings_in_policy},
    traffic::TrafficSpec,
    windows::Windows,
    workload::WorkloadRef,
};

/// A stored policy, which may be anything.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub name: String,
    pub is_enforced: bool,
    /// Its spec, or what is wrong with that.
    pub terms: Result<Terms, Vec<Violation>>,
    namespaces: Selector,
    plans: Selector,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub spec: PolicySpec,
    windows: Option<Windows>,
}

impl Policy {
    pub fn read(name: &str, spec: &Value) -> Self {
        // A selector that cannot be read might match anything.
        let selector =
            |field: &str| decode::<SelectorSpec>("", &spec[field]).and_then(|it| it.resolve("")).unwrap_or_default();
        let is_enforced = spec["enforce"] == true;
        Self {
            name: name.to_owned(),
            is_enforced,
            terms: decode("spec", spec).map_err(|violation| vec![violation]).and_then(|spec| Terms::new(name, spec)),
            namespaces: selector("namespaceSelector"),
            plans: if is_enforced { Selector::default() } else { selector("planSelector") },
        }
    }

    pub fn covers_namespace(&self, labels: &Labels) -> bool {
        self.namespaces.matches(labels)
    }

    pub(crate) fn covers_every_namespace(&self) -> bool {
        self.namespaces.matches_all()
    }

    pub fn max_concurrent(&self) -> Option<usize> {
        Some(self.terms.as_ref().ok()?.spec.max_concurrent?.0 as usize)
    }

    fn windows(&self) -> Option<&Windows> {
        self.terms.as_ref().ok()?.windows.as_ref()
    }
}

impl Terms {
    fn new(name: &str, spec: PolicySpec) -> Result<Self, Vec<Violation>> {
        let mut found = Vec::from_iter(check_policy_name("metadata.name", name).err());
        for (field, selector) in
            [("spec.namespaceSelector", &spec.namespace_selector), ("spec.planSelector", &spec.plan_selector)]
        {
            found.extend(selector.iter().filter_map(|selector| selector.resolve(field).err()));
        }
        if spec.plan_selector.is_some() && spec.enforce == Some(true) {
            found.push(Violation::new("spec.planSelector", CHOSEN_LABELS));
        }
        if spec.max_concurrent.is_some_and(|cap| cap.0 == 0) {
            found
                .push(Violation::new("spec.maxConcurrent", "must be at least 1; `tranche freeze` stops every rollout"));
        }
        let mut with_defaults = stand_in();
        spec.defaults.iter().for_each(|defaults| drop(defaults.fill_in(&mut with_defaults)));
        found.extend(faults_under("spec.defaults", &with_defaults));
        let RequireSpec { before, during, after } = spec.require.clone().unwrap_or_default();
        found.extend(faults_under("spec.require", &PlanSpec { before, during, after, ..stand_in() }));
        let windows = spec.windows.as_ref().map(|windows| Windows::new("spec.windows", windows)).transpose();
        let windows = windows.map_err(|faults| found.extend(faults)).unwrap_or_default();
        if found.is_empty() { Ok(Self { spec, windows }) } else { Err(found) }
    }
}

/// A plan that any valid part of a policy fits.
fn stand_in() -> PlanSpec {
    let traffic = decode::<TrafficSpec>("", &json!({"service": "any", "routes": [{"name": "any"}]}));
    PlanSpec { traffic: traffic.ok().map(Into::into), ..kept_plan(&WorkloadRef::deployment("any")) }
}

fn faults_under(path: &str, spec: &PlanSpec) -> impl Iterator<Item = Violation> {
    let moved = move |violation: Violation| Violation { field: violation.field.replacen("spec", path, 1), ..violation };
    findings_in_policy(spec).into_iter().map(moved)
}
