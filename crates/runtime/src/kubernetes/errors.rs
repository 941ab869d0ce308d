//! Reading the API server's errors.

/// Why a request failed, as far as a caller can act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApiFailure {
    Invalid,
    Unauthenticated,
    Forbidden,
    NotFound,
    Conflict,
    /// There was no verdict, so a write may have landed.
    Unavailable,
}

impl ApiFailure {
    pub fn of(error: &kube::Error) -> Self {
        let kube::Error::Api(status) = error else { return Self::Unavailable };
        match status.code {
            400 | 413 | 422 => Self::Invalid,
            401 => Self::Unauthenticated,
            403 => Self::Forbidden,
            404 => Self::NotFound,
            409 => Self::Conflict,
            _ => Self::Unavailable,
        }
    }
}

/// What the API server said, without kube's dump of the whole reply.
pub fn api_message(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => status.message.trim().to_owned(),
        // Its own words are only "client error (Connect)".
        kube::Error::Service(error) => {
            let causes = std::iter::successors(error.source(), |cause| (*cause).source());
            causes
                .fold(error.to_string(), |text, cause| format!("{text}: {cause}"))
                .replace("tunnel error", "at the proxy")
        }
        other => other.to_string(),
    }
}

pub fn is_not_found(error: &kube::Error) -> bool {
    ApiFailure::of(error) == ApiFailure::NotFound
}

pub fn is_conflict(error: &kube::Error) -> bool {
    ApiFailure::of(error) == ApiFailure::Conflict
}

/// For a deletion by UID alone, where a conflict means that another object has the name.
pub fn is_gone(error: &kube::Error) -> bool {
    is_not_found(error) || is_conflict(error)
}
