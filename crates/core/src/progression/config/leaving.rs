//! Leaving no copy behind, and no pod that needs one, once a workload has no plan.

use super::{
    copies::{copies_for, is_astray, left_over, needs_copies},
    follow, unknown,
};
use crate::{
    goal::{Change, Chore, Intent, Mark},
    progression::{Draft, Situation},
    rollout::Keep,
    waiting::Waiting,
    workload::{ConfigRef, Content, Observation, Pointing, RESTART_ANNOTATION, short_digest},
};

/// Gives the version that `keep` chooses its ConfigMaps back. `None` once it has them.
pub(in crate::progression) fn put_back(situation: &Situation, seen: &Observation, keep: Option<Keep>) -> Option<Draft> {
    let doing = |change: Change| Draft { goals: situation.goals([vec![change]]), ..Draft::default() };
    if let Some(waiting) = unknown(situation, seen) {
        return Some(follow(situation, seen).map(doing).unwrap_or_default().saying(Some(waiting)));
    }
    let stable = situation.history.stable(&seen.uid)?;
    let is_due = |original: &str| {
        let object = ConfigRef::config_map(original);
        // Members that went out with different data must not undo each other's writes.
        let mut stables = situation
            .history
            .newest()
            .into_iter()
            .flat_map(|it| it.members.iter())
            .filter_map(|member| situation.history.stable(&member.uid));
        let first = stables.find_map(|it| it.member.record_of(&object));
        match (keep, seen.config().content(&object)) {
            (Some(Keep::Stable), Content::Present { .. }) => first == stable.member.record_of(&object),
            (Some(Keep::Stable), _) => true,
            (Some(Keep::New), content) => *content == Content::Missing && seen.template.is(stable.revision()),
            (None, _) => false,
        }
    };
    let (original, copy) = copies_for(seen, stable).into_iter().find(|(original, _)| is_due(original))?;
    if let Content::Unreadable(cause) = seen.config().content(&ConfigRef::config_map(&original)) {
        return Some(Draft::waiting(Waiting::ReadFailed(cause.clone())));
    }
    let waiting = Waiting::Preparing("putting a ConfigMap back");
    Some(doing(Chore::RestoreOriginal { original, copy }.on(&seen.workload)).saying(Some(waiting)))
}

fn unused_copies(seen: &Observation) -> impl Iterator<Item = Change> {
    let config = seen.config();
    let unused = config.copies.iter().filter(|copy| seen.current && !config.is_in_use(copy));
    unused.map(|copy| Chore::DeleteCopy(copy.clone()).on(&seen.workload))
}

/// What is left to do for a workload that has lost its plan's label.
pub(in crate::progression) struct Clearing {
    pub(in crate::progression) changes: Vec<Change>,
    pub(in crate::progression) pointings: Vec<Pointing>,
}

/// Whether a workload with no plan has copies that its own controller's rolling update is going to free.
pub fn is_shedding_copies(seen: &Observation) -> bool {
    let config = seen.config();
    seen.plan.is_none() && !seen.paused && config.template_copies.is_empty() && !config.copies.is_empty()
}

pub(in crate::progression) fn clear_away(seen: &Observation) -> Clearing {
    let (config, pointings) = (seen.config(), left_over(seen));
    // A pod keeps the names that it started with. The other kinds' controllers see that it is out of date.
    let needs_restart = is_shedding_copies(seen)
        && !seen.workload.kind.owns_pods()
        && seen.runs_only_template()
        && seen.is_within_budget(&seen.template)
        && config.in_pods.iter().any(|it| seen.template.is(&it.revision));
    let restart = needs_restart.then(|| Mark {
        template: seen.template.clone(),
        annotations: [(RESTART_ANNOTATION.to_owned(), short_digest([&*seen.template.digest]))].into(),
        credit: String::new(),
    });
    let repoint = is_astray(seen, &pointings).then(|| Intent::Point.on(&seen.workload));
    let changes = repoint.into_iter().chain(restart.map(|mark| Chore::Mark(mark).on(&seen.workload)));
    Clearing { changes: changes.chain(unused_copies(seen)).collect(), pointings }
}

/// Whether deleting a plan with a choice of version may write to the originals of its copies.
pub fn may_put_back(situation: &Situation) -> bool {
    situation.workloads.iter().any(|seen| situation.history.stable(&seen.uid).is_some_and(|it| needs_copies(seen, it)))
}
