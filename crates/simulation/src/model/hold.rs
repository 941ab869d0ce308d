//! The hold, as charts/tranche/files/hold-policy.yaml has it.

use tranche_core::{
    drivers::{deployment::HoldLabel, pod_set::FULL_PARTITION},
    workload::Kind,
};

use super::Workload;

pub(super) fn admit(old: &Workload, Workload { shape, spec, marks, .. }: &mut Workload) {
    if !old.marks.is_planned && !marks.is_planned {
        return;
    }
    let was_held = matches!(old.marks.hold, Some(HoldLabel::Tranche | HoldLabel::User));
    let is_letting_go = matches!(marks.hold, Some(HoldLabel::Released | HoldLabel::Detached));
    let is_new_template = spec.template != old.spec.template;
    marks.is_planned |= !is_letting_go;

    if is_new_template || was_held && !is_letting_go {
        let is_ours = [old.marks.hold, marks.hold].contains(&Some(HoldLabel::Tranche));
        let is_owners = (spec.paused || spec.partition > 0) && !is_ours;
        marks.hold = Some(if is_owners { HoldLabel::User } else { HoldLabel::Tranche });
        if shape.kind == Kind::StatefulSet {
            let asked = marks.partition.or(old.marks.partition).filter(|_| !is_new_template);
            spec.partition = asked.unwrap_or(FULL_PARTITION);
            marks.partition = Some(spec.partition);
        } else {
            spec.paused = true;
        }
    } else if shape.kind == Kind::Deployment && was_held && marks.hold == Some(HoldLabel::Released) {
        spec.paused = old.marks.hold == Some(HoldLabel::User);
    }
}
