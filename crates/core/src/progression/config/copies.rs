//! Keeping copies of ConfigMaps, and having stable pods start from them once the originals have changed.

use std::collections::BTreeSet;

use super::{fallbacks, followed};
use crate::{
    goal::{Change, Chore, Intent},
    progression::{Context, Situation},
    rollout::{ConfigRecord, Entry},
    workload::{ConfigKind, ConfigRef, Content, Copies, Kind, Observation, Pointing, Revision, copy_name},
};

/// The name that a record's copy has, whether or not it exists.
pub(super) fn name_of(seen: &Observation, record: &ConfigRecord) -> Option<String> {
    let can_have_one = record.kind == ConfigKind::ConfigMap && !record.digest.is_empty();
    can_have_one.then(|| copy_name(&seen.workload, &record.name, &record.digest))
}

pub(super) fn has_copy(seen: &Observation, record: &ConfigRecord) -> bool {
    name_of(seen, record).is_some_and(|copy| seen.config().copies.contains(&copy))
}

/// The copies that a version's pods need, since the originals have changed or gone.
pub(super) fn copies_for(seen: &Observation, entry: Entry) -> Copies {
    let config = seen.config();
    let needed = |record: &ConfigRecord| {
        let copy = name_of(seen, record)?;
        let (exists, is_in_use) = (config.copies.contains(&copy), config.is_in_use(&copy));
        let is_needed = match config.content(&record.object()) {
            Content::Present { digest, .. } => exists && *digest != record.digest,
            Content::Missing => exists,
            Content::Unreadable(_) => exists || is_in_use,
            Content::Unread | Content::Unwatched => is_in_use,
        };
        is_needed.then(|| (record.name.clone(), copy))
    };
    entry.member.config.iter().filter_map(needed).collect()
}

pub(in crate::progression) fn needs_copies(seen: &Observation, entry: Entry) -> bool {
    !copies_for(seen, entry).is_empty()
}

/// Whether a version's pods start from copies although it is the workload's template, as after an undo.
pub(super) fn has_diverged(seen: &Observation, entry: Entry) -> bool {
    let can_point =
        if seen.workload.kind.owns_pods() { !seen.config().template_copies.is_empty() } else { seen.hold.is_some() };
    can_point && seen.template.is(entry.revision()) && needs_copies(seen, entry)
}

/// Whether a Deployment must stay held for that. Kubernetes would replace a ReplicaSet that differs from the template.
pub(in crate::progression) fn is_pinned(seen: &Observation, entry: Entry) -> bool {
    !seen.workload.kind.owns_pods() && has_diverged(seen, entry)
}

/// Whose pods are to start from which copies. `None` where nothing on record says.
pub(in crate::progression) fn pointings(situation: &Situation, seen: &Observation) -> Option<Vec<Pointing>> {
    seen.config.as_ref()?;
    if seen.plan.as_deref() != Some(situation.name) {
        return seen.plan.is_none().then(|| left_over(seen));
    }
    let stable = fallbacks(situation, seen).last()?;
    let of_entry = |entry: Entry| Pointing { revision: entry.revision().clone(), copies: copies_for(seen, entry) };
    let mut all = Vec::from_iter(fallbacks(situation, seen).map(of_entry));
    all.iter_mut().for_each(|pointing| keep_inherited(seen, pointing));
    // A restart that is yet to be recorded has the stable version's configuration.
    if seen.restart.as_ref().is_some_and(|restart| restart.is_ordered_of(&stable.member.template)) {
        all.push(Pointing { revision: seen.template.clone(), ..of_entry(stable) });
    }
    // Versions that were stable before may still have pods, as in a rollback. A StatefulSet's may come back on one, if
    // its controller had yet to note the last release when the hold came.
    let may_come_back =
        |it: &Revision| seen.workload.kind == Kind::StatefulSet && seen.hold.is_some() && !seen.template.is(it);
    let may_start = |entry: &Entry| is_outgoing(seen, entry.revision()) || may_come_back(entry.revision());
    for entry in situation.history.fallbacks(&seen.uid).filter(may_start) {
        all.extend((!all.iter().any(|it| it.revision.is(entry.revision()))).then(|| of_entry(entry)));
    }
    let is_kubernetes_own =
        |it: &Pointing| !seen.workload.kind.owns_pods() && !seen.paused && seen.template.is(&it.revision);
    all.retain(|it| !it.copies.is_empty() && !is_kubernetes_own(it));
    // A driver changes a template only if the goal speaks of it, since the template may be newer than the goal.
    if !seen.config().template_copies.is_empty() && Pointing::find(&all, &seen.template).is_empty() {
        all.push(Pointing { revision: seen.template.clone(), copies: Copies::new() });
    }
    Some(all)
}

