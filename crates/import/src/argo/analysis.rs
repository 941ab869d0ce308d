//! AnalysisTemplates as gates, one for each metric.

use tranche_core::gates::GateSpec;

use super::{arguments::Arguments, job, prometheus};
use crate::{
    input::{Field, Inputs},
    output::plan,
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
    let templates: Vec<Field> = references.iter().filter_map(|reference| template(reference, inputs)).collect();
    let arguments = Arguments::new(analysis, &templates, inputs);
    let mut gates = Vec::new();
    for spec in &templates {
        for nested in spec.get("templates").items() {
            let name = nested.get("templateName").text().unwrap_or_default();
            nested.lose(format!("a template inside a template is not read, so an approval takes the place of {name}"));
            gates.push(approval_for(name));
        }
        gates.extend(spec.get("metrics").items().iter().map(|metric| gate(metric, timing, &arguments)));
    }
    gates
}

/// The `spec` of the template that is meant.
fn template<'a>(reference: &Field, inputs: &'a Inputs) -> Option<Field<'a>> {
    let kind = if reference.get("clusterScope").is_true() { "ClusterAnalysisTemplate" } else { "AnalysisTemplate" };
    let name = reference.get("templateName").required()?.text()?;
    let Some(source) = inputs.find(kind, name, reference.source) else {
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

fn gate(metric: &Field, timing: Timing, arguments: &Arguments) -> GateSpec {
    let name = metric.get("name").text().unwrap_or("analysis");
    let provider = metric.get("provider");
    let check = match provider.entries().as_slice() {
        [("prometheus", settings)] => prometheus::convert(metric, settings, timing, arguments)
            .map(|spec| GateSpec { metric: Some(spec.into()), ..plan::named(name) }),
        [("job", settings)] => job::convert(metric, settings, timing, arguments)
            .map(|spec| GateSpec { pod: Some(spec.into()), ..plan::named(name) }),
        [(_, settings)] => unsupported(settings, "only the prometheus and job providers are supported"),
        _ => provider.fail("needs exactly one provider"),
    };
    // A check that cannot run has not passed, so someone has to make it.
    check.unwrap_or_else(|| {
        metric.take();
        approval_for(name)
    })
}

fn approval_for(name: &str) -> GateSpec {
    GateSpec { name: plan::named(name).name, ..plan::approval() }
}

/// Gives up the metric that `field` is part of.
pub(super) fn unsupported<T>(field: &Field, cause: &str) -> Option<T> {
    field.lose(format!("{cause}, so an approval takes the place of this metric"));
    None
}
