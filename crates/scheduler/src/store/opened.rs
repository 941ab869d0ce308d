//! The histories that are in use, so that each decision need not open their shelved rollouts again.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use tranche_core::rollout::Rollout;
use tranche_runtime::{Key, Mirror};

use super::RolloutRecord;

/// A plan has a few turns just before a rollout, and just after.
const KEPT_AT_REST: usize = 8;

type Opening = (Arc<RolloutRecord>, Result<Arc<Rollout>, String>);

/// Those of the plans with a rollout under way, and of the last few others to be asked for.
#[derive(Default)]
pub(crate) struct Opened {
    by_plan: HashMap<Key, Vec<Opening>>,
    at_rest: VecDeque<Key>,
}

impl Opened {
    /// Each of a plan's rollouts, or its fault, with its name.
    pub(crate) fn history<'a>(
        &mut self,
        stored: &'a Mirror<RolloutRecord>,
        plan: &Key,
    ) -> Vec<(&'a str, Result<Arc<Rollout>, String>)> {
        let earlier = self.by_plan.remove(plan).unwrap_or_default();
        let open = |(name, record): (&'a str, &Arc<RolloutRecord>)| {
            let known = earlier.iter().find(|(known, _)| Arc::ptr_eq(known, record)).cloned();
            (name, known.unwrap_or_else(|| (record.clone(), record.open())))
        };
        let (names, openings): (Vec<&str>, Vec<Opening>) = stored.children(plan).map(open).unzip();
        let history = names.into_iter().zip(openings.iter().map(|(_, rollout)| rollout.clone())).collect();

        self.at_rest.retain(|other| other != plan);
        if openings.iter().all(|(record, _)| record.unsettled().is_none()) {
            self.at_rest.push_back(plan.clone());
        }
        self.by_plan.insert(plan.clone(), openings);
        for oldest in self.at_rest.drain(..self.at_rest.len().saturating_sub(KEPT_AT_REST)) {
            self.by_plan.remove(&oldest);
        }
        history
    }
}
