//! What stable pods would lack, or find changed, if they had to start again.

use super::{copies::copies_for, needs_of, unmarked};
use crate::{
    progression::Context,
    waiting::Waiting,
    workload::{ConfigKind, ConfigRef, Copies, Observation},
};

/// The gravest, of all the plan's workloads.
pub(in crate::progression) fn warning(context: Context) -> Option<Waiting> {
    let all = context.plan.workloads().filter_map(|workload| context.situation.observation(workload));
    let each = all.filter(|seen| seen.config.is_some()).flat_map(|seen| of_member(context, seen));
    each.min_by_key(|warning| !matches!(warning, Waiting::ConfigGone { .. }))
}

fn of_member(context: Context, seen: &Observation) -> Vec<Waiting> {
    let (situation, config) = (context.situation, seen.config());
    let stable = situation.history.stable(&seen.uid);
    let is_source = context.plan.pair().is_some_and(|pair| pair.source == seen.workload && seen.size > 0);
    let Some(needs) = stable.map(|it| needs_of(seen, it)).or(is_source.then(|| config.needs.clone())) else {
        return Vec::new();
    };
    let is_template = stable.is_none_or(|stable| seen.template.is(stable.revision()));
    let copies = match stable {
        Some(_) if is_template && seen.workload.kind.owns_pods() => config.template_copies.clone(),
        Some(stable) if seen.hold.is_some() => copies_for(seen, stable),
        _ => Copies::new(),
    };
    // On the way to a new version, a difference is the very point.
    let is_lasting = !situation.is_in_flight()
        && (is_template || situation.history.barrier_of(seen).is_some())
        && unmarked(context, seen).is_none();
    let warn = |(object, is_required): (ConfigRef, bool)| {
        let (digest, workload) = (config.content(&object).digest()?, seen.workload.clone());
        let is_copied =
            object.kind == ConfigKind::ConfigMap && copies.get(&object.name).is_some_and(|it| !it.is_empty());
        let is_gone = digest.is_empty() && is_required;
        let differs = stable.and_then(|it| it.member.record_of(&object)).is_some_and(|it| it.differs_from(digest));
        if is_gone && !is_copied {
            return Some(Waiting::ConfigGone { object, workload });
        }
        (is_lasting && (is_gone || differs)).then_some(Waiting::ConfigDiffers { object, workload, is_gone, is_copied })
    };
    needs.into_iter().filter_map(warn).collect()
}
