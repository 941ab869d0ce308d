//! What the scheduler counts.

use std::sync::LazyLock;

use prometheus_client::metrics::{counter::Counter, family::Family, histogram::Histogram};
use strum::IntoEnumIterator;
use tranche_core::rollout::{Ending, Outcome, Phase, Rollout};
use tranche_runtime::metrics::{Counters, Gauges, Labels, register, register_as};

/// From ten seconds to a day.
const DURATIONS: [f64; 10] = [10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 14_400.0, 86_400.0];

pub(crate) static ROLE: Gauges<1> =
    LazyLock::new(|| register("scheduler_role", "1 for the role that this scheduler has"));
// These begin at zero, since Prometheus sees no increase in the sample with which a series appears.
static FINISHED: Counters<1> = LazyLock::new(|| {
    let family: Family<Labels<1>, Counter> = register("rollouts_finished", "Rollouts that have ended");
    Outcome::iter().for_each(|outcome| drop(family.get_or_create(&[("outcome", outcome.into())])));
    family
});
static SECONDS: LazyLock<Family<Labels<1>, Histogram>> = LazyLock::new(|| {
    let family: Family<Labels<1>, Histogram> = Family::new_with_constructor(|| Histogram::new(DURATIONS));
    [Phase::Complete, Phase::Failed].iter().for_each(|phase| drop(family.get_or_create(&[("phase", phase.into())])));
    register_as("rollout_seconds", "How long releases took, gates included", family)
});
pub(crate) static TURNS: Counters<1> =
    LazyLock::new(|| register("scheduler_turns", "Times that a plan or workload was worked on"));

pub(crate) fn set_leading(is_leading: bool) {
    LazyLock::force(&FINISHED);
    LazyLock::force(&SECONDS);
    ROLE.get_or_create(&[("role", "leader")]).set(is_leading.into());
    ROLE.get_or_create(&[("role", "standby")]).set((!is_leading).into());
}

pub(crate) fn count_ending(rollout: &Rollout, ending: &Ending) {
    FINISHED.get_or_create(&[("outcome", ending.outcome.into())]).inc();
    if rollout.is_gated() {
        let seconds = ending.time.duration_since(rollout.created).as_secs_f64().max(0.0);
        SECONDS.get_or_create(&[("phase", ending.outcome.phase().into())]).observe(seconds);
    }
}
