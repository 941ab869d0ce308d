//! The policy, freezes, and the other plans in the queue.

use std::sync::Arc;

use tranche_core::{
    plan::Plan,
    policy::{Coverage, Freeze, Place, Policy, Rules},
    rollout::Act,
};

use super::World;
use crate::case::POLICY;

impl World<'_> {
    /// The plan as the case's policy has it.
    pub(crate) fn put_under_policy(&mut self, plan: Plan) -> Plan {
        let policies = Vec::from_iter(self.case.policy().map(|spec| Arc::new(Policy::read(POLICY, &spec))));
        let mut coverage = Coverage { policies, fault: None };
        let resolved = coverage.resolve(&plan);
        if self.case.has_policy && resolved.is_none() {
            self.checker.fail("the case is valid", format_args!("{:?}", coverage.fault));
        }
        self.change_rules(|rules| rules.coverage.clone_from(&coverage));
        resolved.unwrap_or(plan)
    }

    pub(crate) fn freeze(&mut self, is_frozen: bool) {
        if is_frozen != self.leader.rules.freeze.is_some() {
            // Commands and freezes never share an instant.
            self.cluster.now += 1;
            self.checker.on_freeze(is_frozen);
            let freeze = is_frozen.then(|| Freeze {
                namespace: String::new(),
                act: Act { user: "operator".to_owned(), time: self.now(), reason: None },
            });
            self.change_rules(|rules| rules.freeze.clone_from(&freeze));
        }
    }

    pub(crate) fn crowd(&mut self, is_crowded: bool) {
        self.checker.on_crowd(is_crowded);
        self.change_rules(|rules| {
            rules.place = is_crowded.then(|| Place { policy: POLICY.to_owned(), number: 1, cap: 1 })
        });
    }

    fn change_rules(&mut self, change: impl Fn(&mut Rules)) {
        for scheduler in self.deposed.iter_mut().map(|(deposed, _)| deposed).chain([&mut self.leader]) {
            change(&mut scheduler.rules);
            scheduler.is_due |= self.case.has_policy;
        }
    }
}
