//! What every Tranche service needs to run: serving, logs, shutdown, and ways to follow the cluster and each other.

mod collections;
mod environment;
mod grpc;
mod kubernetes;
pub mod metrics;
mod outbound;
mod process;
mod proxy;
mod tasks;
mod tls;

pub use collections::{
    feed::{Batch, Feed, Subscription, Urgency},
    fingerprint::fingerprint,
    locks::Locks,
    packed::Packed,
    queue::{Outcome, Queue, backoff},
};
pub use environment::{Environment, Installation, outages::Outages};
pub use grpc::{
    MAX_REQUEST_BYTES,
    auth::Caller,
    link::{Connection, Link, Socket, dial_tcp, follow},
    request::{check_scope, page, page_size, plan_key},
    server::{Endpoint, Listener, ServeError},
    status::kube_status,
    workloads::{WorkloadKey, Workloads},
};
pub use kubernetes::{
    config::{ClusterArgs, ConnectError},
    errors::{ApiFailure, api_message, is_conflict, is_gone, is_not_found},
    mirror::{Change, Key, Mirror, Record, Sighting},
    params::{create_as, delete_within, only, patch_as},
    projection::{OnlyMetadata, Projection, Whole, project_metadata},
    reviews::Right,
    watch::{Event, list_matching, watch_named},
};
pub use outbound::{Answer, Exchange, Outbound, OutboundArgs, OutboundError};
pub use process::{HostingArgs, LeaseArgs, Process, ProcessError, ServiceArgs, logs::LogArgs};
pub use tasks::{Fault, Tasks, termination};
pub use tls::{Credentials, secret_text};
