//! Which rollout someone who waits for a release means.

use std::collections::BTreeMap;

use super::{Situation, decide};
use crate::{
    rollout::{Phase, Rollout},
    waiting::Waiting,
    workload::Observation,
};

#[derive(Debug, PartialEq)]
pub enum Release<'a> {
    Found(&'a Rollout),
    NotYet,
    /// It will not appear by itself, for this reason.
    Never(String),
}

/// The rollout of that name, or with those images, or else of the workload's present template.
pub fn find_release<'a>(
    situation: &Situation<'a>,
    name: Option<&str>,
    images: &BTreeMap<String, String>,
) -> Release<'a> {
    let history = situation.history;
    let has_images = |rollout: &Rollout| {
        let own = rollout.target.template.images();
        images.iter().all(|(container, image)| own.get(container) == Some(image))
    };
    if let Some(name) = name {
        let number = name.rsplit_once('-').and_then(|(_, number)| number.parse::<u32>().ok());
        return match history.newest_first().find(|rollout| rollout.id.name == name) {
            Some(rollout) if has_images(rollout) => Release::Found(rollout),
            Some(_) => Release::Never(format!("rollout {name} has other images")),
            None if number >= Some(history.next_number()) => Release::NotYet,
            None => Release::Never(format!("rollout {name} is no longer on record")),
        };
    }
    let decision = decide(situation);
    let is_pending =
        decision.record.is_some() && history.newest().is_some_and(|newest| newest.progress.phase == Phase::New);
    let is_between = decision.then.is_some() && decision.waiting.is_some()
        || matches!(decision.waiting, Some(Waiting::ReleaseMismatch { .. }));
    let is_present = |rollout: &Rollout| {
        let seen = situation.observation(&rollout.plan.workload());
        let is_planned = situation
            .stored
            .is_some_and(|stored| stored.plan.is_ok_and(|plan| plan.workload() == rollout.plan.workload()));
        // Taking a version down may have put the stable template in place of its own.
        let has_template = |seen: &Observation| {
            let is_stable = history.stable(&seen.uid).is_some_and(|stable| seen.template.is(stable.revision()));
            seen.template.is(rollout.revision()) || is_stable && seen.restored_by.as_ref() == Some(&rollout.id.uid)
        };
        is_planned && seen.is_some_and(|seen| seen.uid == rollout.target.uid && has_template(seen))
    };
    let Some(latest) = history.newest_first().find(|rollout| has_images(rollout)) else { return Release::NotYet };
    let is_newest = history.newest().is_some_and(|newest| newest.number == latest.number);
    match &decision.waiting {
        // An undo names its revision before the template has it.
        _ if is_newest
            && (is_pending
                || !latest.progress.is_finished()
                    && latest.progress.started_at.is_none()
                    && latest.cause.is_rollback()) =>
        {
            Release::Found(latest)
        }
        _ if is_between && (images.is_empty() || is_present(latest)) => Release::NotYet,
        _ if is_newest && is_present(latest) => Release::Found(latest),
        Some(barred @ Waiting::RevisionBarred(_)) if images.is_empty() || is_present(latest) => {
            Release::Never(barred.to_string())
        }
        // An earlier success with these images says nothing of a release that is still on its way. A failure is safe to report.
        _ if !images.is_empty() && latest.progress.phase == Phase::Failed && !is_between => Release::Found(latest),
        _ => Release::NotYet,
    }
}
