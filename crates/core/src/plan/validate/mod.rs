//! Everything that can be wrong with a plan that has the right shape.

mod checks;

use std::fmt;

pub use self::checks::url_fault;

use super::{
    Amount, BatchSpec, DuringSpec, GateSpec, Period, PlanSpec,
    batches::misfit,
    limits::{
        MAX_BATCHES, MAX_GATE_NAME, MAX_GATES, MAX_GATES_IN_LIST, MAX_HISTORY, MAX_NAMESPACE, MAX_NOTIFY,
        MAX_PLAN_NAME, MAX_RELEASE, MAX_SPEC_BYTES, MAX_WORKLOAD_NAME,
    },
    rules::{OWN_BUDGET, ROLLING_ONLY},
};

use crate::workload::Kind;

/// One thing wrong with one field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// A path such as `spec.batches[1].to`. Empty for a fault of the file as a whole.
    pub field: String,
    pub cause: String,
    /// Known when the plan came as text.
    pub line: Option<u64>,
}

impl Violation {
    pub fn new(field: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { field: field.into(), cause: cause.into(), line: None }
    }

    /// All of them on one line.
    pub fn join(violations: &[Self]) -> String {
        let each: Vec<String> = violations.iter().map(Self::to_string).collect();
        each.join("; ")
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        if !self.field.is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        f.write_str(&self.cause)
    }
}

pub fn check_plan_name(field: &str, name: &str) -> Result<(), Violation> {
    check_name(field, name, MAX_PLAN_NAME, false)
}

pub fn check_namespace(field: &str, name: &str) -> Result<(), Violation> {
    check_name(field, name, MAX_NAMESPACE, false)
}

pub fn check_object_name(field: &str, name: &str) -> Result<(), Violation> {
    check_name(field, name, MAX_WORKLOAD_NAME, true)
}

fn check_name(field: &str, name: &str, limit: usize, dots: bool) -> Result<(), Violation> {
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_inner = |c: char| is_edge(c) || c == '-' || (dots && c == '.');
    check_length(field, name, limit)?;
    if name.is_empty() {
        return Err(Violation::new(field, "is required"));
    }
    if name.starts_with(is_edge) && name.ends_with(is_edge) && name.chars().all(is_inner) {
        return Ok(());
    }
    let inner = if dots { "dashes or dots" } else { "dashes" };
    Err(Violation::new(field, format!("{name:?} must be lower-case letters and digits, with {inner} only inside")))
}

/// Text that is shown to people: bounded, and with nothing that a terminal would act on.
pub fn check_text(field: &str, text: &str, limit: usize) -> Result<(), Violation> {
    check_length(field, text, limit)?;
    if text.contains(char::is_control) {
        return Err(Violation::new(field, "must be one line, without control characters"));
    }
    Ok(())
}

fn check_length(field: &str, text: &str, limit: usize) -> Result<(), Violation> {
    match text.chars().count() {
        length if length > limit => {
            Err(Violation::new(field, format!("is {length} characters long, and the limit is {limit}")))
        }
        _ => Ok(()),
    }
}

