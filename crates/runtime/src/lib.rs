//! What every Tranche service needs to run: serving, logs, shutdown, and ways to follow the cluster and each other.

mod feed;
mod kubernetes;
mod link;
mod logs;
mod mirror;
mod outbound;
mod page;
mod process;
mod queue;
mod server;
mod tasks;
mod workloads;

pub use feed::{Batch, Feed, Subscription};
pub use kubernetes::{ClusterArgs, ConnectError, api_message, is_conflict, is_not_found, kube_status, watch};
pub use link::{Link, follow};
pub use logs::LogArgs;
pub use mirror::{Change, Key, Mirror, Record, Sighting};
pub use outbound::{Exchange, Outbound, OutboundArgs, OutboundError};
pub use page::{check_scope, page, page_size};
pub use process::{LeaseArgs, Process, ProcessError, ServiceArgs};
pub use queue::{Outcome, Queue, backoff};
pub use server::{Endpoint, Listener, MAX_REQUEST_BYTES, ServeError};
pub use tasks::{Fault, Tasks, termination};
pub use workloads::{WorkloadKey, Workloads};
