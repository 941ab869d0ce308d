//! How large a plan may be. docs/plans.md states each of these.

use std::time::Duration;

/// Leaves room for `-<number>` in a rollout's name, which must fit in a label's 63 characters.
pub(crate) const MAX_PLAN_NAME: usize = 52;
pub(crate) const MAX_NAMESPACE: usize = 63;
pub(crate) const MAX_WORKLOAD_NAME: usize = 253;
pub(crate) const MAX_GATE_NAME: usize = 63;
pub(crate) const MAX_RELEASE: usize = 253;
pub(crate) const MAX_BATCHES: usize = 50;
pub(crate) const MAX_GATES_IN_LIST: usize = 10;
pub(crate) const MAX_GATES: usize = 100;
pub(crate) const MAX_HISTORY: u32 = 100;
pub(crate) const MAX_COUNT: u32 = 1_000_000;
pub(crate) const MAX_PERIOD: Duration = Duration::from_secs(30 * 24 * 3600);