/// Apart from the other checks, since a rollout's copy grows by its defaults.
pub(super) fn check_size(spec: &PlanSpec) -> Result<(), Violation> {
    match serde_json::to_vec(spec).map_or(0, |json| json.len()) {
        bytes @ MAX_SPEC_BYTES.. => {
            Err(Violation::new("spec", format!("is {bytes} bytes as JSON, and must be under {MAX_SPEC_BYTES}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn violations(spec: &PlanSpec) -> Vec<Violation> {
    let mut found = Found::default();
    found.workload(spec);
    found.strategy(spec);
    found.gates("spec.before", &spec.before);
    found.batches(&spec.batches);
    found.gates("spec.after", &spec.after);
    found.during(spec);
    found.settings(spec);
    found.violations
}

#[derive(Default)]
struct Found {
    violations: Vec<Violation>,
    gates: usize,
}

impl Found {
    fn add(&mut self, field: impl Into<String>, cause: impl Into<String>) {
        self.violations.push(Violation::new(field, cause));
    }

    fn check(&mut self, result: Result<(), Violation>) {
        self.violations.extend(result.err());
    }

    fn workload(&mut self, spec: &PlanSpec) {
        let workload = &spec.workload;
        self.check(check_object_name("spec.workload.name", &workload.name));
        if workload.api_version.as_ref().is_some_and(|given| given != "apps/v1") {
            self.add("spec.workload.apiVersion", "only apps/v1 is supported");
        }
        let Ok(kind) = workload.kind.as_deref().map_or(Ok(Kind::default()), str::parse) else {
            return self.add(
                "spec.workload.kind",
                format!("must be one of: {}", Kind::ALL.map(|kind| kind.to_string()).join(", ")),
            );
        };
        if kind.owns_pods() && spec.strategy.as_ref().is_some_and(|strategy| strategy.rolling.is_none()) {
            self.add("spec.strategy", ROLLING_ONLY);
        }
        match spec.budget.map(|budget| budget.max_unavailable) {
            Some(_) if !kind.owns_pods() => self.add("spec.budget", OWN_BUDGET),
            Some(Amount::Count(0) | Amount::Percent(0)) => {
                self.add(
                    "spec.budget.maxUnavailable",
                    "must be above 0, since a pod stops before its successor starts",
                );
            }
            _ => {}
        }
    }

    fn strategy(&mut self, spec: &PlanSpec) {
        let Some(strategy) = &spec.strategy else { return };
        let given = [strategy.rolling.is_some(), strategy.recreate.is_some(), strategy.pair.is_some()];
        if given.iter().filter(|given| **given).count() != 1 {
            self.add("spec.strategy", "needs exactly one of `rolling: {}`, `recreate: {}` and `pair`");
        }
        if let Some(recreate) = &strategy.recreate {
            self.gates("spec.strategy.recreate.between", &recreate.between);
        }
        let Some(pair) = &strategy.pair else { return };
        self.check(check_object_name("spec.strategy.pair.source", &pair.source));
        if pair.source == spec.workload.name {
            self.add("spec.strategy.pair.source", "a pair's source cannot be its workload");
        }
        if let Some(cause) = pair.replicas.and_then(|size| misfit(&spec.batches, size.0)) {
            self.add("spec.batches", cause);
        }
    }

    fn batches(&mut self, batches: &[BatchSpec]) {
        if batches.len() > MAX_BATCHES {
            let cause = format!("has {} batches, and the limit is {MAX_BATCHES}", batches.len());
            return self.add("spec.batches", cause);
        }
        // A rollout's copy has the appended batch too, and is held to the same limit.
        if batches.get(MAX_BATCHES - 1).and_then(|last| last.to).is_some_and(|total| total != Amount::ALL) {
            let cause = format!("must be 100%, since the limit of {MAX_BATCHES} batches leaves no room for another");
            self.add(format!("spec.batches[{}].to", MAX_BATCHES - 1), cause);
        }
        for (index, batch) in batches.iter().enumerate() {
            let path = format!("spec.batches[{index}]");
            let earlier = &batches[..index];
            match (batch.to, batch.add) {
                (Some(_), None) if earlier.iter().any(|batch| batch.add.is_some()) => {
                    self.add(format!("{path}.to"), "a plan uses `to` or `add`, not both");
                }
                (None, Some(_)) if earlier.iter().any(|batch| batch.to.is_some()) => {
                    self.add(format!("{path}.add"), "a plan uses `to` or `add`, not both");
                }
                (Some(total), None) => self.running_total(&path, total, earlier),
                (None, Some(Amount::Percent(1..))) => self.percentages(&path, &batches[..=index]),
                (None, Some(_)) => {}
                _ => self.add(&path, "needs exactly one of `to` and `add`"),
            }
            self.gates(&format!("{path}.before"), &batch.before);
            self.gates(&format!("{path}.after"), &batch.after);
        }
    }

    fn running_total(&mut self, path: &str, total: Amount, earlier: &[BatchSpec]) {
        let exceeds = |before: &Amount| match (*before, total) {
            (Amount::Count(a), Amount::Count(b)) | (Amount::Percent(a), Amount::Percent(b)) => a > b,
            (before, _) => before == Amount::ALL,
        };
        if let Some(before) = earlier.iter().filter_map(|batch| batch.to).find(exceeds) {
            let cause = format!("`to` is a running total, so it cannot fall from {before} to {total}");
            self.add(format!("{path}.to"), cause);
        }
    }

    fn percentages(&mut self, path: &str, so_far: &[BatchSpec]) {
        let percent = |batch: &BatchSpec| match batch.add {
            Some(Amount::Percent(percent)) => percent,
            _ => 0,
        };
        let sum: u32 = so_far.iter().map(percent).sum();
        if sum > 100 {
            self.add(format!("{path}.add"), format!("the batches add up to {sum}% here, which is more than 100%"));
        }
    }

    fn gates(&mut self, path: &str, gates: &[GateSpec]) {
        self.gates += gates.len();
        if gates.len() > MAX_GATES_IN_LIST {
            return self.add(path, format!("has {} gates, and the limit is {MAX_GATES_IN_LIST}", gates.len()));
        }
        for (index, gate) in gates.iter().enumerate() {
            let path = format!("{path}[{index}]");
            self.gate(&path, gate);
            if gate.metric.as_ref().is_some_and(|metric| metric.from_batch.is_some()) {
                self.add(format!("{path}.metric.fromBatch"), "applies only in `during`");
            }
        }
    }

    fn gate(&mut self, path: &str, gate: &GateSpec) {
        let kinds = [
            ("approval", gate.approval.is_some()),
            ("wait", gate.wait.is_some()),
            ("pod", gate.pod.is_some()),
            ("webhook", gate.webhook.is_some()),
            ("metric", gate.metric.is_some()),
        ];
        self.one_of(path, &kinds);
        if let Some(name) = &gate.name {
            self.check(check_text(&format!("{path}.name"), name, MAX_GATE_NAME));
        }
        gate.pod.iter().for_each(|pod| self.pod(&format!("{path}.pod"), pod));
        gate.webhook.iter().for_each(|webhook| self.webhook(&format!("{path}.webhook"), webhook));
        gate.metric.iter().for_each(|metric| self.metric(&format!("{path}.metric"), metric));
    }

    fn during(&mut self, spec: &PlanSpec) {
        self.gates += spec.during.len();
        if spec.during.len() > MAX_GATES_IN_LIST {
            let cause = format!("has {} checks, and the limit is {MAX_GATES_IN_LIST}", spec.during.len());
            return self.add("spec.during", cause);
        }
        for (index, DuringSpec { name, metric }) in spec.during.iter().enumerate() {
            let gate = GateSpec { name: name.clone(), metric: Some(metric.clone()), ..GateSpec::default() };
            self.gate(&format!("spec.during[{index}]"), &gate);
        }
    }

    fn one_of(&mut self, path: &str, fields: &[(&str, bool)]) {
        if fields.iter().filter(|(_, is_given)| *is_given).count() != 1 {
            let names: Vec<&str> = fields.iter().map(|(name, _)| *name).collect();
            self.add(path, format!("needs exactly one of: {}", names.join(", ")));
        }
    }

    fn at_least_a_second(&mut self, field: &str, period: Option<Period>) {
        if period.is_some_and(|period| period < Period::from_secs(1)) {
            self.add(field, "must be at least 1s");
        }
    }

    fn settings(&mut self, spec: &PlanSpec) {
        if self.gates > MAX_GATES {
            self.add("spec", format!("has {} gates in all, and the limit is {MAX_GATES}", self.gates));
        }
        self.at_least_a_second("spec.progressDeadline", spec.progress_deadline);
        if spec.notify.len() > MAX_NOTIFY || spec.notify.iter().any(|target| target.events.len() > MAX_NOTIFY) {
            self.add(
                "spec.notify",
                format!("may have at most {MAX_NOTIFY} targets, with at most {MAX_NOTIFY} events each"),
            );
        }
        for (index, target) in spec.notify.iter().enumerate() {
            self.secret(&format!("spec.notify[{index}].urlFrom"), Some(&target.url_from));
        }
        if let Some(deployer) = &spec.deployer {
            self.deployer("spec.deployer", deployer);
            if !spec.batches.is_empty() {
                self.add("spec.batches", "a deployer sets the pace, so a plan with one has no batches");
            }
        }
        if spec.history_limit.is_some_and(|limit| limit.0 > MAX_HISTORY) {
            self.add("spec.historyLimit", format!("must be at most {MAX_HISTORY}"));
        }
        if let Some(release) = &spec.release {
            self.check(check_text("spec.release", &release.0, MAX_RELEASE));
        }
    }
}
