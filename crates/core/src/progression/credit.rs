//! Who made a release, why, and from which commit.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::Context;
use crate::{
    plan::Plan,
    rollout::{Act, Annotated, Cause, Rollout},
    workload::{Observation, Origin, Revision, Template},
};

/// What is known of one member's version before its template has been read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Credit {
    user: Option<String>,
    reason: Option<String>,
    commit: Option<String>,
    /// If the commit was there at the rollout before, that rollout's images. Other images cannot have come from it.
    images_of_commit: Option<BTreeMap<String, String>>,
    pub(super) annotated: Option<Annotated>,
}

impl Credit {
    pub(super) fn of(context: Context, cause: Cause, seen: &Observation, revision: &Revision) -> Self {
        let history = context.situation.history;
        let Origin { user, change_cause, commit, .. } = seen.origin.as_deref().cloned().unwrap_or_default();
        let annotated = Annotated { change_cause, commit };
        // People set these once and go on to `kubectl set image`, which leaves them as they were.
        let last = history.of(&seen.uid).next();
        let was = last.and_then(|last| last.member.annotated.clone()).unwrap_or_default();
        let mut credit = Self {
            // Only the hold vouches for it.
            user: user.filter(|_| seen.plan.is_some() && context.situation.hold_installed && cause != Cause::Adoption),
            reason: annotated.change_cause.clone().filter(|_| annotated.change_cause != was.change_cause),
            commit: annotated.commit.clone(),
            images_of_commit: None,
            annotated: Some(annotated).filter(|annotated| *annotated != Annotated::default()),
        };
        let same = history.of(&seen.uid).find(|entry| entry.revision().is(revision));
        let same = same.or_else(|| history.look_alike(seen).filter(|_| cause == Cause::Retry));
        match (cause, last.filter(|_| credit.commit.is_some() && credit.commit == was.commit)) {
            (Cause::Restart, _) => credit.commit = history.stable(&seen.uid).and_then(|it| it.commit.clone()),
            _ if let Some(commit) = same.and_then(|same| same.commit.clone()) => credit.commit = Some(commit),
            _ if !revision.is(&seen.template) => credit = Self { annotated: credit.annotated, ..Self::default() },
            (_, Some(last)) if last.commit != credit.commit => credit.commit = None,
            (_, last) => credit.images_of_commit = last.map(|last| last.member.template.images()),
        }
        let source = |plan: &Plan| plan.pair().map(|pair| pair.source.clone());
        let is_same_pair = |newest: &Rollout| {
            source(&newest.plan) == source(context.plan) && newest.members.iter().any(|member| member.uid == seen.uid)
        };
        if context.plan.pair().is_some() && !history.newest().is_some_and(is_same_pair) {
            credit.add_author(context);
        }
        credit
    }

    /// A pair is first released by applying its plan.
    fn add_author(&mut self, context: Context) {
        let Some(author) = context.situation.stored.and_then(|stored| stored.origin) else { return };
        self.user = author.user.clone().filter(|_| context.situation.hold_installed);
        let acts = || context.situation.history.newest_first().filter_map(|rollout| rollout.requested.as_ref());
        let is_fresh = |cause: &String| acts().all(|act| act.reason.as_ref() != Some(cause));
        self.reason = author.change_cause.clone().filter(is_fresh).or(self.reason.take());
    }

    pub(super) fn act(&self, time: Timestamp) -> Option<Act> {
        let act = Act { user: self.user.clone().unwrap_or_default(), time, reason: self.reason.clone() };
        (self.user.is_some() || self.reason.is_some()).then_some(act)
    }

    pub(super) fn commit(&self, template: &Template) -> Option<String> {
        self.commit.clone().filter(|_| self.images_of_commit.as_ref().is_none_or(|images| *images == template.images()))
    }
}
