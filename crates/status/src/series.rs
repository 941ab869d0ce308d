//! A metric with one series for each plan.

use std::{fmt, sync::Arc};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric},
    metrics::{MetricType, gauge::ConstGauge},
};
use tranche_runtime::Packed;

use crate::board::Board;

const HELP: &str = "When the plan came to stand in this state for this reason, in Unix time.";

pub(crate) struct PlanSeries(pub(crate) Arc<Board>);

impl fmt::Debug for PlanSeries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PlanSeries")
    }
}

impl Collector for PlanSeries {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        // They are unpacked outside the lock, so that a scrape holds up no status.
        let statuses: Vec<Arc<Packed<_>>> = self.0.feed.read(|all| all.values().cloned().collect());
        let mut family = encoder.encode_descriptor("plan_since_seconds", HELP, None, MetricType::Gauge)?;
        for status in statuses.iter().map(|status| status.get()) {
            let (state, reason) =
                (status.state().label(), status.waiting.as_ref().map_or("RolledOut", |it| &it.reason));
            let labels =
                [("namespace", &*status.namespace), ("plan", &status.name), ("state", &state), ("reason", reason)];
            ConstGauge::new(status.since.unwrap_or_default().seconds).encode(family.encode_family(&labels)?)?;
        }
        Ok(())
    }
}
