//! `tranche preview`.

use anyhow::{Result, anyhow, bail};
use serde_json::Value;
use tranche_core::{
    fields::{Count, Violation},
    manifest::{NamedPlan, Rendered},
    plan::{BatchGoal, Part, Plan, Step, Strategy},
    traffic::{Shift, Weight},
    workload::ConfigKind,
};

use crate::{
    files::Files,
    output::{self, Format, counted, data, text},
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
    let previews = rendered.plans.iter().map(|plan| preview(plan, rendered, replicas));
    let (items, texts): (Vec<Value>, Vec<Vec<String>>) = previews.collect::<Result<_>>()?;
    output::answer(format, &data::items(items), texts.join(&String::new()))
}

/// What a member is taken to be.
struct Guess {
    size: u32,
    /// Where the size comes from, in words.
    origin: &'static str,
    recreates: bool,
    has_surge: bool,
}

impl Guess {
    fn of(part: &Part, named: &NamedPlan, rendered: &Rendered, replicas: Option<Count>) -> Self {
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
        Self { size, origin, recreates, has_surge }
    }
}

fn preview(named: &NamedPlan, rendered: &Rendered, replicas: Option<Count>) -> Result<(Value, Vec<String>)> {
    let NamedPlan { name, namespace, plan, .. } = named;
    for Part { workload, .. } in plan.members.iter().filter(|_| !rendered.workloads.is_empty()) {
        let is_absent = rendered.shape_of(namespace.as_deref(), workload).is_none();
        output::warn(
            is_absent
                .then(|| format!("warning: plan {name} is for {workload}, and the files have only other workloads")),
        );
    }
    let guesses: Vec<Guess> = plan.members.iter().map(|part| Guess::of(part, named, rendered, replicas)).collect();
    let size = guesses.iter().map(|guess| guess.size).max().unwrap_or_default();
    if let Some((misfit, guess)) = plan.misfit(size).zip(guesses.first()) {
        bail!("plan {name}: {misfit}{}", guess.origin);
    }
    let copy = plan.for_rollout(size, |member| {
        plan.members.iter().zip(&guesses).any(|(part, guess)| part.workload == *member && guess.recreates)
    });
    let plan = copy.map_err(|violations| anyhow!("plan {name}: {}", Violation::join(&violations)))?;
    let members: Vec<(&Part, &Guess)> = plan.members.iter().zip(&guesses).collect();
    let described = members.iter().map(|(part, Guess { size, origin, .. })| {
        format!("{}, at {}{origin}", strategy(&plan, part), counted(*size as usize, "replica"))
    });
    let mut lines: Vec<String> = described.map(|member| format!("plan {name}: {member}")).collect();
    let followed = [ConfigKind::ConfigMap, ConfigKind::Secret].into_iter().filter(|kind| plan.config.follows(*kind));
    lines.extend(followed.map(|kind| {
        let copies = if kind == ConfigKind::ConfigMap && plan.config.keeps_copies() {
            ", and stable pods keep a copy"
        } else {
            ""
        };
        format!("  a change to a {kind} starts a release{copies}")
    }));
    let mut steps = Vec::new();
    for step in plan.steps.iter() {
        let (more_lines, more_steps) = describe(&plan, &members, step);
        lines.extend(more_lines);
        steps.extend(more_steps);
    }
    let switching = members.iter().filter(|(part, _)| part.switches());
    lines
        .extend(switching.map(|(part, it)| {
            format!("  the old pods{} stop: {} new, 0 old", plan.of_member(&part.workload), it.size)
        }));
    Ok((data::preview(name, size, steps), lines))
}

/// A step's lines, and the same as data.
fn describe(plan: &Plan, members: &[(&Part, &Guess)], step: &Step) -> (Vec<String>, Vec<Value>) {
    match step {
        Step::Deployer => {
            (vec!["  the deployer sets the pace, and what it leaves is finished:".to_owned()], Vec::new())
        }
        Step::Gate(gate) | Step::Verdict(gate) => {
            (vec![format!("    {}", text::gate(&gate.id, &(&gate.spec()).into()))], vec![data::planned_gate(gate)])
        }
        Step::Batch(index) => {
            let (wave, own) = plan.place_of_batch(*index);
            let of_member = |(part, guess): &(&Part, &Guess)| {
                let (goal, asked) = (part.goals(guess.size, guess.has_surge)[own], part.shift_of(own));
                let shift = asked.map(|asked| asked.at_most(Weight::of(goal.new, guess.size)));
                let what = batch(goal) + &traffic(asked, shift.as_ref());
                (
                    format!("  batch {}{}: {what}", own + 1, plan.of_member(&part.workload)),
                    data::planned_batch(part, own + 1, goal, shift.as_ref()),
                )
            };
            members.iter().filter(|(part, _)| part.waves_before == Some(wave)).map(of_member).unzip()
        }
        Step::Switch(wave) => {
            let traffic = plan.wave(*wave).filter(|part| part.switches()).flat_map(|part| &part.traffic);
            traffic.map(|it| (format!("  {}", text::switch(&it.service)), data::planned_switch(&it.service))).unzip()
        }
        Step::Prepare(wave) => {
            let heading = plan.number_of_wave(*wave).map(|number| format!("wave {number}:"));
            let recreated = plan.wave(*wave).filter(|part| part.recreates());
            let stops = recreated.map(|part| format!("  every old pod{} stops", plan.of_member(&part.workload)));
            (heading.into_iter().chain(stops).collect(), Vec::new())
        }
    }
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

fn batch(BatchGoal { new, old, tolerated }: BatchGoal) -> String {
    let tolerance = if tolerated > 0 { format!("; {tolerated} may be unready") } else { String::new() };
    format!("{new} new, {old} old{tolerance}")
}

/// `given` is as much of `asked` as the batch's pods can carry.
fn traffic(asked: Option<&Shift>, given: Option<&Shift>) -> String {
    match asked.zip(given) {
        None => String::new(),
        Some((asked, given)) if asked == given => format!("; the new get {given}"),
        Some((asked, given)) => format!("; the new get {given}, since so few pods cannot carry {}", asked.weight),
    }
}
