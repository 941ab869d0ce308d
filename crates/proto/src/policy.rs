//! What policies make of a plan, both ways, and freezes.

use tranche_core::{
    fields::Violation,
    plan::{AppliedPolicy, Field, Plan, PlanSpec, RequireSpec},
    policy::{Coverage, Freeze, Policy},
    waiting::Waiting,
};

use crate::{
    gate::read_gate,
    plan::{read_during, write_during, write_gates},
    scalar::read_each,
    v1,
};

impl From<&AppliedPolicy> for v1::AppliedPolicy {
    fn from(AppliedPolicy { name, enforced, defaults, require }: &AppliedPolicy) -> Self {
        Self {
            name: name.clone(),
            enforced: *enforced,
            defaults: defaults.iter().map(Field::to_string).collect(),
            before: write_gates(&require.before),
            during: write_during(&require.during),
            after: write_gates(&require.after),
            windows: None,
            max_concurrent: 0,
        }
    }
}

fn read_applied(path: &str, wire: v1::AppliedPolicy) -> Result<AppliedPolicy, Violation> {
    let field = |path: &str, name: String| {
        name.parse().map_err(|_| Violation::new(path, "is not a field that this version knows"))
    };
    Ok(AppliedPolicy {
        name: wire.name,
        enforced: wire.enforced,
        defaults: read_each(&format!("{path}.defaults"), wire.defaults, field)?,
        require: RequireSpec {
            before: read_each(&format!("{path}.before"), wire.before, read_gate)?,
            during: read_each(&format!("{path}.during"), wire.during, read_during)?,
            after: read_each(&format!("{path}.after"), wire.after, read_gate)?,
        },
    })
}

impl v1::AppliedPolicy {
    pub fn read(self) -> Result<AppliedPolicy, Violation> {
        read_applied("policy", self)
    }

    pub fn gives(&self, field: Field) -> bool {
        self.defaults.contains(&field.to_string())
    }
}

impl v1::Resolution {
    /// `plan` has been resolved by `coverage`, unless that has a fault. `None` if there is nothing to tell.
    pub fn new(plan: &Plan, coverage: &Coverage) -> Option<Self> {
        let live = |policy: &Policy| {
            let terms = policy.terms.as_ref().ok().map(|terms| &terms.spec);
            let applied = plan.policies.iter().find(|applied| applied.name == policy.name);
            v1::AppliedPolicy {
                name: policy.name.clone(),
                enforced: policy.is_enforced,
                windows: terms.and_then(|terms| terms.windows.as_ref()).map(Into::into),
                max_concurrent: terms.and_then(|terms| terms.max_concurrent).map_or(0, |cap| cap.0),
                ..applied.map(Into::into).unwrap_or_default()
            }
        };
        // After a failed read they are only those that might cover the plan.
        let are_known = !matches!(coverage.fault, Some(Waiting::ReadFailed(_)));
        let policies = Vec::from_iter(coverage.policies.iter().filter(|_| are_known).map(AsRef::as_ref).map(live));
        (!policies.is_empty() || plan.spec().windows.is_some())
            .then(|| Self { spec: Some(plan.spec().into()), policies })
    }

    pub fn read(self) -> Result<Plan, Vec<Violation>> {
        let spec = PlanSpec::try_from(self.spec.unwrap_or_default()).map_err(|violation| vec![violation])?;
        let policies = read_each("policies", self.policies, read_applied).map_err(|violation| vec![violation])?;
        Plan::under(spec, policies.into())
    }
}

impl From<&Freeze> for v1::Freeze {
    fn from(Freeze { namespace, act }: &Freeze) -> Self {
        Self { namespace: namespace.clone(), act: Some(act.into()) }
    }
}

impl v1::Freeze {
    /// As in "namespace shop", or "the cluster".
    pub fn subject(&self) -> String {
        Freeze::subject_of(&self.namespace)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;
    use tranche_core::{labels::Labels, policy::Applicant};

    use super::*;

    #[test]
    fn a_policy_is_shown_only_once_it_is_known_to_cover_the_plan() {
        let plan = Plan::from_json(&json!({"workload": {"kind": "Deployment", "name": "web"}})).unwrap();
        let spec = json!({"namespaceSelector": {"matchLabels": {"env": "production"}}});
        let (policy, production) =
            (Arc::new(Policy::read("strict", &spec)), Labels::from([("env".into(), "production".into())]));
        for (namespace_labels, wanted) in [(None, None), (Some(&production), Some(1))] {
            let applicant = Applicant { namespace: "shop", namespace_labels, labels: &Labels::new(), named: None };
            let resolution = v1::Resolution::new(&plan, &Coverage::of([&policy].into_iter(), applicant));
            assert_eq!(resolution.map(|it| it.policies.len()), wanted);
        }
    }
}
