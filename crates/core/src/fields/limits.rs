//! How large a plan may be. docs/plans.md states each of these.

use std::time::Duration;

use super::Period;

/// Leaves room for `-<number>` in a rollout's name, which must fit in a label's 63 characters.
pub const MAX_PLAN_NAME: usize = 52;
pub(crate) const MAX_NAMESPACE: usize = 63;
pub(crate) const MAX_WORKLOAD_NAME: usize = 253;
pub(crate) const MAX_SERVICE_NAME: usize = 63;
pub(crate) const MAX_GATE_NAME: usize = 63;
pub(crate) const MAX_RELEASE: usize = 253;
pub const MAX_MEMBERS: usize = 20;
pub(crate) const MAX_WAVE: u32 = 20;
pub(crate) const MAX_GATHER: Period = Period::from_secs(600);
pub(crate) const MAX_BATCHES: usize = 50;
pub(crate) const MAX_GATES_IN_LIST: usize = 10;
pub(crate) const MAX_GATES: usize = 100;
pub(crate) const MAX_NOTIFY: usize = 10;
pub(crate) const MAX_HISTORY: u32 = 100;
pub(crate) const MAX_HISTORY_DAYS: u32 = 3650;
pub(crate) const MAX_HISTORY_BY_AGE: usize = 500;
pub(crate) const MAX_COUNT: u32 = 1_000_000;
pub(crate) const MAX_PERIOD: Duration = Duration::from_secs(30 * 24 * 3600);

/// Admission asks for the author's right to each, and has a budget for such questions.
pub(crate) const MAX_ROUTES: usize = 8;
pub(crate) const MAX_STEERED: usize = 8;
pub(crate) const MAX_HEADER_MATCHES: usize = 8;
pub(crate) const MAX_HEADER_NAME: usize = 256;
pub(crate) const MAX_HEADER_VALUE: usize = 1024;
pub(crate) const MAX_SETTLE: Period = Period::from_secs(3600);

/// Any other list or map of a check: env, headers, labels and so on.
pub(crate) const MAX_LIST: usize = 100;
pub const MAX_IMAGE: usize = 512;
pub(crate) const MAX_RETRIES: u32 = 20;
pub(crate) const MAX_REQUEST_TIME: Period = Period::from_secs(3600);
pub(crate) const MAX_JSON_PATH: usize = 256;
pub(crate) const MAX_DATADOG_QUERIES: usize = 10;
/// A `Rollout` holds a copy, a pod template and every gate's result, and etcd takes 1.5 MiB.
pub(crate) const MAX_SPEC_BYTES: usize = 128 * 1024;

pub(crate) const MAX_APPROVALS: u32 = 10;
pub(crate) const MAX_GROUPS: usize = 10;
pub(crate) const MAX_GROUP_NAME: usize = 253;
/// Of `allow`, and of `deny`.
pub(crate) const MAX_WINDOWS: usize = 50;
/// It is a part of the ids of the policy's gates.
pub(crate) const MAX_POLICY_NAME: usize = 40;
/// How many may cover one plan.
pub(crate) const MAX_POLICIES: usize = 10;
pub(crate) const MAX_SELECTOR_TERMS: usize = 20;
