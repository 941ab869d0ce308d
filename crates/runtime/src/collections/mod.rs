//! Queues, feeds and caches that know nothing of Kubernetes.

pub(crate) mod cache;
pub(crate) mod feed;
pub(crate) mod packed;
pub(crate) mod queue;
