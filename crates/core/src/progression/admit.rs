//! The one place where a rollout is admitted, whether a change, a command or a restore asks for it.

use super::{Context, misfit::misfit};
use crate::{
    fields::Violation,
    members::Members,
    plan::Plan,
    rollout::{Act, Cause, Found, PairStart, Rollout, RolloutSpec, TargetSpec},
    waiting::Waiting,
    workload::{ObjectId, Observation, Revision, Version, WorkloadRef},
};

/// A rollout to create. Only [`admit`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    cause: Cause,
    number: u32,
    plan_id: ObjectId,
    plan: Plan,
    members: Members<Entrant>,
}

/// A member of a rollout that is yet to be created. [`TargetSpec`] describes the fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Entrant {
    pub workload: WorkloadRef,
    /// Its template is `None` until that has been read from the workload.
    pub version: Version,
    pub(super) uid: String,
    pub(super) replaces: Option<Revision>,
    pub(super) pair: Option<PairStart>,
    pub(super) found: Option<Found>,
}

impl Entrant {
    /// A workload with its own template.
    pub(super) fn of(seen: &Observation) -> Self {
        Self {
            workload: seen.workload.clone(),
            version: Version { revision: seen.template.clone(), template: None },
            uid: seen.uid.clone(),
            replaces: None,
            pair: None,
            found: None,
        }
    }

    pub(super) fn replacing(self, revision: &Revision) -> Self {
        Self { replaces: Some(revision.clone()), ..self }
    }
}

/// A rollout of `chosen`, in which any other member has its own template. An error is why it may not start now.
pub(super) fn admit(context: Context, cause: Cause, chosen: &[Entrant]) -> Result<Start, Waiting> {
    let Context { situation, plan, .. } = context;
    let seen = context.members()?;
    // Neither of these puts out a version that the token speaks of.
    if !matches!(cause, Cause::Adoption | Cause::Undo) {
        seen.iter().find_map(|seen| context.token_mismatch(seen)).map_or(Ok(()), Err)?;
    }
    let members = seen.map(|seen| {
        let stable = || situation.history.stable(&seen.uid).map(|stable| stable.revision().clone());
        let given = chosen.iter().find(|entrant| entrant.workload == seen.workload);
        given.cloned().unwrap_or_else(|| Entrant { replaces: stable(), ..Entrant::of(seen) })
    });
    let size = match plan.pair().zip(members.lead().pair) {
        Some((pair, start)) => pair.replicas.unwrap_or(start.source),
        None => seen.iter().map(|seen| seen.size).max().unwrap_or_default(),
    };
    let own_deadline = seen.iter().filter_map(|seen| seen.progress_deadline).max();
    let copy = plan.copy(size, seen.iter().any(|seen| seen.recreates), own_deadline);
    let plan = copy.map_err(|violations| Waiting::InvalidPlan(Violation::join(&violations)))?;
    if plan.pair().is_none() && matches!(cause, Cause::Update | Cause::Retry | Cause::Revert) {
        seen.iter().find_map(|seen| misfit(&plan, seen)).map_or(Ok(()), Err)?;
    }
    Ok(Start { cause, number: situation.history.next_number(), plan_id: situation.plan_id(), plan, members })
}

impl Start {
    pub fn name(&self) -> String {
        Rollout::name_of(&self.plan_id.name, self.number)
    }

    /// The members whose templates are yet to be read.
    pub(crate) fn unread(&mut self) -> impl Iterator<Item = &mut Entrant> {
        self.members.iter_mut().filter(|entrant| entrant.version.template.is_none())
    }

    /// `None` while a template is unread.
    pub(crate) fn spec(&self, requested: Option<Act>) -> Option<RolloutSpec> {
        let target = |entrant: &Entrant| {
            let Entrant { workload, version: Version { revision, template }, uid, replaces, pair, found } =
                entrant.clone();
            Some(TargetSpec { name: workload.name, uid, revision, template: template?, replaces, pair, found })
        };
        Some(RolloutSpec {
            plan_name: self.plan_id.name.clone(),
            plan_uid: self.plan_id.uid.clone(),
            number: self.number,
            cause: self.cause,
            requested,
            plan: self.plan.spec().clone(),
            targets: self.members.iter().map(target).collect::<Option<_>>()?,
        })
    }
}
