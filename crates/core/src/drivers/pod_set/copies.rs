//! Having a StatefulSet's or a DaemonSet's stable pods start from copies of ConfigMaps.

use super::{Flow, PodSet, Write};
use crate::{drivers::write_if, goal::Goal};

pub(super) fn point(set: &PodSet, goal: &Goal) -> Flow {
    // The template gains copies only as it is put back. Adding them again would fight whoever applies the manifest.
    if let Some(wanted) = goal.pointings.iter().flatten().find(|wanted| wanted.revision.is(&set.template)) {
        let mut kept = set.copies.clone();
        kept.retain(|original, copy| wanted.copies.get(original) == Some(copy));
        write_if((kept != set.copies).then_some(Write::PointTemplate(kept)))?;
    }
    let Some(ordinals) = set.ordinals.as_ref().filter(|_| set.held().is_some() && set.observed) else { return Ok(()) };
    let wanted = goal.copies_for(&ordinals.fallback);
    // While every pod is of the template, the controller makes that the fallback again at once.
    let would_last = !ordinals.fallback.is(&set.template) || set.copies == wanted;
    write_if(
        (!wanted.is_empty() && wanted != ordinals.fallback_copies && would_last)
            .then_some(Write::Fallback { template: None, copies: wanted }),
    )
}
