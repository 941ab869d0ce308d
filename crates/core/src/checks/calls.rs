//! What checks need done outside. `proto/tranche/v1/check.proto` describes each field.

use serde_json::Value;

use crate::{requests::Request, sources::Query, workload::ObjectId};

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
