//! What the scheduler counts.

use std::sync::LazyLock;

use tranche_runtime::metrics::{Counters, Gauges, register};

pub(crate) static ROLE: Gauges<1> =
    LazyLock::new(|| register("scheduler_role", "1 for the role that this scheduler has"));
pub(crate) static FINISHED: Counters<1> = LazyLock::new(|| register("rollouts_finished", "Rollouts that have ended"));
pub(crate) static TURNS: Counters<1> =
    LazyLock::new(|| register("scheduler_turns", "Times that a plan or workload was worked on"));

pub(crate) fn set_leading(is_leading: bool) {
    ROLE.get_or_create(&[("role", "leader")]).set(is_leading.into());
    ROLE.get_or_create(&[("role", "standby")]).set((!is_leading).into());
}
