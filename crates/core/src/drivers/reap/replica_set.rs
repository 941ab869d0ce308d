//! Takes down one set of a stopped Deployment. The set goes after its pods, since it is how a second run finds them.

use std::time::Duration;

use super::{Awaited, Step};
use crate::drivers::deployment::Deployment;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SetAction {
    ScaleToZero,
    /// Shortens the time that its pods have to stop.
    DeletePods {
        grace: Duration,
    },
    Delete,
}

#[derive(Clone, Copy)]
enum Stage {
    Running,
    ScaledDown,
    PodsStopping,
    Deleted,
}

pub struct SetReaper {
    deployment_uid: String,
    name: String,
    grace: Option<Duration>,
    stage: Stage,
}

impl SetReaper {
    /// Without `grace`, each pod gets its own grace period.
    pub fn new(deployment_uid: &str, name: &str, grace: Option<Duration>) -> Self {
        Self { deployment_uid: deployment_uid.to_owned(), name: name.to_owned(), grace, stage: Stage::Running }
    }

    /// `seen` is whichever Deployment has the name of the set's now. Once that is gone, nothing is waited for.
    pub fn next(&mut self, seen: Option<&Deployment>) -> Step<SetAction> {
        let own = seen.filter(|deployment| deployment.uid == self.deployment_uid);
        let set = own.and_then(|deployment| deployment.sets.iter().find(|set| set.name == self.name));
        match self.stage {
            Stage::Running => {
                self.stage = Stage::ScaledDown;
                Step::Do(SetAction::ScaleToZero)
            }
            Stage::ScaledDown if set.is_some_and(|set| !set.observed) => {
                Step::Wait(Awaited::SetObserved(self.name.clone()))
            }
            Stage::ScaledDown => {
                self.stage = Stage::PodsStopping;
                match self.grace {
                    Some(grace) => Step::Do(SetAction::DeletePods { grace }),
                    None => self.next(seen),
                }
            }
            Stage::PodsStopping if set.is_some_and(|set| set.pods.alive > 0) => {
                Step::Wait(Awaited::SetPodsGone(self.name.clone()))
            }
            Stage::PodsStopping => {
                self.stage = Stage::Deleted;
                Step::Do(SetAction::Delete)
            }
            Stage::Deleted => Step::Done,
        }
    }
}
