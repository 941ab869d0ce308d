//! AnalysisTemplates as gates, one for each metric.

use std::{collections::VecDeque, ptr};

use tranche_core::gates::{GateSpec, MetricSpec};

use super::{arguments::Arguments, job, metric, providers};
use crate::{
    input::{Field, Inputs, Source},
    output::plan::{self, unsupported},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timing {
    /// The rollout waits for it.
    Step,
    /// It runs beside the steps.
    Background,
}

/// The gates for an analysis that a Rollout asks for.
pub(super) fn gates(analysis: &Field, timing: Timing, inputs: &Inputs) -> Vec<GateSpec> {
    if !analysis.has_content() {
        return Vec::new();
    }
    // Only the arguments that a metric uses matter.
    analysis.skip(&["args"]);
    let references = analysis.get("templates").items();
    if references.is_empty() {
        analysis.get("templates").error("needs at least one template");
    }
    let templates = with_nested(references, inputs);
    let arguments = Arguments::new(analysis, &templates, inputs);
    let metrics = templates.iter().flat_map(|spec| spec.get("metrics").items());
    metrics.map(|metric| gate(&metric, timing, &arguments, inputs)).collect()
}

/// The templates, and those that they name in turn. Each is taken once, so a circle ends.
fn with_nested<'a>(references: Vec<Field<'a>>, inputs: &'a Inputs) -> Vec<Field<'a>> {
    let (mut templates, mut waiting) = (Vec::<Field>::new(), VecDeque::from(references));
    let Some(rollout) = waiting.front().map(|reference| reference.source) else { return templates };
    while let Some(reference) = waiting.pop_front() {
        let Some(spec) = template(&reference, rollout, inputs) else { continue };
        if !templates.iter().any(|known| ptr::eq(known.source, spec.source)) {
            waiting.extend(spec.get("templates").items());
            templates.push(spec);
        }
    }
    templates
}

/// The `spec` of the template that is meant.
fn template<'a>(reference: &Field, rollout: &Source, inputs: &'a Inputs) -> Option<Field<'a>> {
    let kind = if reference.get("clusterScope").is_true() { "ClusterAnalysisTemplate" } else { "AnalysisTemplate" };
    let name = reference.get("templateName").required()?.text()?;
    let Some(source) = inputs.find(kind, name, rollout) else {
        return reference.fail(format!("{kind} {name} is not in the files; add it with another -f FILE"));
    };
    inputs.expand_by(source.value.to_string().len(), reference)?;
    let template = source.open();
    template.skip(&["metadata"]);
    let spec = template.get("spec");
    spec.skip(&["args"]);
    if !spec.get("metrics").has_content() && !spec.get("templates").has_content() {
        spec.get("metrics").error("needs at least one metric");
    }
    Some(spec)
}

fn gate(metric: &Field, timing: Timing, arguments: &Arguments, inputs: &Inputs) -> GateSpec {
    let name = metric.get("name").text().unwrap_or("analysis");
    let provider = metric.get("provider");
    let reading = |source: Option<MetricSpec>| {
        let spec = metric::convert(metric, source, timing, arguments)?;
        Some(GateSpec { metric: Some(spec.into()), ..plan::named(name) })
    };
    let check = match provider.entries().as_slice() {
        [("prometheus", settings)] => reading(providers::prometheus(settings, arguments)),
        [("web", settings)] => reading(providers::web(settings, arguments)),
        [("datadog", settings)] => reading(providers::datadog(settings, arguments, inputs)),
        [("job", settings)] => job::convert(metric, settings, timing, arguments)
            .map(|spec| GateSpec { pod: Some(spec.into()), ..plan::named(name) }),
        [(_, settings)] => unsupported(settings, "only the prometheus, web, datadog and job providers are supported"),
        _ => provider.fail("needs exactly one provider"),
    };
    check.unwrap_or_else(|| {
        metric.take();
        plan::approval_for(name)
    })
}
