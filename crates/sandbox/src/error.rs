use std::{io, path::PathBuf, process::ExitStatus};

/// Why a sandbox could not start, or a program could not be installed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot {action}")]
    Io { action: String, source: io::Error },

    #[error("{program} ended ({status}). Its log ends with:\n{log}")]
    Exited { program: String, status: ExitStatus, log: String },

    #[error("timed out waiting for {goal}: {cause}\nThe log of {program} ends with:\n{log}")]
    TimedOut { goal: String, cause: String, program: String, log: String },

    #[error("cannot install {specs}: none of micromamba, mamba, conda and python3 is on PATH")]
    NoInstaller { specs: String },

    #[error("there is nowhere to keep programs: set TRANCHE_CACHE or HOME")]
    NoCache,

    #[error("cannot install into {0}: it holds files that Tranche did not put there")]
    PrefixInUse(PathBuf),

    #[error("{program} is missing from {prefix}: delete that directory to install it again")]
    DamagedInstall { program: &'static str, prefix: PathBuf },

    #[error("cannot generate certificates")]
    Certificates(#[from] rcgen::Error),

    #[error("cannot load the sandbox's kubeconfig")]
    Kubeconfig(#[source] Box<kube::config::KubeconfigError>),

    #[error("a request to the sandbox failed")]
    Kubernetes(#[source] Box<kube::Error>),
}

impl From<kube::config::KubeconfigError> for Error {
    fn from(error: kube::config::KubeconfigError) -> Self {
        Self::Kubeconfig(Box::new(error))
    }
}

impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        Self::Kubernetes(Box::new(error))
    }
}

/// Names the action behind an I/O error, which by itself carries no path.
pub(crate) trait IoContext<T> {
    fn trying_to(self, action: impl ToString) -> Result<T, Error>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn trying_to(self, action: impl ToString) -> Result<T, Error> {
        self.map_err(|source| Error::Io { action: action.to_string(), source })
    }
}
