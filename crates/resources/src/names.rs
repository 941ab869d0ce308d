//! Labels, annotations and object names. They are stored in clusters, so none may change.

pub use tranche_core::manifest::{API_VERSION, PLAN_KIND};

/// On a workload, puts it under the hold policy. On a rollout, or a ReplicaSet that we are steering, names its plan.
pub const PLAN_LABEL: &str = "tranche.dev/plan";
pub const HOLD_LABEL: &str = "tranche.dev/hold";
/// The hold puts it on a held workload or an unreleased ReplicaSet that is created as from a backup.
pub const BACKUP_LABEL: &str = "tranche.dev/from-backup";
/// On a held StatefulSet or DaemonSet, how far the hold lets its controller go.
pub const PARTITION_LABEL: &str = "tranche.dev/partition";
/// The UID of the rollout that put a workload's stable template back.
pub const RESTORED_ANNOTATION: &str = "tranche.dev/restored-by";
/// Marks a workload that `delete --reap` has begun on. No sweep removes it.
pub const REAP_LABEL: &str = "tranche.dev/reap";
/// Lets gates and notifications read a Secret.
pub const SECRET_LABEL: &str = "tranche.dev/secret";
pub const CLAIM_ANNOTATION: &str = "tranche.dev/claim";
pub const RELEASE_ANNOTATION: &str = "tranche.dev/release";
pub const NUDGE_ANNOTATION: &str = "tranche.dev/nudge";
/// On a Service, the `pod-template-hash` that admission adds to its selector, or `all` for none.
pub const SERVE_LABEL: &str = "tranche.dev/serve";
/// Beside it, on a preview Service. Its EndpointSlices inherit both.
pub const PREVIEW_LABEL: &str = "tranche.dev/preview";
/// Beside it, whose traffic it is, in JSON.
pub const TRAFFIC_ANNOTATION: &str = "tranche.dev/traffic";
/// Puts a route under admission, for as long as one of its annotations asks for a shift.
pub const SPLIT_LABEL: &str = "tranche.dev/split";
/// On a copy of a ConfigMap, the kind of the workload that it is for.
pub const COPY_LABEL: &str = "tranche.dev/copy";
/// Beside it, that workload's name, and the original's.
pub const COPY_FOR_ANNOTATION: &str = "tranche.dev/copy-for";
pub const COPY_OF_ANNOTATION: &str = "tranche.dev/copy-of";
/// Beside those, the Helm release that the original belongs to, which it needs again if it is made from the copy.
pub const COPY_RELEASE_ANNOTATION: &str = "tranche.dev/copy-of-release";
/// On a ConfigMap that is being put back: its `managedFields` from before.
pub const OWNERS_ANNOTATION: &str = "tranche.dev/owners";
/// On a plan that Tranche keeps for a workload, it is [`MANAGER`].
pub const MANAGED_BY_LABEL: &str = "app.kubernetes.io/managed-by";
/// Helm's own.
pub const HELM_RELEASE_ANNOTATION: &str = "meta.helm.sh/release-name";

pub const ROLLOUT_KIND: &str = "Rollout";
pub const HOLD_POLICY: &str = "tranche-hold";
/// The admission policy for `enforce`, and its binding, which the scheduler keeps.
pub const ENFORCE_POLICY: &str = "tranche-enforce";
/// The ConfigMap beside the Lease that holds every freeze.
pub const FREEZES_MAP: &str = "tranche-freezes";
pub const LEASE: &str = "tranche-scheduler";
pub const DEFAULT_LEASE_NAMESPACE: &str = "tranche-system";

/// The field manager for what is ours.
pub const MANAGER: &str = "tranche";
/// The field manager for what is a user's, such as an image. Its entry is dropped afterwards.
pub const GUEST_MANAGER: &str = "tranche-guest";

/// The names of an installation's Services and service accounts.
pub const SCHEDULER: &str = "tranche-scheduler";
pub const EXECUTOR: &str = "tranche-executor";
pub const STATUS: &str = "tranche-status";
pub const TLS_SECRET: &str = "tranche-tls";
/// Holds the CA's key, which only the executor may read.
pub const AUTHORITY_SECRET: &str = "tranche-authority";
/// Holds the key for the digests of Secrets.
pub const DIGEST_KEY_SECRET: &str = "tranche-digest-key";
/// Publishes the CA's certificate to clients.
pub const AUTHORITY_MAP: &str = "tranche-ca";
/// A ClusterRole that every user may read, and whose annotation says where the installation is.
pub const DISCOVERY_ROLE: &str = "tranche-discovery";
pub const NAMESPACE_ANNOTATION: &str = "tranche.dev/namespace";
/// The audience of tokens that are good for Tranche and for nothing else.
pub const AUDIENCE: &str = tranche_core::checks::TOKEN_AUDIENCE;
