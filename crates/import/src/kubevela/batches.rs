//! A KubeVela rollout plan's batches, which are increments.

use tranche_core::{
    fields::Amount,
    plan::{BatchSpec, PlanSpec},
};

use super::webhooks::Webhooks;
use crate::{
    input::Field,
    output::plan::{self, MAX_BATCHES},
};

/// `size` is the number of pods to end at, where the files say.
pub(super) fn convert(settings: &Field, size: Option<u32>, plan: &mut PlanSpec) -> Option<()> {
    plan.paused = settings.get("paused").is_true().then_some(true);
    let (list, number) = (settings.get("rolloutBatches"), settings.get("numBatches"));
    let (written, count) = (list.items(), number.count());
    if written.len() > MAX_BATCHES {
        return list.fail(format!("has {} batches, and the limit is {MAX_BATCHES}", written.len()));
    }
    plan.batches = match count {
        Some(count) if written.is_empty() => even_batches(&number, count, size)?,
        Some(count) if count as usize != written.len() => {
            return number.fail(format!("is {count}, but rolloutBatches has {}", written.len()));
        }
        _ => listed_batches(&written)?,
    };

    let shared = Webhooks::read(&settings.get("rolloutWebhooks"));
    if plan.batches.is_empty() && !(shared.before_batch.is_empty() && shared.after_batch.is_empty()) {
        plan.batches.push(adding(Amount::ALL));
    }
    // The partition is the last batch that may run, counted from 0. Raising it was the approval.
    let partition = settings.get("batchPartition").count().or_else(|| settings.get("lastBatchToRollout").count());
    if let Some(next) = partition.and_then(|last| plan.batches.get_mut(last as usize + 1)) {
        next.before.push(plan::approval());
    }
    for (index, batch) in plan.batches.iter_mut().enumerate() {
        let own = written.get(index).map(|batch| Webhooks::read_for_batch(&batch.get("batchRolloutWebhooks")));
        for hooks in [&shared].into_iter().chain(&own) {
            batch.before.extend_from_slice(&hooks.before_batch);
            batch.after.extend_from_slice(&hooks.after_batch);
        }
    }
    (plan.before, plan.after) = (shared.first, shared.last);
    Some(())
}

fn adding(amount: Amount) -> BatchSpec {
    BatchSpec { add: Some(amount), ..BatchSpec::default() }
}

/// The later batches take the remainder, so 10 in 4 is 2, 2, 3, 3.
fn even_batches(field: &Field, count: u32, size: Option<u32>) -> Option<Vec<BatchSpec>> {
    if !(1..=MAX_BATCHES).contains(&(count as usize)) {
        return field.fail(format!("must be from 1 to {MAX_BATCHES}"));
    }
    if size.is_none() {
        field.note("becomes percentages, which round up, since there is no targetSize");
    }
    let total = size.unwrap_or(100);
    let unit = if size.is_some() { Amount::Count } else { Amount::Percent };
    Some((0..count).map(|index| adding(unit(total / count + u32::from(index >= count - total % count)))).collect())
}

fn listed_batches(written: &[Field]) -> Option<Vec<BatchSpec>> {
    let (mut batches, mut percent_left) = (Vec::new(), 100_u32);
    for (index, batch) in written.iter().enumerate() {
        let replicas = batch.get("replicas");
        let amount = if replicas.is_set() {
            replicas.parse()?
        } else if batch.get("podList").has_content() {
            return batch.get("podList").fail("a batch cannot name its pods; give it `replicas` instead");
        } else if index + 1 == written.len() {
            // The last batch takes what is left, whatever it says.
            Amount::Percent(percent_left)
        } else {
            return replicas.fail("is missing");
        };
        if let Amount::Percent(percent) = amount {
            percent_left = percent_left.saturating_sub(percent);
        }
        batches.push(BatchSpec { tolerate: batch.get("maxUnavailable").parse(), ..adding(amount) });
    }
    Some(batches)
}
