//! What checks need done outside: pods to run and requests to make. `proto/tranche/v1/check.proto` describes each field.

mod manifest;
mod prometheus;
mod reach;

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

pub(crate) use self::manifest::{deployer_name, deployer_pod, gate_pod, gate_pod_name};
pub use self::{
    manifest::{
        CONTAINER_ANNOTATION, DEPLOYER_SUFFIX, DeployerDefaults, ROLLOUT_LABEL, ROLLOUT_UID_ANNOTATION,
        SCHEDULING_GATE, TOKEN_AUDIENCE,
    },
    prometheus::read_sample,
    reach::{Destination, Reach},
};
use crate::{
    goal::ObjectId,
    plan::{Header, SecretSource},
    rollout::PodPhase,
};

/// A pod that is a rollout's, or has the name of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckPod {
    pub id: ObjectId,
    pub rollout: String,
    pub rollout_uid: Option<String>,
    pub labelled: bool,
    pub owners: Vec<String>,
    pub gated: bool,
    pub phase: PodPhase,
    pub deleting: bool,
    pub gone: bool,
    pub alive: bool,
    pub created: Timestamp,
    pub started: Option<Timestamp>,
    pub completed: Option<Timestamp>,
    pub exit_code: Option<i32>,
    pub trouble: Option<String>,
}

/// Something to have the executor do. It is done once for as long as decisions keep asking for its id.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: String,
    pub task: Task,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    CreatePod(Value),
    /// Lifts the scheduling gate.
    StartPod(ObjectId),
    /// Asks the API server whether the pod exists.
    FindPod(ObjectId),
    DeletePod(ObjectId),
    AdoptPod {
        pod: ObjectId,
        rollout: ObjectId,
    },
    ReadLogTail(ObjectId),
    Post {
        request: Request,
        idempotency_key: String,
        body: String,
    },
    Query {
        request: Request,
        query: String,
    },
}

/// Where and how to send an HTTP request. Secrets are named, and read only by whoever sends it.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub url: Url,
    pub headers: Vec<Header>,
    pub ca: Option<SecretSource>,
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Url {
    Plain(String),
    Secret(SecretSource),
}

/// How a call went.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Done,
    /// The pod does not exist.
    Missing,
    /// Another pod has the name.
    Taken,
    Log(String),
    Status(u16),
    Sample(f64),
    /// There was no status or no sample, for this reason.
    Unanswered(String),
    /// Trying again would not help.
    Refused(String),
    /// It has failed this often for a reason that someone can mend, and is being tried again.
    Struggling {
        cause: String,
        failures: u32,
    },
}
