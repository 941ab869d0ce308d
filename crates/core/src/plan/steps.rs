//! A plan laid out as the sequence that a rollout walks.

use serde_json::json;

use super::{AppliedPolicy, BatchSpec, DuringSpec, Field, Part, PlanSpec, RequireSpec};
use crate::{
    fields::{Amount, Period, Violation, speaks_of_new_pods},
    gates::{Check, Duty, Gate, GateSpec, Place, Wait},
    members::Members,
    traffic::Weight,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Gate(Gate),
    /// What a strategy does before a wave's batches: a pair's claim, or stopping the old pods. Waves count from 0.
    Prepare(usize),
    /// A batch, by its index among those of all waves.
    Batch(usize),
    /// Points a wave's Services at the new pods, which are all on top.
    Switch(usize),
    /// Waits for the deployer to ask for more, or to exit.
    Deployer,
    /// Waits for a `during` check to have had enough good readings. It goes on reading afterwards.
    Verdict(Gate),
}

impl Step {
    /// No pod moves in this step, so it says where pods stand while the next one may not begin.
    pub(crate) const BETWEEN: Self = Self::Deployer;

    pub fn gate(&self) -> Option<&Gate> {
        match self {
            Self::Gate(gate) | Self::Verdict(gate) => Some(gate),
            Self::Prepare(_) | Self::Batch(_) | Self::Switch(_) | Self::Deployer => None,
        }
    }
}

/// `asked` is how many of the batches a deployer has asked for. The one after those finishes what it left.
pub(super) fn steps(
    spec: &PlanSpec,
    policies: &[AppliedPolicy],
    members: &Members<Part>,
    batches: &[BatchSpec],
    asked: usize,
) -> Result<Vec<Step>, Violation> {
    let layout = Layout { spec, policies, members, batches, asked };
    let waves = members.iter().filter_map(|part| part.waves_before).max().map_or(1, |last| last + 1);
    let (during, all) = (layout.during()?, waves * batches.len());
    let mut steps = layout.required(Place::Before, |require| &require.before, 0)?;
    steps.extend(gates(Place::Before, &spec.before, 0)?.into_iter().map(|gate| Step::Gate(layout.credited(gate))));
    steps.extend(layout.deployer_after(0));
    for wave in 0..waves {
        steps.extend(layout.wave(wave, &during)?);
    }
    steps.extend(gates(Place::After, &spec.after, all)?.into_iter().map(|gate| Step::Gate(layout.credited(gate))));
    steps.extend(layout.required(Place::After, |require| &require.after, all)?);
    let has_old = members.iter().any(|part| part.is_blue_green() && part.waves_before.is_some());
    steps.extend(spec.blue_green().and_then(|it| it.keep_old).filter(|_| has_old).map(|time| keeping_old(time, all)));
    Ok(steps)
}

struct Layout<'a> {
    spec: &'a PlanSpec,
    policies: &'a [AppliedPolicy],
    members: &'a Members<Part>,
    batches: &'a [BatchSpec],
    asked: usize,
}

