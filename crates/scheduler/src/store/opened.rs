//! The plans and histories that are in use, so that each decision need not parse them again.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use tranche_core::{plan::Plan, rollout::Rollout};
use tranche_runtime::{Key, Mirror};

use super::{PlanRecord, RolloutRecord};

/// A plan has a few turns just before a rollout, and just after.
const KEPT_AT_REST: usize = 8;

/// A record, with what it reads as or why it cannot be read.
pub(crate) struct Open<R, T> {
    pub(crate) record: Arc<R>,
    pub(crate) read: Result<Arc<T>, String>,
}

pub(crate) type OpenPlan = Open<PlanRecord, Plan>;
type OpenRollout = Open<RolloutRecord, Rollout>;

// Derived, it would ask for `R` and `T` to be `Clone` too.
impl<R, T> Clone for Open<R, T> {
    fn clone(&self) -> Self {
        Self { record: self.record.clone(), read: self.read.clone() }
    }
}

impl<R, T> Open<R, T> {
    /// Unless the record has been replaced since.
    fn again(&self, record: &Arc<R>) -> Option<Self> {
        Arc::ptr_eq(&self.record, record).then(|| self.clone())
    }
}

#[derive(Default)]
struct Entry {
    plan: Option<OpenPlan>,
    rollouts: Vec<OpenRollout>,
}

/// Those of the plans with a rollout under way, and of the last few others to be asked for.
#[derive(Default)]
pub(crate) struct Opened {
    by_plan: HashMap<Key, Entry>,
    at_rest: VecDeque<Key>,
}

impl Opened {
    pub(super) fn plan(&self, stored: &Mirror<PlanRecord>, key: &Key) -> Option<OpenPlan> {
        let record = stored.get(key)?;
        let known = self.by_plan.get(key).and_then(|entry| entry.plan.as_ref()?.again(record));
        known.or_else(|| Some(Open { record: record.clone(), read: record.open().map(Arc::new) }))
    }

    /// Each of a plan's rollouts, or its fault, with its name. They are kept open, and so is `plan`.
    pub(super) fn history<'a>(
        &mut self,
        stored: &'a Mirror<RolloutRecord>,
        key: &Key,
        plan: Option<&OpenPlan>,
    ) -> Vec<(&'a str, Result<Arc<Rollout>, String>)> {
        let earlier = self.by_plan.remove(key).unwrap_or_default().rollouts;
        let (mut history, mut rollouts) = (Vec::new(), Vec::new());
        for (name, record) in stored.children(key) {
            let known = earlier.iter().find_map(|known| known.again(record));
            let open = known.unwrap_or_else(|| Open { record: record.clone(), read: record.open() });
            history.push((name, open.read.clone()));
            rollouts.push(open);
        }

        self.at_rest.retain(|other| other != key);
        if rollouts.iter().all(|open| open.record.unsettled().is_none()) {
            self.at_rest.push_back(key.clone());
        }
        self.by_plan.insert(key.clone(), Entry { plan: plan.cloned(), rollouts });
        for oldest in self.at_rest.drain(..self.at_rest.len().saturating_sub(KEPT_AT_REST)) {
            self.by_plan.remove(&oldest);
        }
        history
    }
}
