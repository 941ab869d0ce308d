//! The text of a MetricTemplate's query.
//!
//! In Flagger the workload has only the new pods, so its name selects them. Here it has both versions. A query that
//! went on using the name would average a bad version away, so each use is rewritten, or the metric is given up.

use std::collections::BTreeMap;

use regex::{Captures, Regex};
use tranche_core::fields::Period;

use super::Canary;
use crate::{
    input::Field,
    output::plan::{self, unsupported},
};

/// Labels that name a workload, on series that its own pods give.
const WORKLOAD_LABELS: &str = "destination_workload|destination_app|deployment|workload|app|app_kubernetes_io_name";
/// What marks the series of a client, or of kube-state-metrics.
const BY_OTHERS: &str = r#"reporter\s*=~?\s*["']source|direction\s*=~?\s*["']outbound|\bkube_deployment_"#;
/// Stands where the query had `{{ target }}`, until that use is understood. No name has this character.
const TARGET: &str = "\u{1}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Promql,
    Datadog,
}

/// What a query's `{{ ... }}` can say.
pub(super) struct Model<'a> {
    pub(super) canary: &'a Canary<'a>,
    pub(super) window: Period,
    pub(super) variables: BTreeMap<String, String>,
}

impl Model<'_> {
    pub(super) fn fill_in(&self, field: &Field, language: Language) -> Option<String> {
        let (text, name) = (self.expand(field)?, self.canary.target);
        let target = format!("(?:{TARGET}|{})", regex::escape(name));
        let text = match language {
            Language::Promql => self.select_new_pods(field, &text, &target)?,
            Language::Datadog => {
                let tag = Regex::new(&format!(r"\bkube_deployment:{target}(\s*[,}}]|\s+AND\b)")).ok()?;
                tag.replace_all(&text, "kube_replica_set:$${workload}-$${newHash}$1").into_owned()
            }
        };
        let text = text.replace(&format!("{TARGET}-canary"), &format!("{name}-canary"));
        if [TARGET, name, self.canary.service].iter().any(|name| text.contains(&format!("{name}-primary"))) {
            return unsupported(field, "there is no primary workload or Service; see whether `compare` suits it");
        }
        if text.contains(TARGET) {
            return unsupported(
                field,
                "{{ target }} would select the stable pods too, where ${newPods} should be used",
            );
        }
        if !["${newPods}", "${newHash}", "-canary"].iter().any(|mark| text.contains(mark)) {
            let selector = match language {
                Language::Promql => "${newPods}",
                Language::Datadog => "kube_replica_set:${workload}-${newHash}",
            };
            field.note(format!("does not name the new pods; if it should read them alone, select by {selector}"));
        } else if self.has_wide_selector(&text) {
            return unsupported(field, "one part of it would read the new pods, and another the stable ones too");
        }
        Some(text.trim().to_owned())
    }

    /// A matcher for them. `label` is what a Prometheus commonly calls a pod's name for this metric.
    pub(super) fn new_pods(&self, origin: &Field, label: &str) -> String {
        let label = self.canary.inputs.flags.parameter("podLabel").unwrap_or_else(|| {
            origin.note(format!("selects the new pods by the label `{label}`; name another with -p podLabel=LABEL"));
            label
        });
        format!("{}=~\"${{newPods}}\"", plan::literal(label))
    }

    /// Whether some `{...}` names the workload, and does not keep to its new pods.
    fn has_wide_selector(&self, text: &str) -> bool {
        let text = text
            .replace("${newPods}", "-canary")
            .replace("${workload}-${newHash}", "-canary")
            .replace("${namespace}", "");
        let mut selectors = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        selectors.any(|selector| selector.contains(self.canary.target) && !selector.contains("-canary"))
    }

    fn select_new_pods(&self, field: &Field, text: &str, target: &str) -> Option<String> {
        let by_name = Regex::new(&format!(r#"\b(\w*pod\w*)\s*=~\s*["']\^?{target}-?[\[(.\\][^"']*["']"#)).ok()?;
        let by_workload = Regex::new(&format!(r#"\b({WORKLOAD_LABELS})\s*=~?\s*["']{target}["']"#)).ok()?;
        let text = by_name.replace_all(text, |found: &Captures| match found[0].contains("primary") {
            true => found[0].to_owned(),
            false => format!("{}=~\"${{newPods}}\"", &found[1]),
        });
        if by_workload.is_match(&text) && Regex::new(BY_OTHERS).ok()?.is_match(&text) {
            return unsupported(field, "other pods report these series, and do not say which version they saw");
        }
        let narrowed =
            |found: &Captures| format!("{}=\"{}\",{}", &found[1], self.canary.target, self.new_pods(field, "pod"));
        Some(by_workload.replace_all(&text, narrowed).into_owned())
    }

    fn expand(&self, field: &Field) -> Option<String> {
        let (mut done, mut rest) = (String::new(), field.text()?);
        while let Some((before, after)) = rest.split_once("{{") {
            let (action, after) = after.split_once("}}").or_else(|| field.fail("has a `{{` with no `}}`"))?;
            let value = self.value_of(action.trim_matches([' ', '-']), field)?;
            self.canary.inputs.expand_by(value.len(), field)?;
            done.extend([plan::literal(before), value]);
            rest = after;
        }
        Some(done + &plan::literal(rest))
    }

    fn value_of(&self, action: &str, field: &Field) -> Option<String> {
        let Canary { spec, metadata, service, .. } = self.canary;
        let named = |reference: &str| spec.get(reference).get("name").text().unwrap_or(self.canary.target).to_owned();
        Some(match action {
            "target" => TARGET.to_owned(),
            "namespace" => metadata.namespace.clone().unwrap_or_else(|| "${namespace}".to_owned()),
            "name" => metadata.name.clone(),
            "service" => plan::literal(service),
            "interval" => self.window.to_string(),
            "ingress" => plan::literal(&named("ingressRef")),
            "route" => plan::literal(&named("routeRef")),
            _ => match action.strip_prefix("variables.").map(|name| (name, self.variables.get(name))) {
                Some((_, Some(value))) => plan::literal(value),
                Some((name, None)) => {
                    return field.fail(format!("uses {name}, which the metric's `templateVariables` lack"));
                }
                None => {
                    return unsupported(field, &format!("`{action:.40}` is more of Go's templates than is read here"));
                }
            },
        })
    }
}
