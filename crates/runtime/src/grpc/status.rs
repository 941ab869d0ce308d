//! The API server's errors as gRPC statuses.

use tonic::{Code, Status};
use tranche_core::milestones::clipped;

use crate::kubernetes::{
    errors::{ApiFailure, api_message},
    reviews::ReviewError,
};

/// The gRPC status that means the same as the API server's answer.
pub fn kube_status(error: kube::Error) -> Status {
    Status::new(ApiFailure::of(&error).into(), clipped(api_message(&error)))
}

impl From<ApiFailure> for Code {
    fn from(failure: ApiFailure) -> Self {
        match failure {
            ApiFailure::Invalid => Self::InvalidArgument,
            ApiFailure::Unauthenticated => Self::Unauthenticated,
            ApiFailure::Forbidden => Self::PermissionDenied,
            ApiFailure::NotFound => Self::NotFound,
            ApiFailure::Conflict => Self::Aborted,
            ApiFailure::Unavailable => Self::Unavailable,
        }
    }
}

impl From<ReviewError> for Status {
    fn from(error: ReviewError) -> Self {
        match error {
            ReviewError::Malformed(_) => Self::internal(error.to_string()),
            ReviewError::Unanswered(_) => Self::unavailable(error.to_string()),
        }
    }
}
