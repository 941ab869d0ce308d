//! A plan laid out as the sequence that a rollout walks.

use super::{BatchSpec, DuringSpec, PlanSpec};
use crate::{
    fields::Violation,
    gates::{Gate, GateSpec, Place},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Gate(Gate),
    /// What a strategy does once, before its batches: a pair's claim, or stopping the old pods.
    Prepare,
    /// A batch, by its index.
    Batch(usize),
    /// Waits for the deployer to ask for more, or to exit.
    Deployer,
    /// Waits for a `during` check to have had enough good readings. It goes on reading afterwards.
    Verdict(Gate),
}

impl Step {
    pub fn gate(&self) -> Option<&Gate> {
        match self {
            Self::Gate(gate) | Self::Verdict(gate) => Some(gate),
            Self::Prepare | Self::Batch(_) | Self::Deployer => None,
        }
    }
}

/// `asked` is how many of the batches a deployer has asked for. The one after those finishes what it left.
pub(super) fn steps(spec: &PlanSpec, batches: &[BatchSpec], asked: usize) -> Result<Vec<Step>, Violation> {
    let recreate = spec.strategy.as_ref().and_then(|strategy| strategy.recreate.as_ref());
    let deployer_after = |done: usize| (spec.deployer.is_some() && done == asked).then_some(Step::Deployer);
    let during = during(spec, batches.len())?;
    let mut steps = gates(Place::Before, &spec.before, 0)?;
    steps.extend(deployer_after(0));
    steps.push(Step::Prepare);
    steps.extend(gates(Place::Between, recreate.map_or(&[], |recreate| &recreate.between), 0)?);
    for (index, batch) in batches.iter().enumerate() {
        let number = index + 1;
        steps.extend(gates(Place::BeforeBatch(number), &batch.before, index)?);
        steps.push(Step::Batch(index));
        steps.extend(gates(Place::AfterBatch(number), &batch.after, number)?);
        steps.extend(during.iter().filter(|check| check.batches_before == number).cloned().map(Step::Verdict));
        steps.extend(deployer_after(number));
    }
    steps.extend(gates(Place::After, &spec.after, batches.len())?);
    Ok(steps)
}

fn gate(place: Place, index: usize, spec: &GateSpec, batches_before: usize) -> Result<Gate, Violation> {
    let id = format!("{place}-{}", index + 1);
    let check = spec.check().ok_or_else(|| Violation::new("spec", format!("gate {id} is not of exactly one kind")))?;
    Ok(Gate { id, name: spec.name.clone(), check, place, batches_before, when: spec.when })
}

fn gates(place: Place, specs: &[GateSpec], batches_before: usize) -> Result<Vec<Step>, Violation> {
    specs.iter().enumerate().map(|(index, spec)| gate(place, index, spec, batches_before).map(Step::Gate)).collect()
}

/// A check whose batch does not exist begins at the last one, so that it cannot be left out.
fn during(spec: &PlanSpec, batches: usize) -> Result<Vec<Gate>, Violation> {
    let check = |(index, check): (usize, &DuringSpec)| {
        let from_batch = check.metric.from_batch.map_or(1, |number| number.0 as usize);
        gate(Place::During, index, &check.to_gate(), from_batch.min(batches))
    };
    spec.during.iter().enumerate().map(check).collect()
}
