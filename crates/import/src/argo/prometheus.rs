//! A metric with the `prometheus` provider as a `metric` gate.

use tranche_core::{fields::Number, gates::MetricSpec, requests::Header};

use super::{
    analysis::{Timing, unsupported},
    arguments::Arguments,
    condition::Bounds,
};
use crate::input::Field;

const ARGO_HASH_LABEL: &str = "rollouts_pod_template_hash";
const HASH_LABEL: &str = "pod_template_hash";
const NOT_A_RANGE: &str = "only comparisons of the result with numbers that make one range are supported";

pub(super) fn convert(metric: &Field, settings: &Field, timing: Timing, arguments: &Arguments) -> Option<MetricSpec> {
    for key in ["rangeQuery", "authentication"] {
        if settings.get(key).has_content() {
            return unsupported(&settings.get(key), "a metric gate cannot do this");
        }
    }
    settings.get("insecure").lose_if_used("certificates are always verified; add `caFrom` to the gate");
    let mut count = arguments.count(&metric.get("count")).filter(|count| count.0 > 0);
    // In `during`, a count would hold the rollout up, which Argo's does not.
    if timing == Timing::Background && count.take().is_some() {
        metric.get("count").note("is left out, since a `during` check reads for as long as the rollout runs");
    }
    let (address, query) =
        (arguments.text_or_secret(&settings.get("address")), query(&settings.get("query"), arguments));
    let Bounds { min, max } = bounds(metric, arguments)?;
    let (address, address_from) = address?;
    Some(MetricSpec {
        address,
        address_from,
        headers: settings.get("headers").items().iter().map(|it| header(it, arguments)).collect::<Option<_>>()?,
        query: query?,
        min: min.map(Number),
        max: max.map(Number),
        every: arguments.period(&metric.get("interval")),
        count,
        failure_limit: arguments.count(&metric.get("failureLimit")),
        initial_delay: arguments.period(&metric.get("initialDelay")),
        timeout: arguments.period(&settings.get("timeout")),
        ..MetricSpec::default()
    })
}

fn query(field: &Field, arguments: &Arguments) -> Option<String> {
    let query = arguments.with_variables(field.required()?)?;
    if query.contains(ARGO_HASH_LABEL) {
        field.lose(format!(
            "only Argo's pods have {ARGO_HASH_LABEL}, so it becomes {HASH_LABEL}; see that it is scraped"
        ));
    }
    Some(query.replace(ARGO_HASH_LABEL, HASH_LABEL))
}

fn header(field: &Field, arguments: &Arguments) -> Option<Header> {
    let name = field.get("key").required()?.text()?.to_owned();
    let (value, value_from) = arguments.text_or_secret(&field.get("value"))?;
    Some(Header { name, value, value_from })
}

fn bounds(metric: &Field, arguments: &Arguments) -> Option<Bounds> {
    let (success, failure) = (metric.get("successCondition"), metric.get("failureCondition"));
    let mut ranges = Vec::new();
    if success.has_content() {
        let parsed = Bounds::of_success(&arguments.text(&success)?);
        let (good, passes_without_data) = parsed.or_else(|| unsupported(&success, NOT_A_RANGE))?;
        if passes_without_data {
            success.lose("a reading with no data never passes; add `or vector(...)` to the query to give it a value");
        }
        ranges.push(good);
    }
    if failure.has_content() {
        ranges.push(Bounds::of_failure(&arguments.text(&failure)?).or_else(|| unsupported(&failure, NOT_A_RANGE))?);
    }
    if matches!(ranges[..], [good, not_bad] if good.and(not_bad) != not_bad) {
        failure.lose("there is no inconclusive result, so a value that meets neither condition fails");
    }
    ranges.into_iter().reduce(Bounds::and).or_else(|| unsupported(metric, "it has no condition to make bounds from"))
}
