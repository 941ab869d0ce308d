//! `tranche preview`.

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use serde_json::Value;
use tranche_core::{
    fields::{Count, Violation},
    labels::Labels,
    manifest::{NamedPlan, Rendered},
    plan::{Part, Plan, Strategy},
    policy::{Applicant, Coverage, Rules, kept_plan, kept_plan_name},
    rollout::Commands,
    waiting::Waiting,
    workload::{ConfigKind, POLICY_ANNOTATION, WorkloadRef, policy_named_in},
};
use tranche_proto::v1;

use crate::{
    files::Files,
    output::{
        self, Format, counted, data,
        planned::{self, Guess},
        policies,
    },
};

const ASSUMED_SIZE: u32 = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    files: Files,
    /// Each workload's size. Left out: a pair's `replicas`, or that in the workload's manifest, or else 10
    #[arg(long, value_name = "N")]
    replicas: Option<Count>,
}

pub(crate) fn run(args: &Args, format: Option<Format>) -> Result<()> {
    show(&args.files.rendered()?, args.replicas, format)
}

pub(crate) fn show(rendered: &Rendered, replicas: Option<Count>, format: Option<Format>) -> Result<()> {
    let kept = kept_plans(rendered)?;
    let previews = rendered.plans.iter().chain(&kept).map(|plan| preview(plan, rendered, replicas));
    let (items, texts): (Vec<Value>, Vec<Vec<String>>) = previews.collect::<Result<_>>()?;
    output::answer(format, &data::items(items), texts.join(&String::new()))
}

/// Those that Tranche would keep for workloads. With no workload or plan at all, each policy gets an example.
fn kept_plans(rendered: &Rendered) -> Result<Vec<NamedPlan>> {
    let kept = |workload: &WorkloadRef, namespace: Option<String>, policy: &str| {
        let is_taken = |name: &str| rendered.plans.iter().any(|named| named.name == name);
        Ok(NamedPlan {
            name: kept_plan_name(workload, is_taken),
            namespace,
            labels: Labels::new(),
            annotations: [(POLICY_ANNOTATION.to_owned(), policy.to_owned())].into(),
            plan: Plan::new(kept_plan(workload)).map_err(|found| anyhow!("{workload}: {}", Violation::join(&found)))?,
        })
    };
    let has_plan =
        |workload: &WorkloadRef| rendered.plans.iter().any(|named| named.plan.workloads().any(|it| it == workload));
    let planless = rendered.workloads.iter().filter(|shape| !has_plan(&shape.workload));
    let plans =
        planless.filter_map(|shape| Some(kept(&shape.workload, shape.namespace.clone(), shape.policy.as_ref()?)));
    let plans: Vec<NamedPlan> = plans.collect::<Result<_>>()?;
    if !plans.is_empty() || !rendered.plans.is_empty() {
        return Ok(plans);
    }
    rendered.policies.iter().map(|policy| kept(&WorkloadRef::deployment("example"), None, &policy.name)).collect()
}

/// The plan as the policies in the files would have it.
fn resolve(named: &NamedPlan, rendered: &Rendered) -> Result<(Plan, Option<v1::Resolution>)> {
    let (namespace, policy) = (named.namespace.as_deref().unwrap_or_default(), policy_named_in(&named.annotations));
    let applicant = Applicant {
        namespace,
        namespace_labels: rendered.namespaces.get(namespace),
        labels: &named.labels,
        named: policy.as_deref().filter(|name| rendered.policies.iter().any(|policy| policy.name == *name)),
    };
    let mut coverage = Coverage::of(rendered.policies.iter(), applicant);
    let is_assumed = coverage.fault.take_if(|fault| matches!(fault, Waiting::ReadFailed(_))).is_some();
    let warnings = [
        policy
            .as_ref()
            .filter(|_| applicant.named.is_none())
            .map(|policy| format!("names policy {policy}, which is not in the files")),
        (is_assumed && !namespace.is_empty()).then(|| {
            format!("is taken to match each namespaceSelector, since Namespace {namespace} is not in the files")
        }),
    ];
    output::warn(warnings.into_iter().flatten().map(|warning| format!("warning: plan {} {warning}", named.name)));
    let plan = coverage.resolve(&named.plan).unwrap_or_else(|| named.plan.clone());
    if let Some(fault) = &coverage.fault {
        bail!("plan {}: {fault}", named.name);
    }
    let resolution = v1::Resolution::new(&plan, &coverage);
    let closure = Rules { coverage, ..Rules::default() }.closure(Some(&plan), &Commands::default(), Timestamp::now());
    if closure.is_some_and(|closure| closure.until().is_none()) {
        output::warn([format!("warning: plan {} is under windows that are never all open", named.name)]);
    }
    Ok((plan, resolution))
}

