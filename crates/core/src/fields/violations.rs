//! Gathers all that is wrong with a plan, so that its author hears of it at once.

use super::{Count, Period, Quoting, Variables, Violation, limits::MAX_LIST, uses};

#[derive(Default)]
pub(crate) struct Violations {
    violations: Vec<Violation>,
    /// A stand-in for each variable that the plan can use.
    variables: Variables,
    /// What is being checked is a policy's, and may be sent Secrets that a plan's author must not get.
    pub(crate) is_of_policy: bool,
}

impl Violations {
    /// For a plan whose members have these names, each with whether it has `traffic`.
    pub(crate) fn of_members<'a>(members: impl Iterator<Item = (&'a str, bool)>) -> Self {
        let stand_ins = |(name, has_traffic): (&str, bool)| {
            let [namespace, rollout, new_hash, stable_hash, new_pods] = ["x"; 5].map(String::from);
            let (workload, preview_service) = (name.to_owned(), has_traffic.then(|| "x".to_owned()));
            Variables {
                namespace,
                workload,
                rollout,
                new_hash,
                stable_hash,
                new_pods,
                preview_service,
                ..Variables::default()
            }
        };
        let members: Vec<Variables> = members.map(stand_ins).collect();
        let lead = members.first().cloned().unwrap_or_else(|| stand_ins(("x", false)));
        Self { violations: Vec::new(), variables: Variables { members, ..lead }, is_of_policy: false }
    }

    /// Checks fields that have some variables of their own. `special` has a stand-in for each.
    pub(crate) fn with_variables(&mut self, special: &[(&'static str, String)], check: impl FnOnce(&mut Self)) {
        self.variables = self.variables.with(special);
        check(self);
        self.variables = self.variables.with(&[]);
    }

    /// How many of the plan's members `text` names the variable of. The first need not be named.
    pub(crate) fn members_named(&self, text: &str, variable: &str) -> usize {
        let members = self.variables.members.iter().enumerate();
        members.filter(|(index, member)| uses(text, variable, &member.workload, *index == 0)).count()
    }

    pub(crate) fn member(&mut self, field: &str, name: &str) {
        let names: Vec<&str> = self.variables.members.iter().map(|member| member.workload.as_str()).collect();
        if !names.contains(&name) {
            self.add(field, format!("{name:?} is not one of the plan's workloads: {}", names.join(", ")));
        }
    }

    pub(crate) fn add(&mut self, field: impl Into<String>, cause: impl Into<String>) {
        self.violations.push(Violation::new(field, cause));
    }

    pub(crate) fn check(&mut self, result: Result<(), Violation>) {
        self.violations.extend(result.err());
    }

    pub(crate) fn one_of(&mut self, path: &str, fields: &[(&str, bool)]) {
        if fields.iter().filter(|(_, is_given)| *is_given).count() != 1 {
            let names: Vec<&str> = fields.iter().map(|(name, _)| *name).collect();
            self.add(path, format!("needs exactly one of: {}", names.join(", ")));
        }
    }

    pub(crate) fn at_least_one(&mut self, field: &str, count: Option<Count>) {
        if count == Some(Count(0)) {
            self.add(field, "must be at least 1");
        }
    }

    pub(crate) fn at_least_a_second(&mut self, field: &str, period: Option<Period>) {
        if period.is_some_and(|period| period < Period::from_secs(1)) {
            self.add(field, "must be at least 1s");
        }
    }

    /// The text with a stand-in for each variable, unless one is unknown.
    pub(crate) fn expanded(&mut self, field: &str, text: &str) -> Option<String> {
        self.variables.try_expand(text, Quoting::Text).map_err(|cause| self.add(field, cause)).ok()
    }

    pub(crate) fn query(&mut self, field: &str, text: &str) {
        if self.expanded(field, text).is_some_and(|query| query.trim().is_empty()) {
            self.add(field, "is required");
        }
    }

    pub(crate) fn list(&mut self, field: &str, length: usize) {
        if length > MAX_LIST {
            self.add(field, format!("has {length} entries, and the limit is {MAX_LIST}"));
        }
    }

    pub(crate) fn into_violations(self) -> Vec<Violation> {
        self.violations
    }

    pub(crate) fn into_result(self) -> Result<(), Vec<Violation>> {
        if self.violations.is_empty() { Ok(()) } else { Err(self.violations) }
    }
}
