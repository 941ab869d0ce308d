//! A plan laid out as the sequence that a rollout walks.

use std::{fmt::Display, sync::Arc};

use super::{GateSpec, MetricSpec, Period, PlanSpec, PodGateSpec, WebhookSpec};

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

#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    /// Its position, such as `batch-2-after-1`. Names need not be unique, so they cannot serve.
    pub id: String,
    pub name: Option<String>,
    pub check: Check,
    pub batches_before: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    Approval,
    Wait(Period),
    Pod(Arc<PodGateSpec>),
    Webhook(Arc<WebhookSpec>),
    Metric(Arc<MetricSpec>),
}

impl GateSpec {
    pub fn check(&self) -> Check {
        match self.clone() {
            Self { wait: Some(period), .. } => Check::Wait(period),
            Self { pod: Some(pod), .. } => Check::Pod(pod),
            Self { webhook: Some(webhook), .. } => Check::Webhook(webhook),
            Self { metric: Some(metric), .. } => Check::Metric(metric),
            _ => Check::Approval,
        }
    }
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

impl Step {
    pub fn into_gate(self) -> Option<Gate> {
        match self {
            Self::Gate(gate) | Self::Verdict(gate) => Some(gate),
            Self::Prepare | Self::Batch(_) | Self::Deployer => None,
        }
    }
}

/// `asked` is how many of the batches a deployer has asked for. The one after those finishes what it left.
pub(super) fn steps(spec: &PlanSpec, asked: usize) -> Vec<Step> {
    let recreate = spec.strategy.as_ref().and_then(|strategy| strategy.recreate.as_ref());
    let deployer_after = |batches: usize| (spec.deployer.is_some() && batches == asked).then_some(Step::Deployer);
    let mut steps = gates("before", &spec.before, 0);
    steps.extend(deployer_after(0));
    steps.push(Step::Prepare);
    steps.extend(gates("between", recreate.map_or(&[], |recreate| &recreate.between), 0));
    for (index, batch) in spec.batches.iter().enumerate() {
        let number = index + 1;
        steps.extend(gates(format_args!("batch-{number}-before"), &batch.before, index));
        steps.push(Step::Batch(index));
        steps.extend(gates(format_args!("batch-{number}-after"), &batch.after, number));
        steps.extend(during(spec).filter(|check| check.batches_before == number).map(Step::Verdict));
        steps.extend(deployer_after(number));
    }
    steps.extend(gates("after", &spec.after, spec.batches.len()));
    steps
}

fn gates(place: impl Display, specs: &[GateSpec], batches_before: usize) -> Vec<Step> {
    let gate = |(index, spec): (usize, &GateSpec)| Gate {
        id: format!("{place}-{}", index + 1),
        name: spec.name.clone(),
        check: spec.check(),
        batches_before,
    };
    specs.iter().enumerate().map(gate).map(Step::Gate).collect()
}

/// A check whose batch does not exist begins at the last one, so that it cannot be left out.
fn during(spec: &PlanSpec) -> impl Iterator<Item = Gate> {
    spec.during.iter().enumerate().map(|(index, check)| Gate {
        id: format!("during-{}", index + 1),
        name: check.name.clone(),
        check: Check::Metric(check.metric.clone()),
        batches_before: check.metric.from_batch.map_or(1, |number| number.0 as usize).min(spec.batches.len()),
    })
}