fn guess(part: &Part, named: &NamedPlan, rendered: &Rendered, replicas: Option<Count>) -> Guess {
    let pair = named.plan.pair();
    let shape = rendered.shape_of(named.namespace.as_deref(), pair.map_or(&part.workload, |pair| &pair.source));
    let (size, origin) = match (replicas, pair.and_then(|pair| pair.replicas), shape.and_then(|it| it.replicas)) {
        (Some(Count(size)), ..) => (size, ""),
        (None, Some(size), _) => (size, " (the pair's replicas)"),
        (None, None, Some(size)) => (size, " (from its manifest)"),
        (None, None, None) => (ASSUMED_SIZE, " (assumed; --replicas sets it)"),
    };
    // With no workload to look at, take it to have Kubernetes' defaults: a rolling update with surge.
    let (recreates, has_surge) = shape.map_or((false, true), |shape| (shape.recreates, shape.has_surge));
    Guess { size, origin, recreates, has_surge }
}

fn preview(named: &NamedPlan, rendered: &Rendered, replicas: Option<Count>) -> Result<(Value, Vec<String>)> {
    let (NamedPlan { name, namespace, .. }, (plan, resolution)) = (named, resolve(named, rendered)?);
    for Part { workload, .. } in plan.members.iter().filter(|_| !rendered.workloads.is_empty()) {
        let is_absent = rendered.shape_of(namespace.as_deref(), workload).is_none();
        output::warn(
            is_absent
                .then(|| format!("warning: plan {name} is for {workload}, and the files have only other workloads")),
        );
    }
    let guesses: Vec<Guess> = plan.members.iter().map(|part| guess(part, named, rendered, replicas)).collect();
    let size = guesses.iter().map(|guess| guess.size).max().unwrap_or_default();
    if let Some((misfit, guess)) = plan.misfit(size).zip(guesses.first()) {
        bail!("plan {name}: {misfit}{}", guess.origin);
    }
    let copy = plan.for_rollout(size, |member| {
        plan.members.iter().zip(&guesses).any(|(part, guess)| part.workload == *member && guess.recreates)
    });
    let plan = copy.map_err(|violations| anyhow!("plan {name}: {}", Violation::join(&violations)))?;
    let described = plan.members.iter().zip(&guesses).map(|(part, Guess { size, origin, .. })| {
        format!("{}, at {}{origin}", strategy(&plan, part), counted(*size as usize, "replica"))
    });
    let mut lines: Vec<String> = described.map(|member| format!("plan {name}: {member}")).collect();
    lines.extend(resolution.iter().flat_map(policies::summaries).map(|policy| format!("  policy {policy}")));
    lines.extend(resolution.iter().flat_map(policies::windows).map(|windows| format!("  windows: {windows}")));
    let followed = [ConfigKind::ConfigMap, ConfigKind::Secret].into_iter().filter(|kind| plan.config.follows(*kind));
    lines.extend(followed.map(|kind| {
        let copies = if kind == ConfigKind::ConfigMap && plan.config.keeps_copies() {
            ", and stable pods keep a copy"
        } else {
            ""
        };
        format!("  a change to a {kind} starts a release{copies}")
    }));
    let (more_lines, steps) = planned::steps(&plan, &guesses);
    Ok((data::preview(name, size, &steps, resolution.as_ref()), [lines, more_lines].concat()))
}

fn strategy(plan: &Plan, part: &Part) -> String {
    let member = &part.workload;
    match &plan.strategy {
        Strategy::Pair(pair) => format!("from {} to {member}", pair.source),
        _ if part.recreates() => format!("{member} recreated"),
        Strategy::BlueGreen if part.traffic.is_some() => format!("{member} blue-green"),
        Strategy::Inherited | Strategy::Rolling { .. } | Strategy::Recreate | Strategy::BlueGreen => {
            format!("{member} in place")
        }
    }
}
