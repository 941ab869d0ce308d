//! The order in which a workload is taken down. Pods go before their owners, so that a run which fails can be run again.
//!
//! A reaper takes each action that it gives as done, so its caller stops at the first that fails.

mod deployment;
mod pod_set;
mod replica_set;
#[cfg(test)]
mod tests;

use std::fmt;

pub use self::{
    deployment::{DeploymentAction, DeploymentReaper},
    pod_set::{PodSetAction, PodSetReaper},
    replica_set::{SetAction, SetReaper},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Step<A> {
    Do(A),
    /// Ask again when the workload has changed.
    Wait(Awaited),
    Done,
}

/// What a reaper waits for. As text, it follows "waiting for".
#[derive(Clone, Debug, PartialEq)]
pub enum Awaited {
    PauseObserved,
    SetObserved(String),
    SetPodsGone(String),
    EmptyingObserved,
    PodGone(String),
    PodsGone,
    WorkloadGone,
}

impl fmt::Display for Awaited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PauseObserved => f.write_str("its controller to see it paused"),
            Self::SetObserved(set) => write!(f, "ReplicaSet {set} to stop its pods"),
            Self::SetPodsGone(set) => write!(f, "the pods of ReplicaSet {set} to go"),
            Self::EmptyingObserved => f.write_str("its controller to see it emptied"),
            Self::PodGone(pod) => write!(f, "Pod {pod} to go"),
            Self::PodsGone => f.write_str("its pods to go"),
            Self::WorkloadGone => f.write_str("it to go"),
        }
    }
}
