//! The annotations by which the Deployment controller steers its sets.

pub(crate) const DESIRED_REPLICAS: &str = "deployment.kubernetes.io/desired-replicas";
pub(crate) const MAX_REPLICAS: &str = "deployment.kubernetes.io/max-replicas";
pub(crate) const REVISION: &str = "deployment.kubernetes.io/revision";
