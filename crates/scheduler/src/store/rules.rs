//! The rules that hold for each plan, and its place in the queues.

use jiff::Timestamp;
use tranche_core::{
    plan::Plan,
    policy::{Coverage, Rules, Stand},
    rollout::Rollout,
};
use tranche_runtime::Key;

use super::Store;

impl Store {
    pub(crate) fn coverage(&self, plan: &Key) -> Coverage {
        self.governance.coverage(&plan.namespace, self.plans.get(plan).map(AsRef::as_ref))
    }

    /// With the plan as its policies have it, if they cover it. A rollout whose turn has come is given it here, under
    /// the store's lock, so that no two take the same. `last` is the newest rollout's copy.
    pub(super) fn rules_of(&mut self, key: &Key, plan: Option<&Plan>, last: Option<&Plan>) -> (Rules, Option<Plan>) {
        let mut queues = std::mem::take(&mut self.queues);
        let place = queues.ask(key, |other| self.could_set_out(other));
        self.queues = queues;
        let mut rules = Rules { place, ..self.standing_rules(key) };
        let resolved = plan.and_then(|plan| rules.coverage.resolve(plan));
        let resolved = resolved.or_else(|| rules.coverage.stand_in(plan?, last?));
        (rules, resolved)
    }

    /// To be called whenever a plan's newest rollout or its policies change. Returns the queues that have changed.
    pub(crate) fn recount(&mut self, plan: &Key) -> Vec<(String, usize)> {
        let stand = self.under_way(plan).and_then(Stand::of);
        let coverage = stand.map(|_| self.coverage(plan)).unwrap_or_default();
        self.queues.set(plan, stand, &coverage)
    }

    fn standing_rules(&self, plan: &Key) -> Rules {
        self.governance.rules(&plan.namespace, self.coverage(plan))
    }

    fn could_set_out(&self, key: &Key) -> bool {
        let Some(commands) = self.under_way(key).map(|newest| &newest.progress.commands) else { return false };
        let plan = self.opened.plan(&self.plans, key).and_then(|plan| plan.read.ok());
        let rules = self.standing_rules(key);
        self.outage(&key.namespace).or_else(|| rules.halt(commands)).is_none()
            && rules.closure(plan.as_deref(), commands, Timestamp::now()).is_none()
    }

    /// The newest rollout, unless it has settled.
    fn under_way(&self, plan: &Key) -> Option<&Rollout> {
        let readable = self.rollouts.children(plan).filter(|(_, record)| record.is_readable());
        // They differ only in their numbers.
        readable.max_by_key(|(name, _)| (name.len(), *name))?.1.unsettled()
    }
}
