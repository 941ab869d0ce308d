//! Settled rollouts, compressed.
//!
//! Most of a rollout repeats the one before. So each is deflated with one of its plan's as the dictionary, and only
//! what differs takes room. That one, the sample, is deflated in turn with the first rollout that was shelved.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use tranche_core::{
    rollout::Rollout,
    workload::{Template, WorkloadRef},
};

use super::deflate::{deflate, inflate};

/// Any rollout has the field names that fill much of another, and a fleet's templates tend to come from a few charts.
static FIRST: OnceLock<String> = OnceLock::new();

#[derive(PartialEq)]
pub(crate) struct Shelved {
    sample: Arc<Sample>,
    /// Empty for the sample itself.
    difference: Box<[u8]>,
}

/// What several rollouts share. It outlives the one that it was made from.
#[derive(PartialEq)]
struct Sample {
    plan: String,
    workloads: Box<[WorkloadRef]>,
    deflated: Box<[u8]>,
}

impl Sample {
    fn text(&self) -> Option<String> {
        inflate(&self.deflated, FIRST.get()?)
    }
}

impl Shelved {
    /// `spec` and `status` are what `rollout` was read from.
    pub(super) fn new<'a>(
        rollout: &Rollout,
        spec: &Value,
        status: &Value,
        mut others: impl Iterator<Item = &'a Self>,
    ) -> Option<Self> {
        let (text, plan) = (to_text(rollout, spec, status)?, &rollout.plan_id.name);
        let workloads: Box<[WorkloadRef]> = rollout.plan.workloads().cloned().collect();
        let beside = |Self { sample, .. }: &Self| {
            let sample = Some(sample).filter(|it| it.plan == *plan && it.workloads == workloads)?;
            let difference = deflate(&text, &sample.text()?)?;
            // Past this, the rollouts to come are better off with a newer sample.
            let is_alike = difference.len() <= (sample.deflated.len() * 3 / 4).min(text.len() / 5);
            is_alike.then(|| Self { sample: sample.clone(), difference })
        };
        others.find_map(beside).or_else(|| {
            let deflated = deflate(&text, FIRST.get_or_init(|| text.clone()))?;
            let sample = Sample { plan: plan.clone(), workloads, deflated };
            Some(Self { sample: sample.into(), difference: Box::default() })
        })
    }

    pub(super) fn plan(&self) -> &str {
        &self.sample.plan
    }

    pub(super) fn workloads(&self) -> &[WorkloadRef] {
        &self.sample.workloads
    }

    pub(super) fn open(&self) -> Option<Rollout> {
        let sample = self.sample.text()?;
        from_text(&if self.difference.is_empty() { sample } else { inflate(&self.difference, &sample)? })
    }

    /// The bytes that it has to itself.
    #[cfg(test)]
    pub(super) fn own_size(&self) -> usize {
        if self.difference.is_empty() { self.sample.deflated.len() } else { self.difference.len() }
    }
}

/// A line of JSON, and then one for each template. Those are most of it, and are read back without being built.
fn to_text(rollout: &Rollout, spec: &Value, status: &Value) -> Option<String> {
    let mut spec = spec.clone();
    spec["targets"].as_array_mut()?.iter_mut().for_each(|target| target["template"] = json!({}));
    let head = serde_json::to_string(&(&rollout.id.uid, rollout.created, spec, status)).ok()?;
    Some(rollout.members.iter().fold(head, |text, member| text + "\n" + member.template.text()))
}

fn from_text(text: &str) -> Option<Rollout> {
    let mut lines = text.split('\n');
    let (uid, created, spec, progress) = serde_json::from_str(lines.next()?).ok()?;
    let mut rollout = Rollout::new(uid, created, spec, progress).ok()?;
    for member in rollout.members.iter_mut() {
        member.template = Template::parse(lines.next()?).ok()?;
    }
    Some(rollout)
}
