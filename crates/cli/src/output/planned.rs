//! What a release would do, in pod counts.

use tranche_core::{
    gates::{Duty, Gate},
    plan::{BatchGoal, Part, Plan, Step},
    traffic::{Shift, Weight},
};

use tranche_proto::v1;

use super::text;

pub(crate) enum Planned<'a> {
    Gate(&'a Gate),
    Batch { part: &'a Part, number: usize, goal: BatchGoal, shift: Option<Shift> },
    Switch(&'a str),
}

/// What a member is taken to be.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    pub(crate) size: u32,
    /// Where the size comes from, in words.
    pub(crate) origin: &'static str,
    pub(crate) recreates: bool,
    pub(crate) has_surge: bool,
}

/// The lines of a rollout's copy of a plan, and the same as data.
pub(crate) fn steps<'a>(plan: &'a Plan, guesses: &[Guess]) -> (Vec<String>, Vec<Planned<'a>>) {
    let members: Vec<(&Part, &Guess)> = plan.members.iter().zip(guesses).collect();
    let (lines, steps): (Vec<_>, Vec<_>) = plan.steps.iter().map(|step| describe(plan, &members, step)).unzip();
    let switching = members.iter().filter(|(part, _)| part.switches());
    let endings = switching
        .map(|(part, it)| format!("  the old pods{} stop: {} new, 0 old", plan.of_member(&part.workload), it.size));
    (lines.into_iter().flatten().chain(endings).collect(), steps.into_iter().flatten().collect())
}

/// The lines of a plan under policies, at its present sizes. A rollout in flight shows its own steps instead.
pub(crate) fn next_release(status: &v1::PlanStatus) -> Vec<String> {
    let is_at_rest = status.rollout.as_ref().is_none_or(v1::Rollout::is_finished);
    let resolution = status.resolution.clone().filter(|resolution| is_at_rest && !resolution.policies.is_empty());
    let Some(plan) = resolution.and_then(|resolution| resolution.read().ok()) else { return Vec::new() };
    let guess = |part: &Part| {
        let target = status.targets.iter().find(|target| target.workload == Some((&part.workload).into()))?;
        Some(Guess { size: target.pods?.size, origin: "", recreates: false, has_surge: true })
    };
    let guesses: Vec<Guess> = plan.members.iter().map(guess).collect::<Option<_>>().unwrap_or_default();
    let copy = guesses.iter().map(|guess| guess.size).max().and_then(|size| plan.for_rollout(size, |_| false).ok());
    copy.map(|copy| steps(&copy, &guesses).0).unwrap_or_default()
}

/// A step's lines, and the same as data.
fn describe<'a>(plan: &'a Plan, members: &[(&'a Part, &Guess)], step: &'a Step) -> (Vec<String>, Vec<Planned<'a>>) {
    match step {
        Step::Deployer => {
            (vec!["  the deployer sets the pace, and what it leaves is finished:".to_owned()], Vec::new())
        }
        Step::Gate(gate) | Step::Verdict(gate) => {
            let origin =
                gate.origin.as_ref().map(|it| text::origin(&it.policy, it.duty != Duty::Default)).unwrap_or_default();
            (vec![format!("    {}{origin}", text::gate(&gate.id, &(&gate.spec()).into()))], vec![Planned::Gate(gate)])
        }
        Step::Batch(index) => {
            let (wave, own) = plan.place_of_batch(*index);
            let of_member = |(part, guess): &(&'a Part, &Guess)| {
                let (goal, asked) = (part.goals(guess.size, guess.has_surge)[own], part.shift_of(own));
                let shift = asked.map(|asked| asked.at_most(Weight::of(goal.new, guess.size)));
                let what = batch(goal) + &traffic(asked, shift.as_ref());
                (
                    format!("  batch {}{}: {what}", own + 1, plan.of_member(&part.workload)),
                    Planned::Batch { part, number: own + 1, goal, shift },
                )
            };
            members.iter().filter(|(part, _)| part.waves_before == Some(wave)).map(of_member).unzip()
        }
        Step::Switch(wave) => {
            let traffic = plan.wave(*wave).filter(|part| part.switches()).flat_map(|part| &part.traffic);
            traffic.map(|it| (format!("  {}", text::switch(&it.service)), Planned::Switch(&it.service))).unzip()
        }
        Step::Prepare(wave) => {
            let heading = plan.number_of_wave(*wave).map(|number| format!("wave {number}:"));
            let recreated = plan.wave(*wave).filter(|part| part.recreates());
            let stops = recreated.map(|part| format!("  every old pod{} stops", plan.of_member(&part.workload)));
            (heading.into_iter().chain(stops).collect(), Vec::new())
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
