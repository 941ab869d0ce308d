//! What gates and the deployer work with: calls to the executor, and pods to run.

mod calls;
mod container;
mod deployer;
mod follow;
mod inquiry;
pub(crate) mod manifest;
mod pod;
mod scope;
mod trial;

pub use self::{
    calls::{Call, Inquiry, Reply, Task},
    container::{EnvFrom, EnvSource, EnvVar, FieldRef, KeyRef, ObjectRef},
    deployer::{DEPLOYER_SUFFIX, DeployerDefaults, DeployerSpec, Resources, TOKEN_AUDIENCE},
    inquiry::{Fate, Occasion, Release},
    manifest::{CONTAINER_ANNOTATION, ROLLOUT_LABEL, ROLLOUT_UID_ANNOTATION, SCHEDULING_GATE},
    pod::{CheckPod, PodFailure, PodPhase, PodRun},
    trial::Trial,
};
pub(crate) use self::{
    container::Container,
    follow::{TIME_TO_RUN, TIME_TO_START, Terms},
    scope::{Need, Scope, Subject},
};
