//! Prometheus metrics. Labels are static strings, so their number is bounded by the code, unless a collector has its own.

use std::sync::LazyLock;

use parking_lot::Mutex;
use prometheus_client::{
    collector::Collector,
    encoding::text::encode,
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::{Metric, Registry},
};

pub type Labels<const N: usize> = [(&'static str, &'static str); N];
pub type Counters<const N: usize> = LazyLock<Family<Labels<N>, Counter>>;
pub type Gauges<const N: usize> = LazyLock<Family<Labels<N>, Gauge>>;

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(|| Mutex::new(Registry::with_prefix("tranche")));

pub fn register<M: Metric + Clone + Default>(name: &str, help: &str) -> M {
    register_as(name, help, M::default())
}

pub fn register_as<M: Metric + Clone>(name: &str, help: &str, metric: M) -> M {
    REGISTRY.lock().register(name, help, metric.clone());
    metric
}

/// For series that are worked out at each scrape.
pub fn register_collector(collector: impl Collector) {
    REGISTRY.lock().register_collector(Box::new(collector));
}

pub(crate) fn render() -> String {
    let mut text = String::new();
    encode(&mut text, &REGISTRY.lock()).ok();
    text
}
