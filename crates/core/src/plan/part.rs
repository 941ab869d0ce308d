//! What a plan says of one member.

use std::sync::Arc;

use super::{
    BatchGoal, Order,
    batches::{self, Batch},
};
use crate::{
    fields::Amount,
    traffic::{Shift, Steering, Traffic},
    workload::WorkloadRef,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub workload: WorkloadRef,
    /// The number that the plan gives its wave.
    pub wave: u32,
    /// How many waves go through the batches before its own. `None` in the copy of a rollout in which it stands still.
    pub waves_before: Option<usize>,
    pub traffic: Option<Arc<Traffic>>,
    pub(crate) budget: Option<Amount>,
    pub(super) method: Method,
    pub(super) batches: Arc<[Batch]>,
}

/// What the plan's strategy comes to for one member.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    Rolling,
    Recreate,
    BlueGreen,
    Pair(Order),
}

impl Part {
    pub fn recreates(&self) -> bool {
        self.method == Method::Recreate
    }

    pub(crate) fn is_blue_green(&self) -> bool {
        self.method == Method::BlueGreen
    }

    /// Its Service switches to the new pods after the last batch.
    pub fn switches(&self) -> bool {
        self.batches.last().is_some_and(|last| last.shift.is_some())
    }

    /// How many of its own batches are among the first `done` of a rollout.
    pub(crate) fn batches_among(&self, done: usize) -> usize {
        let count = self.batches.len();
        self.waves_before.map_or(0, |waves| done.saturating_sub(waves * count).min(count))
    }

    /// The requests that the pods of one of its own batches get, if they run on top of the stable ones.
    pub fn shift_of(&self, batch: usize) -> Option<&Shift> {
        self.batches.get(batch)?.shift.as_ref()
    }

    /// Whether its first batch runs on top.
    pub(crate) fn begins_on_top(&self) -> bool {
        self.is_blue_green() || self.shift_of(0).is_some()
    }

    /// What its routes must be able to take, the weight before a switch included.
    pub(crate) fn shifts(&self) -> Vec<Shift> {
        let own = self.batches.iter().filter_map(|batch| batch.shift.clone());
        own.chain((self.switches() && !self.is_blue_green()).then_some(Shift::ALL)).collect()
    }

    /// `plan` is the plan's name.
    pub fn steering(&self, plan: &str) -> Option<Steering> {
        let traffic = self.traffic.as_deref()?.clone();
        Some(Steering { plan: plan.to_owned(), deployment: self.workload.name.clone(), traffic })
    }

    /// Each of its batches in a rollout's copy as pod counts, at this size. `has_surge` matters only in place, and
    /// only at size 1.
    pub fn goals(&self, size: u32, has_surge: bool) -> Vec<BatchGoal> {
        let goals = |can_surge: bool| batches::goals(&self.batches, size, can_surge);
        match self.method {
            Method::Rolling | Method::BlueGreen => goals(has_surge && !self.workload.kind.owns_pods()),
            Method::Recreate => goals(false).into_iter().map(|goal| BatchGoal { old: 0, ..goal }).collect(),
            Method::Pair(order) => goals(order == Order::IncreaseFirst),
        }
    }

    /// The same, for a rollout whose pods do not run on top after all.
    pub(crate) fn goals_in_place(&self, size: u32, has_surge: bool) -> Vec<BatchGoal> {
        let batches = Vec::from_iter(self.batches.iter().map(|batch| Batch { shift: None, ..batch.clone() }));
        batches::goals(&batches, size, has_surge)
    }
}
