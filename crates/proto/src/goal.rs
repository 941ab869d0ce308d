//! Goals, both ways.

use tranche_core::{
    fields::Violation,
    goal::{Afterwards, Change, Goal, HandBack, Intent, Split, Transfer},
    workload::{ObjectId, Template, Version, WorkloadRef},
};

use crate::{
    plan::{read_canary_owner, read_order, write_canary_owner, write_order},
    scalar::{non_empty, required},
    v1::{self, target_goal},
};

impl v1::Goal {
    pub fn new(namespace: &str, goal: &Goal) -> Self {
        let target = |change: &Change| {
            let (workload, intent) = match change {
                Change::Workload(workload, intent) => (workload.into(), intent.into()),
                Change::Config(workload, chore) => (workload.into(), target_goal::Intent::Chore(chore.into())),
                Change::Traffic(steering, steer) => {
                    ((&steering.workload()).into(), target_goal::Intent::Steer(v1::Steer::new(steering, steer)))
                }
            };
            v1::TargetGoal { workload: Some(workload), intent: Some(intent) }
        };
        Self {
            namespace: namespace.to_owned(),
            plan: Some((&goal.plan).into()),
            rollout: goal.rollout.as_ref().map(Into::into),
            max_unavailable: goal.max_unavailable.map(Into::into),
            pointings: goal.pointings.as_ref().map(|all| v1::Pointings { each: all.iter().map(Into::into).collect() }),
            targets: goal.changes.iter().map(target).collect(),
        }
    }
}

impl TryFrom<v1::Goal> for Goal {
    type Error = Violation;

    fn try_from(goal: v1::Goal) -> Result<Self, Violation> {
        let target = |target: v1::TargetGoal| {
            let workload = v1::WorkloadRef::read("goal.targets.workload", target.workload)?;
            read_change(workload, required("goal.targets.intent", target.intent)?)
        };
        Ok(Self {
            plan: required("goal.plan", goal.plan)?.into(),
            rollout: goal.rollout.map(Into::into),
            max_unavailable: goal.max_unavailable.map(|amount| amount.read("goal.max_unavailable")).transpose()?,
            pointings: goal.pointings.map(|all| all.each.into_iter().map(Into::into).collect()),
            changes: goal.targets.into_iter().map(target).collect::<Result<_, Violation>>()?,
        })
    }
}

impl From<&ObjectId> for v1::ObjectId {
    fn from(id: &ObjectId) -> Self {
        Self { name: id.name.clone(), uid: id.uid.clone() }
    }
}

impl From<v1::ObjectId> for ObjectId {
    fn from(v1::ObjectId { name, uid }: v1::ObjectId) -> Self {
        Self { name, uid }
    }
}

impl From<&Version> for v1::Version {
    fn from(version: &Version) -> Self {
        let template_json = version.template.as_ref().map(Template::text).unwrap_or_default().to_owned();
        Self { revision: Some((&version.revision).into()), template_json }
    }
}

impl TryFrom<v1::Version> for Version {
    type Error = Violation;

    fn try_from(version: v1::Version) -> Result<Self, Violation> {
        let template = non_empty(version.template_json).map(|json| Template::parse(&json)).transpose();
        Ok(Self {
            revision: required("revision", version.revision)?.into(),
            template: template.map_err(|error| Violation::new("template_json", error.to_string()))?,
        })
    }
}

