//! Which rollout someone who waits for a release means.

use std::collections::BTreeMap;

use super::{Situation, draft, images::member_and_container};
use crate::{
    rollout::{Entry, Phase, Rollout},
    waiting::Waiting,
};

#[derive(Debug, PartialEq)]
pub enum Awaited<'a> {
    Found(&'a Rollout),
    NotYet,
    /// It will not appear by itself, for this reason.
    Never(String),
}

/// The rollout of that name, or with those images, or else of the workload's present template.
pub fn find_awaited<'a>(
    situation: &Situation<'a>,
    name: Option<&str>,
    images: &BTreeMap<String, String>,
) -> Awaited<'a> {
    let history = situation.history;
    let has_images = |rollout: &Rollout| {
        images.iter().all(|(key, image)| {
            let (name, container) = member_and_container(key);
            let member = rollout.members.iter().find(|member| name.is_none_or(|name| member.workload.name == name));
            member.is_some_and(|member| member.template.images().get(container) == Some(image))
        })
    };
    if let Some(name) = name {
        let number = name.rsplit_once('-').and_then(|(_, number)| number.parse::<u32>().ok());
        return match history.newest_first().find(|rollout| rollout.id.name == name) {
            Some(rollout) if has_images(rollout) => Awaited::Found(rollout),
            Some(_) => Awaited::Never(format!("rollout {name} has other images")),
            None if number >= Some(history.next_number()) => Awaited::NotYet,
            None => Awaited::Never(format!("rollout {name} is no longer on record")),
        };
    }
    let draft = draft(situation);
    let is_pending =
        draft.record.is_some() && history.newest().is_some_and(|newest| newest.progress.phase() == Phase::New);
    let is_between = draft.then.is_some() && draft.waiting.is_some()
        || matches!(draft.waiting, Some(Waiting::ReleaseMismatch { .. } | Waiting::Gathering(_)));
    let is_present = |rollout: &Rollout| {
        let is_planned =
            situation.stored.is_some_and(|stored| stored.plan.is_ok_and(|plan| plan.has_members_of(&rollout.plan)));
        is_planned && rollout.entries().all(|entry| has_template(situation, entry))
    };
    let Some(latest) = history.newest_first().find(|rollout| has_images(rollout)) else { return Awaited::NotYet };
    let is_newest = history.newest().is_some_and(|newest| newest.number == latest.number);
    match &draft.waiting {
        // An undo names its revision before the template has it.
        _ if is_newest
            && (is_pending
                || !latest.progress.is_finished()
                    && latest.progress.started_at.is_none()
                    && latest.cause.is_rollback()) =>
        {
            Awaited::Found(latest)
        }
        _ if is_between && (images.is_empty() || is_present(latest)) => Awaited::NotYet,
        _ if is_newest && is_present(latest) => Awaited::Found(latest),
        Some(barred @ Waiting::RevisionBarred { .. }) if images.is_empty() || is_present(latest) => {
            Awaited::Never(barred.to_string())
        }
        // An earlier success with these images says nothing of a release that is still on its way. A failure is safe to report.
        _ if !images.is_empty() && latest.progress.phase() == Phase::Failed && !is_between => Awaited::Found(latest),
        _ => Awaited::NotYet,
    }
}

/// Whether the workload still has this rollout's template, or the stable one that was put there to take it down.
fn has_template(situation: &Situation, entry: Entry) -> bool {
    let seen = situation.observation(&entry.member.workload).filter(|seen| seen.uid == entry.member.uid);
    seen.is_some_and(|seen| {
        let is_stable = situation.history.stable(&seen.uid).is_some_and(|stable| seen.template.is(stable.revision()));
        seen.template.is(entry.revision()) || is_stable && seen.restored_by.as_ref() == Some(&entry.id.uid)
    })
}
