//! What checks need done outside. `proto/tranche/v1/check.proto` describes each field.

use std::{collections::BTreeSet, time::Duration};

use jiff::Timestamp;
use serde_json::Value;

use crate::{
    requests::{Request, SecretSource},
    sources::{Measure, Query, Sides},
    workload::ObjectId,
};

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
    /// Of the workload's pod with this name.
    ReadCrashLog(String),
    Post {
        request: Request,
        idempotency_key: String,
        body: String,
    },
    Query {
        request: Request,
        query: Query,
    },
    Inquire(Box<Inquiry>),
}

/// Asks whether a plan has released these images.
#[derive(Clone, Debug, PartialEq)]
pub struct Inquiry {
    pub namespace: String,
    pub plan: String,
    pub images: BTreeSet<String>,
    /// `None` for this cluster.
    pub server: Option<Request>,
    pub token: Option<SecretSource>,
}

impl Task {
    /// The request that it makes of something outside the cluster.
    pub fn request(&self) -> Option<&Request> {
        match self {
            Self::Post { request, .. } | Self::Query { request, .. } => Some(request),
            Self::Inquire(inquiry) => inquiry.server.as_ref(),
            _ => None,
        }
    }

    pub(super) fn request_mut(&mut self) -> Option<&mut Request> {
        match self {
            Self::Post { request, .. } | Self::Query { request, .. } => Some(request),
            Self::Inquire(inquiry) => inquiry.server.as_mut(),
            _ => None,
        }
    }

    /// Whether it only asks something, and so changes no observation.
    pub fn is_question(&self) -> bool {
        matches!(self, Self::Post { .. } | Self::Query { .. } | Self::Inquire(_))
    }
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
    Crash {
        container: String,
        log_tail: String,
    },
    /// With the text of the answer, which may be empty.
    Status(u16, String),
    Sample(f64),
    Counts(Sides),
    /// A source wants fewer requests, and none for this long.
    Throttled {
        cause: String,
        wait: Duration,
    },
    /// Another plan has released the images, and has not gone back on them.
    Completed {
        rollout: String,
        time: Timestamp,
    },
    /// There was no status, no sample or no such release, for this reason.
    Unanswered(String),
    /// Trying again would not help.
    Refused(String),
    /// It has failed this often for a reason that someone can mend, and is being tried again.
    Struggling {
        cause: String,
        failures: u32,
    },
}

impl From<Measure> for Reply {
    fn from(measure: Measure) -> Self {
        match measure {
            Measure::Number(value) => Self::Sample(value),
            Measure::Counts { sides, .. } => Self::Counts(sides),
        }
    }
}
