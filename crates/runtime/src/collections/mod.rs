//! Queues, feeds and caches that know nothing of Kubernetes.

pub(crate) mod cache;
pub(crate) mod feed;
pub(crate) mod fingerprint;
pub(crate) mod locks;
pub(crate) mod packed;
pub(crate) mod queue;