impl Layout<'_> {
    fn parts(&self, wave: usize) -> impl Iterator<Item = &Part> {
        self.members.iter().filter(move |part| part.waves_before == Some(wave))
    }

    /// One of the spec's gates, with the policy that gave it if one did.
    fn credited(&self, gate: Gate) -> Gate {
        let field = match gate.place {
            Place::Before => Field::Before,
            Place::BeforeBatch(_) | Place::AfterBatch(_) => Field::Batches,
            Place::During => Field::During,
            Place::After => Field::After,
            Place::Between | Place::KeepOld => return gate,
        };
        Gate { origin: AppliedPolicy::giving(self.policies, field).map(|policy| policy.origin(Duty::Default)), ..gate }
    }

    fn required(
        &self,
        place: Place,
        list: fn(&RequireSpec) -> &[GateSpec],
        done: usize,
    ) -> Result<Vec<Step>, Violation> {
        let mut steps = Vec::new();
        for policy in self.policies {
            steps.extend(
                gates(place, list(&policy.require), done)?.into_iter().map(|it| Step::Gate(required_by(policy, it))),
            );
        }
        Ok(steps)
    }

    fn deployer_after(&self, done: usize) -> Option<Step> {
        (self.spec.deployer.is_some() && done == self.asked).then_some(Step::Deployer)
    }

    fn wave(&self, wave: usize, during: &[Gate]) -> Result<Vec<Step>, Violation> {
        let (earlier, mut steps) = (wave * self.batches.len(), vec![Step::Prepare(wave)]);
        let recreate = self.spec.strategy.as_ref().and_then(|strategy| strategy.recreate.as_ref());
        let between = recreate.filter(|_| self.parts(wave).any(Part::recreates)).map_or(&[][..], |it| &it.between);
        steps.extend(self.gates_in(wave, Place::Between, between, earlier)?);
        for (number, batch) in (1..).zip(self.batches) {
            let done = earlier + number;
            steps.extend(self.gates_in(wave, Place::BeforeBatch(number), &batch.before, done - 1)?);
            steps.push(Step::Batch(done - 1));
            steps.extend(self.gates_in(wave, Place::AfterBatch(number), &batch.after, done)?);
            let checks = during.iter().filter(|check| check.batches_before == done).cloned();
            let (late, early): (Vec<Gate>, Vec<Gate>) = checks.partition(|check| self.needs_switch(check));
            let switch =
                (number == self.batches.len() && self.parts(wave).any(Part::switches)).then_some(Step::Switch(wave));
            steps.extend(early.into_iter().map(Step::Verdict).chain(switch).chain(late.into_iter().map(Step::Verdict)));
            steps.extend(self.deployer_after(done));
        }
        Ok(steps)
    }

    /// Every wave runs these, so those of all but the plan's first have the wave in their ids.
    fn gates_in(&self, wave: usize, place: Place, specs: &[GateSpec], done: usize) -> Result<Vec<Step>, Violation> {
        let number = self.parts(wave).map(|part| part.wave).min();
        let number = number.filter(|number| self.members.iter().any(|part| part.wave < *number));
        let prefix = number.map(|number| format!("wave-{number}-")).unwrap_or_default();
        let step = |(index, spec): (usize, &GateSpec)| {
            let gate = self.credited(gate(place, index, spec, done)?);
            Ok(Step::Gate(Gate { id: format!("{prefix}{}", gate.id), ..gate }))
        };
        specs.iter().enumerate().filter(|(_, spec)| self.first_wave_for(spec) <= wave).map(step).collect()
    }

    /// A check of a member's new pods would find none before that member's wave.
    fn first_wave_for(&self, check: &GateSpec) -> usize {
        let is_named = |(index, part): &(usize, &Part)| {
            part.waves_before > Some(0)
                && speaks_of_new_pods(&json!(check).to_string(), &part.workload.name, *index == 0)
        };
        self.members.iter().enumerate().filter(is_named).filter_map(|(_, part)| part.waves_before).max().unwrap_or(0)
    }

    /// Whether the new pods have no requests for this check to judge until the switch.
    fn needs_switch(&self, check: &Gate) -> bool {
        let wants_a_share = matches!(&check.check, Check::Compare(spec) if spec.from_batch.is_none());
        self.spec.blue_green().is_some() || wants_a_share && self.first_with_requests() > self.batches.len()
    }

    /// The number of the first batch whose new pods get their share of everyone's requests.
    fn first_with_requests(&self) -> usize {
        let has_none = |batch: &&BatchSpec| {
            matches!(batch.to.or(batch.add), Some(Amount::Count(0) | Amount::Percent(0)))
                || batch.traffic.as_ref().is_some_and(|shift| shift.weight.is_none_or(|weight| weight == Weight::NONE))
        };
        self.batches.iter().take_while(has_none).count() + 1
    }

    /// A check whose batch does not exist begins at the last one, so that it cannot be left out.
    fn during(&self) -> Result<Vec<Gate>, Violation> {
        let check = |(index, check): (usize, &DuringSpec)| {
            let (spec, count) = (check.to_gate(), self.batches.len());
            let default = if spec.compare.is_some() { self.first_with_requests() } else { 1 };
            let (wave, from_batch) =
                (self.first_wave_for(&spec), spec.first_batch().map_or(default, |it| it.0 as usize));
            let first = if self.parts(wave).any(Part::is_blue_green) { count } else { from_batch.min(count) };
            gate(Place::During, index, &spec, wave * count + first)
        };
        let own = self.spec.during.iter().enumerate().map(|each| check(each).map(|gate| self.credited(gate)));
        let required = self.policies.iter().flat_map(|policy| {
            policy.require.during.iter().enumerate().map(|each| check(each).map(|gate| required_by(policy, gate)))
        });
        own.chain(required).collect()
    }
}

/// It is a wait like any other: it shows, counts down, and can be promoted past.
fn keeping_old(time: Period, batches_before: usize) -> Step {
    let (place, check) = (Place::KeepOld, Check::Wait(Wait(time).into()));
    Step::Gate(Gate { id: place.to_string(), name: None, check, place, batches_before, when: None, origin: None })
}

fn gate(place: Place, index: usize, spec: &GateSpec, batches_before: usize) -> Result<Gate, Violation> {
    let id = format!("{place}-{}", index + 1);
    let check = spec.check().ok_or_else(|| Violation::new("spec", format!("gate {id} is not of exactly one kind")))?;
    Ok(Gate { id, name: spec.name.clone(), check, place, batches_before, when: spec.when, origin: None })
}

fn gates(place: Place, specs: &[GateSpec], batches_before: usize) -> Result<Vec<Gate>, Violation> {
    specs.iter().enumerate().map(|(index, spec)| gate(place, index, spec, batches_before)).collect()
}

/// It has an id apart, so that those of the plan's own gates are the same under any policy.
fn required_by(policy: &AppliedPolicy, gate: Gate) -> Gate {
    Gate { id: format!("policy-{}-{}", policy.name, gate.id), origin: Some(policy.origin(policy.duty())), ..gate }
}
