//! Why something that the scheduler tried did not happen.

use tonic::{Code, Status};
use tranche_runtime::kube_status;

/// Those that hold a status pass it on whole to a command's caller.
#[derive(Debug)]
pub(crate) enum Failure {
    /// Someone else wrote first.
    Conflict(String),
    Missing(String),
    /// A peer is away, or its answer was lost.
    Unanswered(Status),
    /// A peer failed or ran out of time, perhaps halfway.
    Broken(Status),
    /// Nothing was done, and nothing will be until something is mended.
    Refused(Status),
}

impl Failure {
    pub(crate) fn message(&self) -> &str {
        match self {
            Self::Conflict(message) | Self::Missing(message) => message,
            Self::Unanswered(status) | Self::Broken(status) | Self::Refused(status) => status.message(),
        }
    }

    /// Whether it is only a race lost or a peer away, which nobody need be told of.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Self::Conflict(_) | Self::Missing(_) | Self::Unanswered(_))
    }

    /// Whether it is left open what became of a write.
    pub(crate) fn may_have_written(&self) -> bool {
        matches!(self, Self::Unanswered(_) | Self::Broken(_))
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        match status.code() {
            Code::Aborted => Self::Conflict(status.message().to_owned()),
            Code::NotFound => Self::Missing(status.message().to_owned()),
            Code::Unavailable | Code::Cancelled | Code::Unknown => Self::Unanswered(status),
            Code::Internal | Code::DeadlineExceeded => Self::Broken(status),
            _ => Self::Refused(status),
        }
    }
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        kube_status(error).into()
    }
}

impl From<Failure> for Status {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Conflict(message) => Self::aborted(message),
            Failure::Missing(message) => Self::not_found(message),
            Failure::Unanswered(status) | Failure::Broken(status) | Failure::Refused(status) => status,
        }
    }
}