impl From<&Intent> for target_goal::Intent {
    fn from(intent: &Intent) -> Self {
        match intent {
            Intent::Point => Self::Point(true),
            Intent::Manage => Self::Manage(v1::Manage {}),
            Intent::Split(split) => Self::Split(v1::Split {
                template: Some((&split.template).into()),
                size: split.size,
                stable: Some((&split.stable).into()),
                candidate: split.new_version.as_ref().map(Into::into),
                old: split.old,
                new_min: *split.new.start(),
                new_max: *split.new.end(),
                exclusive: split.exclusive,
                overflow: split.overflow,
                may_restore: split.may_restore,
                attempt: split.attempt.clone(),
                may_make_room: split.may_make_room,
                canary_owner: write_canary_owner(split.canary_owner),
                on_top: split.on_top,
            }),
            Intent::HandBack(HandBack { version, exclusive, afterwards }) => Self::Release(v1::Release {
                version: Some(version.into()),
                exclusive: *exclusive,
                forget: *afterwards != Afterwards::Stay,
                stable: match afterwards {
                    Afterwards::Leave { stable } => stable.as_ref().map(Into::into),
                    Afterwards::Stay => None,
                },
            }),
            Intent::Restore { from, to } => Self::Restore(v1::Restore { from: Some(from.into()), to: Some(to.into()) }),
            Intent::Detach { stable, exclusive } => {
                Self::Detach(v1::Detach { stable: stable.as_ref().map(Into::into), exclusive: *exclusive })
            }
            Intent::Abandon { stable } => Self::Abandon(v1::Abandon { stable: Some(stable.into()) }),
            Intent::Claim { empty } => Self::Claim(v1::Claim { empty: *empty }),
            Intent::Transfer(transfer) => Self::Transfer(v1::Transfer {
                source: Some((&transfer.source).into()),
                old: transfer.old,
                new: transfer.new,
                order: write_order(Some(transfer.order)),
                tolerated: transfer.tolerated,
                reverse: transfer.reverse,
            }),
            Intent::Unclaim => Self::Unclaim(v1::Unclaim {}),
            Intent::ClearTop { keep } => Self::ClearTop(v1::ClearTop { keep: Some(keep.into()) }),
        }
    }
}

fn read_change(workload: WorkloadRef, intent: target_goal::Intent) -> Result<Change, Violation> {
    use target_goal::Intent as Wire;
    let intent = match intent {
        Wire::Point(_) => Intent::Point,
        Wire::Chore(chore) => return Ok(Change::Config(workload, chore.try_into()?)),
        Wire::Manage(_) => Intent::Manage,
        Wire::Split(split) => Intent::Split(Box::new(Split {
            template: required("split.template", split.template)?.into(),
            size: split.size,
            stable: required("split.stable", split.stable)?.try_into()?,
            new_version: split.candidate.map(TryInto::try_into).transpose()?,
            old: split.old,
            new: split.new_min..=split.new_max,
            exclusive: split.exclusive,
            overflow: split.overflow,
            may_restore: split.may_restore,
            attempt: split.attempt,
            may_make_room: split.may_make_room,
            canary_owner: read_canary_owner("split.canary_owner", split.canary_owner)?,
            on_top: split.on_top,
        })),
        Wire::Release(v1::Release { version, exclusive, forget, stable }) => Intent::HandBack(HandBack {
            version: required("release.version", version)?.try_into()?,
            exclusive,
            afterwards: if forget { Afterwards::Leave { stable: stable.map(Into::into) } } else { Afterwards::Stay },
        }),
        Wire::Restore(v1::Restore { from, to }) => Intent::Restore {
            from: required("restore.from", from)?.into(),
            to: required("restore.to", to)?.try_into()?,
        },
        Wire::Detach(v1::Detach { stable, exclusive }) => Intent::Detach { stable: stable.map(Into::into), exclusive },
        Wire::Abandon(v1::Abandon { stable }) => Intent::Abandon { stable: required("abandon.stable", stable)?.into() },
        Wire::Claim(v1::Claim { empty }) => Intent::Claim { empty },
        Wire::Transfer(transfer) => Intent::Transfer(Transfer {
            source: v1::WorkloadRef::read("transfer.source", transfer.source)?,
            old: transfer.old,
            new: transfer.new,
            order: read_order("transfer.order", transfer.order)?.unwrap_or_default(),
            tolerated: transfer.tolerated,
            reverse: transfer.reverse,
        }),
        Wire::Unclaim(_) => Intent::Unclaim,
        Wire::ClearTop(v1::ClearTop { keep }) => Intent::ClearTop { keep: required("clear_top.keep", keep)?.into() },
        Wire::Steer(steer) => return steer.read().map(|(steering, steer)| Change::Traffic(steering.into(), steer)),
    };
    Ok(Change::Workload(workload, intent))
}
