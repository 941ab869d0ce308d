//! A metric that reads a number as a `metric` gate, whatever its provider.

use tranche_core::{fields::Number, gates::MetricSpec};

use super::{
    analysis::Timing,
    arguments::Arguments,
    condition::{Bounds, take_subject},
};
use crate::{input::Field, output::plan::unsupported};

const NOT_A_RANGE: &str = "only comparisons of the result with numbers that make one range are supported";

/// `source` has the provider's part.
pub(super) fn convert(
    metric: &Field,
    source: Option<MetricSpec>,
    timing: Timing,
    arguments: &Arguments,
) -> Option<MetricSpec> {
    let mut count = arguments.count(&metric.get("count")).filter(|count| count.0 > 0);
    // In `during`, a count would hold the rollout up, which Argo's does not.
    if timing == Timing::Background && count.take().is_some() {
        metric.get("count").note("is left out, since a `during` check reads for as long as the rollout runs");
    }
    let mut source = source?;
    let Bounds { min, max } = bounds(metric, source.json.as_mut().map(|json| &mut json.path), arguments)?;
    Some(MetricSpec {
        min: min.map(Number),
        max: max.map(Number),
        every: arguments.period(&metric.get("interval")),
        count,
        failure_limit: arguments.count(&metric.get("failureLimit")),
        initial_delay: arguments.period(&metric.get("initialDelay")),
        ..source
    })
}

/// Conditions on one field of a JSON result, such as `result.rate`, move that field to the `path`.
fn bounds(metric: &Field, path: Option<&mut String>, arguments: &Arguments) -> Option<Bounds> {
    let (success, failure) = (metric.get("successCondition"), metric.get("failureCondition"));
    let text = |field: &Field| if field.has_content() { arguments.text(field) } else { Some(String::new()) };
    let mut conditions = [text(&success)?, text(&failure)?];
    if let Some(path) = path {
        path.push_str(&take_subject(&mut conditions));
    }
    let mut ranges = Vec::new();
    if success.has_content() {
        let parsed = Bounds::of_success(&conditions[0]);
        let (good, passes_without_data) = parsed.or_else(|| unsupported(&success, NOT_A_RANGE))?;
        if passes_without_data {
            success.lose("a reading with no data never passes; have the query give a value, as with `or vector(0)`");
        }
        ranges.push(good);
    }
    if failure.has_content() {
        ranges.push(Bounds::of_failure(&conditions[1]).or_else(|| unsupported(&failure, NOT_A_RANGE))?);
    }
    if matches!(ranges[..], [good, not_bad] if good.and(not_bad) != not_bad) {
        failure.lose("there is no inconclusive result, so a value that meets neither condition fails");
    }
    ranges.into_iter().reduce(Bounds::and).or_else(|| unsupported(metric, "it has no condition to make bounds from"))
}
