//! A plan laid out as the sequence that a rollout walks.

use super::{GateSpec, Period, PlanSpec};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Gate(Gate),
    /// What a strategy does once, before its batches: a pair's claim, or stopping the old pods.
    Prepare,
    /// A batch, by its index.
    Batch(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    /// Its position, such as `batch-2-after-1`. Names need not be unique, so they cannot serve.
    pub id: String,
    pub name: Option<String>,
    pub check: Check,
    pub batches_before: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check {
    Approval,
    Wait(Period),
}

impl Gate {
    /// How messages refer to it.
    pub(crate) fn title(&self) -> String {
        match &self.name {
            Some(name) => format!("{} ({name})", self.id),
            None => self.id.clone(),
        }
    }
}

pub(super) fn steps(spec: &PlanSpec) -> Vec<Step> {
    let recreate = spec.strategy.as_ref().and_then(|strategy| strategy.recreate.as_ref());
    let mut steps = gates("before", &spec.before, 0);
    steps.push(Step::Prepare);
    steps.extend(gates("between", recreate.map_or(&[], |recreate| &recreate.between), 0));
    for (index, batch) in spec.batches.iter().enumerate() {
        let number = index + 1;
        steps.extend(gates(&format!("batch-{number}-before"), &batch.before, index));
        steps.push(Step::Batch(index));
        steps.extend(gates(&format!("batch-{number}-after"), &batch.after, number));
    }
    steps.extend(gates("after", &spec.after, spec.batches.len()));
    steps
}

fn gates(place: &str, specs: &[GateSpec], batches_before: usize) -> Vec<Step> {
    let gate = |(index, spec): (usize, &GateSpec)| Gate {
        id: format!("{place}-{}", index + 1),
        name: spec.name.clone(),
        check: spec.wait.map_or(Check::Approval, Check::Wait),
        batches_before,
    };
    specs.iter().enumerate().map(gate).map(Step::Gate).collect()
}
