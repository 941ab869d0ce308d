//! What every Tranche service needs to run: serving, logs, shutdown, and ways to follow the cluster and each other.

mod auth;
mod environment;
mod feed;
mod kubernetes;
mod link;
mod logs;
pub mod metrics;
mod mirror;
mod outbound;
mod page;
mod process;
mod queue;
mod server;
mod tasks;
mod tls;
mod workloads;

pub use auth::{Caller, Right};
pub use environment::{Environment, Installation};
pub use feed::{Batch, Feed, Subscription};
pub use kubernetes::{ClusterArgs, ConnectError, api_message, is_conflict, is_not_found, kube_status, watch};
pub use link::{Connection, Link, Socket, dial_tcp, follow};
pub use logs::LogArgs;
pub use mirror::{Change, Key, Mirror, Record, Sighting};
pub use outbound::{Exchange, Outbound, OutboundArgs, OutboundError};
pub use page::{check_scope, page, page_size};
pub use process::{HostingArgs, LeaseArgs, Process, ProcessError, ServiceArgs};
pub use queue::{Outcome, Queue, backoff};
pub use server::{Endpoint, Listener, MAX_REQUEST_BYTES, ServeError};
pub use tasks::{Fault, Tasks, termination};
pub use tls::{Credentials, secret_text};
pub use workloads::{WorkloadKey, Workloads};
