//! Takes a Deployment down: it is stopped, then its sets go, and then it does.

use super::{Awaited, Step};
use crate::drivers::deployment::Deployment;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeploymentAction {
    /// Pauses it at no replicas.
    Stop,
    /// Lists its sets afresh, and takes each down with a [`super::SetReaper`].
    ReapSets,
    Delete,
}

pub struct DeploymentReaper {
    uid: String,
    last: Option<DeploymentAction>,
}

impl DeploymentReaper {
    pub fn new(uid: &str) -> Self {
        Self { uid: uid.to_owned(), last: None }
    }

    /// `seen` is whichever Deployment has the name now.
    pub fn next(&mut self, seen: Option<&Deployment>) -> Step<DeploymentAction> {
        let own = seen.filter(|deployment| deployment.uid == self.uid);
        let action = match self.last {
            None => DeploymentAction::Stop,
            // Until then its controller could make another set, or grow one again.
            Some(DeploymentAction::Stop) if own.is_some_and(|deployment| !deployment.observed) => {
                return Step::Wait(Awaited::PauseObserved);
            }
            Some(DeploymentAction::Stop) => DeploymentAction::ReapSets,
            Some(DeploymentAction::ReapSets) => DeploymentAction::Delete,
            Some(DeploymentAction::Delete) => return Step::Done,
        };
        self.last = Some(action);
        Step::Do(action)
    }
}
