//! The one place where a rollout is admitted, whether a change, a command or a restore asks for it.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Context, config, credit::Credit, misfit::misfit, traffic};
use crate::{
    fields::Violation,
    members::Members,
    plan::Plan,
    rollout::{Act, Cause, ConfigRecord, Found, Idle, PairStart, Rollout, RolloutSpec, TargetSpec},
    waiting::Waiting,
    workload::{ObjectId, Observation, Revision, Version, WorkloadRef},
};

/// A rollout to create. Only [`admit`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    pub(super) cause: Cause,
    number: u32,
    plan_id: ObjectId,
    plan: Plan,
    members: Members<Entrant>,
    time: Timestamp,
}

/// A member of a rollout that is yet to be created. [`TargetSpec`] describes the fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Entrant {
    pub workload: WorkloadRef,
    /// Its template is `None` until that has been read from the workload.
    pub version: Version,
    pub(super) uid: String,
    pub(super) idle: Option<Idle>,
    pub(super) replaces: Option<Revision>,
    pub(super) pair: Option<PairStart>,
    pub(super) found: Option<Found>,
    pub(super) config: Vec<ConfigRecord>,
    pub(super) credit: Credit,
    pub(super) stable_images: Option<BTreeMap<String, String>>,
}

impl Entrant {
    /// A workload with its own template.
    pub(super) fn of(seen: &Observation) -> Self {
        Self {
            workload: seen.workload.clone(),
            version: Version { revision: seen.template.clone(), template: None },
            uid: seen.uid.clone(),
            idle: None,
            replaces: None,
            pair: None,
            found: None,
            config: Vec::new(),
            credit: Credit::default(),
            stable_images: None,
        }
    }

    pub(super) fn replacing(self, revision: &Revision) -> Self {
        Self { replaces: Some(revision.clone()), ..self }
    }

    /// A member that the rollout is not about. Only gates may let its template go along.
    fn beside(context: Context, cause: Cause, seen: &Observation) -> Self {
        let (own, history) = (Self::of(seen), context.situation.history);
        // A member's first rollout will count as a success once this one has overtaken it.
        let first = || history.of(&seen.uid).next().filter(|entry| entry.is_sure_to_succeed());
        match history.stable(&seen.uid).or_else(first) {
            Some(stable) if cause.is_gated() && !seen.template.is(stable.revision()) => {
                own.replacing(stable.revision())
            }
            Some(stable) => {
                Self { idle: Some(Idle::Unchanged), version: stable.version(), ..own }.replacing(stable.revision())
            }
            None if seen.hold.is_none() && seen.runs_only_template() => {
                Self { idle: Some(Idle::Unchanged), ..own }.replacing(&seen.template)
            }
            None => Self { idle: (!cause.is_gated()).then_some(Idle::Unreleased), ..own },
        }
    }
}

/// A rollout of `chosen`. An error is why it may not start now.
pub(super) fn admit(context: Context, cause: Cause, chosen: &[Entrant]) -> Result<Start, Waiting> {
    let Context { situation, plan, .. } = context;
    let seen = context.members()?;
    // Neither of these puts out a version that the token speaks of.
    if !matches!(cause, Cause::Adoption | Cause::Undo) {
        seen.iter().find_map(|seen| context.token_mismatch(seen)).map_or(Ok(()), Err)?;
    }
    // Its copy would lack what the policies require.
    situation.rules.coverage.fault.clone().filter(|_| cause.is_gated()).map_or(Ok(()), Err)?;
    seen.iter().find_map(|seen| config::obstacle(context, cause, seen)).map_or(Ok(()), Err)?;
    let members = seen.map(|seen| {
        let serving = plan.pair().map_or(Some(*seen), |pair| situation.observation(&pair.source));
        let stable = |seen: &Observation| situation.history.stable(&seen.uid);
        let own = || Entrant::beside(context, cause, seen);
        let entrant = chosen.iter().find(|entrant| entrant.workload == seen.workload).cloned().unwrap_or_else(own);
        Entrant {
            config: config::records(context, (cause, entrant.idle.is_none()), seen, &entrant.version),
            credit: Credit::of(context, cause, seen, &entrant.version.revision),
            stable_images: serving.and_then(stable).map(|stable| stable.member.template.images()),
            ..entrant
        }
    });
    let moving = || seen.iter().copied().zip(members.iter()).filter(|(_, entrant)| entrant.idle.is_none());
    let size = match plan.pair().zip(members.lead().pair) {
        Some((pair, start)) => pair.replicas.unwrap_or(start.source),
        None => moving().map(|(seen, _)| seen.size).max().unwrap_or_default(),
    };
    let own_deadline = moving().filter_map(|(seen, _)| seen.progress_deadline).max();
    let copy = plan.copy(size, |member| situation.observation(member).is_some_and(|seen| seen.recreates), own_deadline);
    let plan = copy.map_err(|violations| Waiting::InvalidPlan(Violation::join(&violations)))?;
    let mut replacing = moving().filter(|(_, entrant)| entrant.replaces.is_some()).map(|(seen, _)| seen).peekable();
    // A first install skips batches and gates, so it is one only if no member has a version to be replaced.
    let cause = match (cause, replacing.peek()) {
        (_, None) if cause.is_gated() && plan.pair().is_none() => Cause::Install,
        (Cause::Install, Some(_)) => Cause::Update,
        _ => cause,
    };
    for seen in replacing.filter(|_| plan.pair().is_none() && (cause.is_gated() || cause == Cause::Revert)) {
        let of_traffic =
            || traffic::misfit_at_start(situation, plan.part_of(&seen.workload).filter(|_| cause.is_gated())?);
        misfit(&plan, seen).or_else(of_traffic).map_or(Ok(()), Err)?;
    }
    let number = situation.history.next_number();
    Ok(Start { cause, number, plan_id: situation.plan_id(), plan, members, time: situation.now })
}

impl Start {
    pub fn name(&self) -> String {
        Rollout::name_of(&self.plan_id.name, self.number)
    }

    pub(crate) fn is_gated(&self) -> bool {
        self.cause.is_gated()
    }

    /// The members whose templates are yet to be read.
    pub(crate) fn unread(&mut self) -> impl Iterator<Item = &mut Entrant> {
        self.members.iter_mut().filter(|entrant| entrant.version.template.is_none())
    }

    /// `None` while a template is unread. `command` is the one that asked for it, if one did.
    pub(crate) fn spec(&self, command: Option<Act>) -> Option<RolloutSpec> {
        let target = |entrant: &Entrant| {
            let Entrant { workload, version, uid, idle, replaces, pair, found, config, credit, stable_images } =
                entrant.clone();
            let (name, revision, template) = (workload.name, version.revision, version.template?);
            let (has_stable_images, annotated) = (stable_images == Some(template.images()), credit.annotated);
            Some(TargetSpec {
                name,
                uid,
                idle,
                revision,
                template,
                replaces,
                pair,
                found,
                has_stable_images,
                annotated,
                config,
            })
        };
        let members = || self.members.iter().filter(|member| member.idle.is_none());
        Some(RolloutSpec {
            plan_name: self.plan_id.name.clone(),
            plan_uid: self.plan_id.uid.clone(),
            number: self.number,
            cause: self.cause,
            requested: command.or_else(|| members().find_map(|member| member.credit.act(self.time))),
            commit: members().find_map(|member| member.credit.commit(member.version.template.as_ref()?)),
            plan: self.plan.spec().clone(),
            policies: self.plan.policies.to_vec(),
            targets: self.members.iter().map(target).collect::<Option<_>>()?,
        })
    }
}
