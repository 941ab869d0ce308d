//! Dividing a held Deployment's pods between revisions: what the strategies share.

use super::{
    Deployment, Flow, Owner, ReplicaSet, Write, capacity::Capacity, controller::Forecast, on_top, recreate, rolling,
};
use crate::{
    drivers::{Next, wait_until, write_if},
    goal::Split,
    plan::CanaryOwner,
    workload::Revision,
};

/// A goal, set against the sets that exist.
pub(super) struct Scene<'a> {
    pub(super) deployment: &'a Deployment,
    pub(super) goal: &'a Split,
    pub(super) stable: Option<&'a ReplicaSet>,
    pub(super) new: Option<&'a ReplicaSet>,
    pub(super) capacity: Capacity<'a>,
    /// The owner of what we borrow.
    pub(super) us: Owner,
    /// The new set's pods to aim for.
    pub(super) wanted: u32,
}

pub(super) fn split(deployment: &Deployment, goal: &Split, holder: &str) -> Flow {
    let is_meant = deployment.revision().is(&goal.template) && deployment.size == goal.size;
    wait_until(is_meant && deployment.held().is_some() && deployment.is_at_rest())?;

    let new = goal.new_version.as_ref().and_then(|version| deployment.set_of(&version.revision));
    let scene = Scene {
        deployment,
        goal,
        stable: deployment.set_of(&goal.stable.revision),
        new,
        capacity: Capacity::new(
            deployment,
            Some(&goal.stable.revision),
            goal.new_version.as_ref().map(|it| &it.revision),
        ),
        us: Owner::Rollout(holder.to_owned()),
        wanted: new.map_or(0, ReplicaSet::replicas).min(*goal.new.end()).max(*goal.new.start()),
    };
    inherit(deployment, &scene.us)?;

    let flow = if goal.size == 0 {
        scene.sleep()
    } else if goal.on_top {
        on_top::step(&scene)
    } else if goal.exclusive {
        recreate::step(&scene)
    } else {
        rolling::step(&scene)
    };
    match flow {
        Err(Next::Write(write)) => Err(Next::Write(scene.disguised(write))),
        flow => write_if(scene.mend_disguise().or_else(|| scene.nudge())).and(flow),
    }
}

/// An earlier rollout may be pruned, and the Deployment would then adopt what it had borrowed.
pub(super) fn inherit(deployment: &Deployment, us: &Owner) -> Flow {
    write_if(deployment.borrowed().find(|set| set.owner != *us).map(|set| Write::give(set, us)))
}

impl<'a> Scene<'a> {
    /// What a write leads to, if that is within the budget.
    pub(super) fn forecast(&self, write: &Write) -> Option<Forecast<'a>> {
        Some(self.deployment.forecast(&self.disguised(write.clone()))).filter(|it| self.capacity.allows(it))
    }

    /// Whether the new set is to have every pod.
    pub(super) fn is_final(&self) -> bool {
        self.goal.old == 0 && self.wanted == self.goal.size
    }

    /// Whether the Deployment is to control the new set even where that takes spare stable pods. Not while a new pod
    /// has no place, since they would race it for the next one.
    pub(super) fn keeps_canary_owned(&self) -> bool {
        self.goal.canary_owner.map_or(self.deployment.has_disruption_budget, |it| it == CanaryOwner::Deployment)
            && self.new.is_none_or(|set| set.pods.unplaced == 0)
    }

    /// Once the template's set has as many pods available as the size, Kubernetes empties the others. Scaling down
    /// would bring that about at a gate, so until the last batch the set must not pass for the template's.
    fn needs_disguise(&self, revision: &Revision, owner: &Owner) -> bool {
        let may_win = revision.is(&self.goal.stable.revision) || self.goal.new_version.is_some() && self.is_final();
        *owner == Owner::Deployment && revision.is(&self.goal.template) && !may_win
    }

    fn disguised(&self, mut write: Write) -> Write {
        match &mut write {
            Write::UpdateSet { name, owner, disguised, .. } => {
                let set = self.deployment.sets.iter().find(|set| set.name == *name);
                *disguised = set.is_some_and(|set| self.needs_disguise(&set.revision, owner));
            }
            Write::CreateSet { hash, owner, disguised, .. } => {
                *disguised = self.needs_disguise(&Revision { hash: hash.clone(), digest: hash.clone() }, owner);
            }
            _ => {}
        }
        write
    }

    fn mend_disguise(&self) -> Option<Write> {
        let mut sets = self.deployment.owned().filter(|set| set.is_active());
        let set = sets.find(|set| set.disguised != self.needs_disguise(&set.revision, &set.owner))?;
        Some(self.disguised(Write::give(set, &set.owner)))
    }

    pub(super) fn is_stable(&self, set: &ReplicaSet) -> bool {
        self.stable.is_some_and(|stable| stable.name == set.name)
    }

    pub(super) fn is_new(&self, set: &ReplicaSet) -> bool {
        self.new.is_some_and(|new| new.name == set.name)
    }

    pub(super) fn ensure_stable(&self, replicas: u32, owner: &Owner) -> Option<Write> {
        Write::ensure(self.stable, &self.goal.stable, replicas, owner)
    }

    pub(super) fn ensure_new(&self, replicas: u32, owner: &Owner) -> Option<Write> {
        Write::ensure(self.new, self.goal.new_version.as_ref()?, replicas, owner)
    }

    /// Borrows an empty set that Kubernetes would wake in place of the stable one after a scale to 0.
    pub(super) fn park_rivals(&self) -> Flow {
        match self.stable.filter(|stable| !stable.is_borrowed()) {
            Some(stable) if self.deployment.passes_for_template(stable) => Ok(()),
            Some(stable) => self.park(|set| {
                !self.is_stable(set) && (self.deployment.matches_template(set) || set.age() > stable.age())
            }),
            None => self.park_all(),
        }
    }

    /// Borrows every empty set. Left with no active one, Kubernetes would wake one of them.
    pub(super) fn park_all(&self) -> Flow {
        self.park(|_| true)
    }

    fn park(&self, chosen: impl Fn(&ReplicaSet) -> bool) -> Flow {
        let set = self.deployment.owned().find(|set| !set.is_active() && chosen(set));
        write_if(set.map(|set| Write::give(set, &self.us)))
    }

    /// At size 0: no pods, and the stable version is the one to wake.
    fn sleep(&self) -> Flow {
        let awake = self.deployment.borrowed().find(|set| set.is_active());
        write_if(awake.map(|set| Write::update(set, 0, &self.us)))?;
        self.park_rivals()?;
        // Past its point of no overlap, a recreate must not wake the old version.
        let lent = self.stable.filter(|set| set.is_borrowed() && !self.goal.exclusive);
        write_if(lent.map(|set| Write::give(set, &Owner::Deployment)))
    }

    /// A set that was refused pods backs off for up to 17 minutes. Wake it when there may be room.
    fn nudge(&self) -> Option<Write> {
        let sets = &self.deployment.sets;
        let alive: u32 = sets.iter().filter(|set| set.pods.refusal.is_none()).map(|set| set.pods.alive).sum();
        let attempt = format!("{}-{alive}", self.goal.attempt);
        let is_short = |set: &&ReplicaSet| set.pods.refusal.is_some() && set.pods.alive < set.replicas();
        let set = sets.iter().filter(is_short).find(|set| set.nudged.as_ref() != Some(&attempt))?;
        Some(Write::NudgeSet { name: set.name.clone(), attempt })
    }
}
