//! What a rollout records of a member's configuration.

use super::{
    copies::{has_copy, has_diverged},
    followed,
};
use crate::{
    progression::Context,
    rollout::{Cause, ConfigRecord, Entry},
    workload::{ConfigKind, ConfigRef, Observation, Template, Version},
};

/// For a rollout that has `version` for this member. `moves` is false if the member stands still.
pub(in crate::progression) fn records(
    context: Context,
    (cause, moves): (Cause, bool),
    seen: &Observation,
    version: &Version,
) -> Vec<ConfigRecord> {
    let (history, config) = (context.situation.history, seen.config());
    if !context.plan.config.is_on() {
        return Vec::new();
    }
    let (stable, is_template) = (history.stable(&seen.uid), seen.template.is(&version.revision));
    let keeps_pods = stable.is_some_and(|stable| stable.revision().is(&version.revision));
    let is_same = |it: &Entry| it.member.workload == seen.workload && it.revision().is(&version.revision);
    let earlier = match cause {
        _ if keeps_pods => stable,
        Cause::Restart => stable,
        _ => {
            history.entries().filter(is_same).find(|it| it.has_succeeded()).or_else(|| history.entries().find(is_same))
        }
    };
    // The retry of an undo finds its pods in place, so no gate would see the data as it is now.
    let is_tried = cause.is_gated() && !(cause == Cause::Retry && keeps_pods);
    let is_new = moves && (is_tried || cause == Cause::Adoption && is_template && seen.hold.is_none());
    // A Deployment that keeps a barred template has left nothing behind: its ConfigMaps go with that template.
    let leaves = is_template || moves && cause == Cause::Undo || seen.workload.kind.owns_pods();
    let record = |object: ConfigRef| {
        let now = config.content(&object).digest();
        let old = earlier
            .and_then(|it| it.member.record_of(&object))
            .filter(|old| now.is_none_or(|now| old.can_compare(now)));
        match (old, now) {
            (Some(old), Some(now)) if !is_new && (keeps_pods || has_copy(seen, old)) => {
                let is_left = leaves && object.kind == ConfigKind::ConfigMap && old.differs_from(now);
                Some(ConfigRecord { left: is_left.then(|| now.to_owned()), ..old.clone() })
            }
            (_, Some(now)) => {
                Some(ConfigRecord { kind: object.kind, name: object.name, digest: now.to_owned(), left: None })
            }
            (old, None) if is_new || cause != Cause::Undo => old.cloned(),
            // Only the earlier version uses it. The next adoption records what it says now, and that is no change.
            (old, None) => old
                .filter(|old| has_copy(seen, old))
                .map(|old| ConfigRecord { left: Some(String::new()), ..old.clone() }),
        }
    };
    let needs = if is_template {
        config.needs.clone()
    } else {
        version.template.as_ref().map(Template::needs).unwrap_or_default()
    };
    needs.into_keys().filter(|object| context.plan.config.follows(object.kind)).filter_map(record).collect()
}

/// Whether a member at rest must be recorded again before changes can be told, as when `config` is turned on or off.
pub(in crate::progression) fn lacks_baseline(context: Context, seen: &Observation) -> bool {
    let stable = context.situation.history.stable(&seen.uid).filter(|stable| seen.template.is(stable.revision()));
    stable.is_some_and(|stable @ Entry { member, .. }| {
        let mut known = followed(context, seen).filter_map(|(object, content)| Some((object, content.digest()?)));
        known.any(|(object, digest)| {
            member
                .record_of(object)
                .is_none_or(|record| !record.can_compare(digest) || record.is_left_unknown() && !digest.is_empty())
        }) || member.config.iter().any(|record| !context.plan.config.follows(record.kind))
            && !has_diverged(seen, stable)
    })
}