/// A version may have been on copies already when it was adopted. To point it at other data would be a release.
fn keep_inherited(seen: &Observation, pointing: &mut Pointing) {
    let config = seen.config();
    let own = config.template_copies.clone().into_iter().filter(|_| seen.template.is(&pointing.revision));
    for (original, copy) in own.chain(Pointing::find(&config.pointed, &pointing.revision)) {
        let now = config.content(&ConfigRef::config_map(&original)).digest();
        if config.copies.contains(&copy) && now.is_none_or(|now| copy_name(&seen.workload, &original, now) != copy) {
            pointing.copies.entry(original).or_insert(copy);
        }
    }
}

fn is_outgoing(seen: &Observation, revision: &Revision) -> bool {
    !seen.template.is(revision) && seen.pods_of(revision).desired > 0
}

/// For a workload with no plan. While it is left paused, its pods go on starting as they did.
pub(super) fn left_over(seen: &Observation) -> Vec<Pointing> {
    let config = seen.config();
    let own = Pointing { revision: seen.template.clone(), copies: config.template_copies.clone() };
    let others = config.pointed.iter().filter(|it| seen.paused || is_outgoing(seen, &it.revision)).cloned();
    Some(own).filter(|own| !own.copies.is_empty()).into_iter().chain(others).collect()
}

/// Whether a driver may have something to do about `wanted`.
pub(super) fn is_astray(seen: &Observation, wanted: &[Pointing]) -> bool {
    let config = seen.config();
    let is_as_wanted = |it: &Pointing| Pointing::find(wanted, &it.revision) == it.copies;
    let is_there = |it: &Pointing| {
        Pointing::find(&config.pointed, &it.revision) == it.copies
            || seen.template.is(&it.revision) && config.template_copies == it.copies
    };
    let is_own_kept =
        config.template_copies.is_empty() || Pointing::find(wanted, &seen.template) == config.template_copies;
    !(is_own_kept
        && wanted.iter().all(is_there)
        && (seen.workload.kind.owns_pods() || config.pointed.iter().all(is_as_wanted)))
}

/// Every goal sees to the pointings first, and this is for when there is no other.
pub(super) fn repoint(situation: &Situation, seen: &Observation) -> Option<Change> {
    pointings(situation, seen).filter(|wanted| is_astray(seen, wanted)).map(|_| Intent::Point.on(&seen.workload))
}

/// Copies data as soon as it is seen, since it cannot be had later. A copy stays for as long as a rollout has its digest.
pub(super) fn stock(context: Context, seen: &Observation) -> Vec<Change> {
    let config = seen.config();
    let live = followed(context, seen)
        .filter(|(it, _)| it.kind == ConfigKind::ConfigMap && context.plan.config.keeps_copies());
    let live = live.filter_map(|(object, content)| Some((&object.name, content.digest().filter(|it| !it.is_empty())?)));
    let (mut chores, mut kept) = (Vec::new(), BTreeSet::new());
    for (original, digest) in live {
        let copy = copy_name(&seen.workload, original, digest);
        chores.extend(
            (!config.copies.contains(&copy))
                .then(|| Chore::Copy { original: original.clone(), digest: digest.to_owned() }),
        );
        kept.insert(copy);
    }
    // Until a workload is on record, as in the middle of a restore, rollouts that need its copies may be yet to come.
    let history = context.situation.history;
    let is_known =
        history.of(&seen.uid).next().is_some() && followed(context, seen).all(|(_, it)| it.digest().is_some());
    if is_known && !config.copies.is_empty() && seen.current {
        let records =
            history.entries().filter(|it| it.member.workload == seen.workload).flat_map(|it| &it.member.config);
        kept.extend(records.filter_map(|record| name_of(seen, record)));
        let unwanted = config.copies.difference(&kept).filter(|copy| !config.is_in_use(copy));
        // These go first, since a quota may have no room for the others until then.
        chores.splice(..0, unwanted.cloned().map(Chore::DeleteCopy));
    }
    chores.into_iter().map(|chore| chore.on(&seen.workload)).collect()
}
