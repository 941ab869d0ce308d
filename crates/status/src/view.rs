//! Which statuses a caller asked for, and how much of each.

use std::collections::BTreeSet;

use tonic::Status;
use tranche_core::{fields::Violation, labels::Selector};
use tranche_proto::{invalid_field, v1};
use tranche_runtime::{Batch, Key, Packed};

pub(crate) struct View {
    selector: Selector,
    states: Vec<i32>,
    is_brief: bool,
}

impl View {
    pub(crate) fn new(filter: Option<v1::StatusFilter>, is_brief: bool) -> Result<Self, Status> {
        let v1::StatusFilter { label_selector, states } = filter.unwrap_or_default();
        let selector = label_selector
            .parse()
            .map_err(|cause: String| invalid_field(Violation::new("filter.label_selector", cause)))?;
        Ok(Self { selector, states, is_brief })
    }

    pub(crate) fn matches(&self, status: &v1::PlanStatus) -> bool {
        (self.states.is_empty() || self.states.contains(&status.state)) && self.selector.matches(&status.labels)
    }

    pub(crate) fn show(&self, mut status: v1::PlanStatus) -> v1::PlanStatus {
        if self.is_brief {
            status.conditions.clear();
            (status.resolution, status.rollout) = (None, status.rollout.map(v1::Rollout::brief));
        }
        status
    }

    /// The next message of a stream. `shown` is the plans that its reader has.
    pub(crate) fn update(
        &self,
        batch: Batch<Key, Packed<v1::PlanStatus>>,
        shown: &mut BTreeSet<Key>,
    ) -> v1::WatchStatusesResponse {
        let (mut statuses, mut removed) = (Vec::new(), batch.removed);
        for status in batch.changed.iter().map(|status| status.get()) {
            let key = Key::new(&status.namespace, &status.name);
            if self.matches(&status) {
                shown.insert(key);
                statuses.push(self.show(status));
            } else {
                removed.push(key);
            }
        }
        let removed = removed.into_iter().filter(|key| shown.remove(key));
        let removed = removed.map(|Key { namespace, name }| v1::PlanName { namespace, name }).collect();
        v1::WatchStatusesResponse { statuses, removed, synced: batch.synced }
    }
}
