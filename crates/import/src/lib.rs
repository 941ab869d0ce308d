//! Turns other rollout tools' manifests into workloads and `RolloutPlan`s. It does no I/O.
//!
//! Each converter reads its object through a `Field`, which remembers what was read. Whatever is left unread at
//! the end is reported as a loss, so a field that no converter knows cannot vanish.

mod argo;
mod finding;
mod flagger;
mod input;
mod kruise;
mod kubevela;
mod openshift;
mod output;

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

pub use crate::finding::{Finding, Severity};
use crate::{
    input::{Inputs, Source},
    output::Converted,
};

/// The largest file, in bytes.
pub const MAX_BYTES: usize = 2 << 20;

/// A YAML or JSON file.
#[derive(Clone, Debug)]
pub struct File {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Values by the name of a Template's parameter, an Argo argument, a KubeVela revision or one of Flagger's settings.
    pub parameters: BTreeMap<String, String>,
    /// Images by `CONTAINER` or `WORKLOAD/CONTAINER`.
    pub images: BTreeMap<String, String>,
    /// Goes on without what Tranche cannot express.
    pub allow_lossy: bool,
}

#[derive(Clone, Debug)]
pub struct Imported {
    /// Workloads, plans and the objects that pass through, in the order of the files.
    pub objects: Vec<Value>,
    /// Notes, and the losses that were allowed.
    pub warnings: Vec<Finding>,
}

/// Neither form holds a tab or a control character, other than line breaks: those in the data are escaped.
impl Imported {
    pub fn to_yaml(&self) -> String {
        output::yaml(&self.objects)
    }

    /// A `List`.
    pub fn to_json(&self) -> String {
        output::json(&self.objects)
    }
}

/// Why nothing was imported.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", finding::summary(.problems))]
pub struct Refusal {
    /// The errors, and the losses that were not allowed.
    pub problems: Vec<Finding>,
}

/// Converts every rollout in the files, which may refer to each other.
pub fn import(files: &[File], options: &Options) -> Result<Imported, Refusal> {
    let inputs = Inputs::load(files, options).map_err(|problems| Refusal { problems })?;
    let conversions: Vec<Option<Converted>> = inputs.sources().iter().map(|source| convert(source, &inputs)).collect();
    let objects = assemble(inputs.sources(), &conversions);
    let mut findings: Vec<Finding> = inputs.sources().iter().flat_map(Source::findings).collect();
    if conversions.iter().all(Option::is_none) {
        findings.push(nothing_to_import(files, inputs.sources()));
    }
    // A conversion that stopped early has not had the chance to use its flags.
    if findings.iter().all(|finding| finding.severity != Severity::Error) {
        findings.extend(inputs.flags.findings());
    }
    let blocks = |finding: &Finding| match finding.severity {
        Severity::Error => true,
        Severity::Loss => !options.allow_lossy,
        Severity::Note => false,
    };
    let (problems, warnings): (Vec<_>, Vec<_>) = findings.into_iter().partition(blocks);
    if problems.is_empty() { Ok(Imported { objects, warnings }) } else { Err(Refusal { problems }) }
}

/// `None` for an object that is not a rollout.
fn convert(source: &Source, inputs: &Inputs) -> Option<Converted> {
    let converter = match (source.api_version(), source.kind()) {
        ("v1" | "apps.openshift.io/v1", "DeploymentConfig") => openshift::convert,
        ("argoproj.io/v1alpha1", "Rollout") => argo::convert,
        ("rollouts.kruise.io/v1alpha1" | "rollouts.kruise.io/v1beta1", "Rollout") => kruise::convert,
        ("flagger.app/v1beta1", "Canary") => flagger::convert,
        (version, "Canary") if version.starts_with("flagger.app/") => {
            source.report(Severity::Error, "apiVersion", format!("a Canary of {version} cannot be imported"));
            return Some(Converted::default());
        }
        ("standard.oam.dev/v1alpha1", "Rollout") => kubevela::convert_rollout,
        ("core.oam.dev/v1alpha2" | "core.oam.dev/v1beta1", "AppRollout") => kubevela::convert_app_rollout,
        ("core.oam.dev/v1beta1", "Application") if kubevela::has_rollout(source) => kubevela::convert_application,
        (version, kind @ ("DeploymentConfig" | "Rollout" | "AppRollout")) => {
            source.report(Severity::Error, "apiVersion", format!("a {kind} of {version} cannot be imported"));
            return Some(Converted::default());
        }
        _ => return None,
    };
    let root = source.open();
    Some(converter(&root, inputs).unwrap_or_else(|| {
        // What it did not reach is not a loss, but it must never stop without an error.
        root.take();
        if !inputs.sources().iter().any(Source::has_error) {
            root.error("is incomplete, and cannot be imported");
        }
        Converted::default()
    }))
}

fn assemble(sources: &[Source], conversions: &[Option<Converted>]) -> Vec<Value> {
    let replaced: Vec<_> = conversions.iter().flatten().filter_map(|converted| converted.replaced.as_ref()).collect();
    let (mut objects, mut names) = (Vec::new(), HashSet::new());
    for (source, conversion) in sources.iter().zip(conversions) {
        let made = match conversion {
            Some(converted) => converted.objects.clone(),
            None if source.is_opened() => Vec::new(),
            None => vec![output::pass_through(source, &replaced)],
        };
        for object in &made {
            let [kind, namespace, name] =
                [&object["kind"], &object["metadata"]["namespace"], &object["metadata"]["name"]]
                    .map(|value| value.as_str().unwrap_or_default().to_owned());
            if matches!(&*kind, "Deployment" | "RolloutPlan") && !names.insert([kind.clone(), namespace, name.clone()])
            {
                let cause = format!("the output would have two {kind}s named {name}; import them apart, or rename one");
                source.report(Severity::Error, "metadata.name", cause);
            }
        }
        objects.extend(made);
    }
    objects
}

fn nothing_to_import(files: &[File], sources: &[Source]) -> Finding {
    let mut kinds: Vec<&str> = sources.iter().map(Source::kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let found = if kinds.is_empty() { "no objects".to_owned() } else { format!("only {}", kinds.join(", ")) };
    let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
    let cause = format!(
        "found {found}; add a DeploymentConfig, a Flagger Canary, or an Argo, Kruise or KubeVela rollout, with another -f FILE"
    );
    Finding::error(&names.join(", "), cause)
}
