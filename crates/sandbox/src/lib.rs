//! A throwaway Kubernetes cluster: a real etcd, API server and controller manager, run as
//! unprivileged child processes on loopback ports, and a simulated kubelet.
//!
//! # Pod behaviour
//!
//! No container runs. A pod is ready at once and stops at once, unless its annotations say
//! otherwise. They are read live, so they can be changed on a running pod.
//!
//! | Annotation | Value | Effect |
//! |---|---|---|
//! | `sandbox.tranche.dev/start-after` | `500ms` | Ready only this long after it was first seen |
//! | `sandbox.tranche.dev/stop-after` | `2s` | Terminating for this long, whatever its grace period |
//! | `sandbox.tranche.dev/state` | `ready`, `unready`, `crashing`, `unpullable` | Stays in that state |
//! | `sandbox.tranche.dev/state` | `lost` | As on a node that has died: not ready, and it never finishes stopping |
//!
//! A ConfigMap named `sandbox` maps image tags to states, as in `v1: crashing`. It governs pods
//! in its namespace whose first container has that tag, if they have no `state` annotation and
//! are not ready yet. Every pod created after a write to it sees that write.
//!
//! A value that does not parse leaves the pod waiting with `CreateContainerConfigError`.

mod control_plane;
mod credentials;
mod error;
mod kubelet;
mod process;
mod programs;
mod readiness;
mod sandbox;
mod scratch;

pub use control_plane::REAL_SCHEDULER;
pub use error::Error;
pub use programs::{Program, install, locate};
pub use sandbox::Sandbox;
