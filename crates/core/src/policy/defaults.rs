//! Filling in what a plan leaves out.

use super::DefaultsSpec;
use crate::plan::{Field, PlanSpec};

trait Given: Clone {
    fn is_given(&self) -> bool;
}

impl<T: Clone> Given for Vec<T> {
    fn is_given(&self) -> bool {
        !self.is_empty()
    }
}

impl<T: Clone> Given for Option<T> {
    fn is_given(&self) -> bool {
        self.is_some()
    }
}

fn fill<T: Given>(field: Field, own: &mut T, default: &T) -> Option<Field> {
    (!own.is_given() && default.is_given()).then(|| {
        own.clone_from(default);
        field
    })
}

impl DefaultsSpec {
    /// Says which fields it gave.
    pub(super) fn fill_in(&self, spec: &mut PlanSpec) -> Vec<Field> {
        let Self {
            before,
            batches,
            during,
            after,
            on_failure,
            progress_deadline,
            fail_early,
            config,
            gather,
            history_limit,
            history_days,
            notify,
        } = self;
        let mut batches = if spec.deployer.is_some() { Vec::new() } else { batches.clone() };
        batches.iter_mut().filter(|_| !spec.can_shift_traffic()).for_each(|batch| batch.traffic = None);
        let is_in_place = spec.strategy.as_ref().is_none_or(|strategy| strategy.pair.is_none());
        let given = [
            fill(Field::Before, &mut spec.before, before),
            fill(Field::Batches, &mut spec.batches, &batches),
            fill(Field::During, &mut spec.during, during),
            fill(Field::After, &mut spec.after, after),
            fill(Field::OnFailure, &mut spec.on_failure, on_failure),
            fill(Field::ProgressDeadline, &mut spec.progress_deadline, progress_deadline),
            fill(Field::FailEarly, &mut spec.fail_early, fail_early),
            fill(Field::Config, &mut spec.config, &config.filter(|_| is_in_place)),
            fill(Field::Gather, &mut spec.gather, &gather.filter(|_| is_in_place)),
            fill(Field::HistoryLimit, &mut spec.history_limit, history_limit),
            fill(Field::HistoryDays, &mut spec.history_days, history_days),
            fill(Field::Notify, &mut spec.notify, notify),
        ];
        given.into_iter().flatten().collect()
    }
}
