//! Each member of a plan has a site: its objects, the executor's caches of them, and its checker.
//!
//! The world holds one site's parts at a time, so that all the code for a single workload serves for each.

use std::mem::swap;

use tranche_core::traffic::Steering;

use super::{World, executor::Executor};
use crate::{
    case::Case,
    checker::Checker,
    model::{Cluster, Objects},
};

pub(crate) struct Site<'a> {
    case: &'a Case,
    cluster: Cluster,
    steering: Option<Steering>,
    executor: Executor,
    standby: Objects,
    checker: Checker<'a>,
}

impl<'a> Site<'a> {
    pub(super) fn new(case: &'a Case) -> Self {
        let (cluster, checker) = (Cluster::of_member(case.company.own), Checker::new(case));
        Self { case, cluster, steering: None, executor: Executor::default(), standby: Objects::default(), checker }
    }
}

impl World<'_> {
    /// The place of the member whose site is in hand.
    pub(crate) fn member(&self) -> usize {
        self.case.company.own
    }

    pub(crate) fn at<T>(&mut self, member: usize, act: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.member();
        self.turn_to(member);
        let result = act(self);
        self.turn_to(before);
        result
    }

    pub(crate) fn at_each(&mut self, mut act: impl FnMut(&mut Self)) {
        (0..=self.sites.len()).for_each(|member| self.at(member, &mut act));
    }

    /// Stops at the first site where `act` finds something to do, beginning with that of `first`.
    pub(crate) fn at_any(&mut self, first: usize, mut act: impl FnMut(&mut Self) -> bool) -> bool {
        let count = self.sites.len() + 1;
        (first..first + count).any(|member| self.at(member % count, &mut act))
    }

    fn turn_to(&mut self, member: usize) {
        let Some(site) = self.sites.iter_mut().find(|site| site.case.company.own == member) else { return };
        site.cluster.now = site.cluster.now.max(self.cluster.now);
        swap(&mut self.case, &mut site.case);
        swap(&mut self.cluster, &mut site.cluster);
        swap(&mut self.steering, &mut site.steering);
        swap(&mut self.executor, &mut site.executor);
        swap(&mut self.standby, &mut site.standby);
        swap(&mut self.checker, &mut site.checker);
    }

    /// Tells each member's checker how far the others have come.
    pub(super) fn compare_members(&mut self) {
        for rollout in
            Vec::from_iter(self.rollouts.iter().filter(|it| it.is_gated() && !self.sites.is_empty()).cloned())
        {
            let mut levels = Vec::new();
            self.at_each(|world| levels.push(world.checker.level(&rollout, &world.cluster.objects)));
            self.at_each(|world| world.checker.keep_pace(&rollout, &levels));
        }
    }
}
