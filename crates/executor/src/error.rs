//! What can go wrong in the executor. `api` gives each its gRPC code.

use std::io;

use tokio::task::JoinError;
use tranche_core::{drivers::reap::Awaited, fields::Violation, milestones::clipped, workload::WorkloadRef};
use tranche_resources::names::LEASE;
use tranche_runtime::{ApiFailure, api_message};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{}", clipped(api_message(.0)))]
    Kubernetes(#[from] kube::Error),
    #[error("the caller does not hold the Lease {namespace}/{}", LEASE)]
    NotLeader { namespace: String },
    #[error("{0}")]
    InvalidField(Violation),

    #[error("the executor is still reading the cluster")]
    StillListing,
    #[error("cannot read the cluster: {0}")]
    Unreadable(String),
    #[error("the deletion of {0} has yet to be seen")]
    DeletionNotSeen(WorkloadRef),
    #[error("the template changed while it was being read")]
    TemplateChanged,

    #[error("the hold policy is not in force for it")]
    HoldNotInForce,
    #[error("Tranche's admission is not in force for it, so the next apply would undo that")]
    TrafficNotInForce,
    #[error(
        "the API server cannot call the hold's webhook; if a firewall stands between it and the nodes, open the \
         executor's webhook port, or set the chart's webhook.port to one that is open ({0})"
    )]
    WebhookBlocked(String),
    /// Unlike a conflict, it is not a race that trying again is sure to win: the name may be someone else's.
    #[error("{0}")]
    NameTaken(String),
    #[error("the system gave no random numbers")]
    NoRandomness,
    #[error("it has not been seen yet")]
    NotCached,
    #[error(transparent)]
    MalformedWrite(serde_json::Error),
    #[error("timed out waiting for {0}")]
    TimedOut(Awaited),

    #[error(transparent)]
    MalformedPod(serde_json::Error),
    #[error("{0}")]
    PodForbidden(String),
    #[error("pod {0} is gone")]
    PodGone(String),
    #[error(transparent)]
    LogBroken(io::Error),
    #[error("the node did not answer")]
    NodeSilent,
    #[error(transparent)]
    TaskDied(JoinError),

    #[error("{context}: {cause}")]
    Context { context: String, cause: Box<Self> },
    #[error("{}", joined(first, rest))]
    Several { first: Box<Self>, rest: Vec<Self> },
}

fn joined(first: &Error, rest: &[Error]) -> String {
    clipped([first].into_iter().chain(rest).map(Error::to_string).collect::<Vec<_>>().join("; "))
}

impl Error {
    /// The API server gives a webhook that it cannot call no reason of its own, so only the words tell.
    pub(crate) fn of_hold_trial(error: kube::Error) -> Self {
        match api_message(&error) {
            message if message.contains(r#"failed calling webhook "hold.tranche.dev""#) => {
                Self::WebhookBlocked(message)
            }
            _ => error.into(),
        }
    }

    /// Puts words before the message, and leaves the error of the same kind.
    pub(crate) fn context(self, context: String) -> Self {
        Self::Context { context, cause: Box::new(self) }
    }

    /// One error for all that failed, of the same kind as the first.
    pub(crate) fn collect(failures: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut failures = failures.into_iter();
        failures.next().map_or(Ok(()), |first| Err(Self::Several { first: Box::new(first), rest: failures.collect() }))
    }

    fn api_failure(&self) -> Option<ApiFailure> {
        match self {
            Self::Kubernetes(error) => Some(ApiFailure::of(error)),
            Self::Context { cause, .. } | Self::Several { first: cause, .. } => cause.api_failure(),
            _ => None,
        }
    }

    pub(crate) fn is_not_found(&self) -> bool {
        self.api_failure() == Some(ApiFailure::NotFound)
    }

    pub(crate) fn is_conflict(&self) -> bool {
        self.api_failure() == Some(ApiFailure::Conflict)
    }

    /// Whether the API server gave no verdict, so that a write may have landed.
    pub(crate) fn is_unanswered(&self) -> bool {
        self.api_failure() == Some(ApiFailure::Unavailable)
    }

    /// Whether it is a webhook that gave the API server no answer. Only the words tell.
    pub(crate) fn is_of_webhook(&self) -> bool {
        self.to_string().contains("failed calling webhook")
    }

    /// Whether the same step may work once the cache has caught up or the API server is back.
    pub(crate) fn is_transient(&self) -> bool {
        match self {
            Self::Context { cause, .. } => cause.is_transient(),
            Self::DeletionNotSeen(_) => true,
            _ => self.is_not_found() || self.is_conflict() || self.is_unanswered(),
        }
    }
}
