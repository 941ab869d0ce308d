//! The hold, as charts/tranche/files/hold-policy.yaml has it.

use tranche_core::{
    drivers::{
        deployment::HoldLabel,
        pod_set::{FULL_PARTITION, Partition},
    },
    workload::Kind,
};

use super::Workload;

pub(super) fn admit_new(workload: &mut Workload, has_run: bool) {
    let is_first_install = workload.shape.kind == Kind::Deployment && !has_run;
    let is_from_backup = !is_first_install && matches!(workload.marks.hold, Some(HoldLabel::Tranche | HoldLabel::User));
    if workload.marks.is_planned && (is_first_install || is_from_backup) {
        workload.marks.is_from_backup |= is_from_backup;
        hold(workload, None, None);
    }
}

/// `before` is the label that it had, and `asked` the partition that it may have.
fn hold(Workload { shape, spec, marks, .. }: &mut Workload, before: Option<HoldLabel>, asked: Option<Partition>) {
    let is_ours = [before, marks.hold].contains(&Some(HoldLabel::Tranche));
    let is_owners = (spec.paused || spec.partition > 0) && !is_ours;
    marks.hold = Some(if is_owners { HoldLabel::User } else { HoldLabel::Tranche });
    if shape.kind != Kind::StatefulSet {
        spec.paused = true;
        return;
    }
    let partition = *marks.partition.insert(asked.unwrap_or(Partition::At(FULL_PARTITION)));
    (spec.paused, spec.partition) = if let Partition::At(at) = partition { (false, at) } else { (true, 0) };
}

pub(super) fn admit(old: &Workload, new: &mut Workload) {
    let Workload { shape, spec, marks, .. } = new;
    if !old.marks.is_planned && !marks.is_planned {
        return;
    }
    let was_held = matches!(old.marks.hold, Some(HoldLabel::Tranche | HoldLabel::User));
    let is_letting_go = matches!(marks.hold, Some(HoldLabel::Released | HoldLabel::Detached));
    let is_new_template = (spec.template, spec.copy) != (old.spec.template, old.spec.copy);
    marks.is_planned |= !is_letting_go;

    if is_new_template || was_held && !is_letting_go {
        let asked = marks.partition.or(old.marks.partition).filter(|_| !is_new_template);
        hold(new, old.marks.hold, asked);
    } else if shape.kind == Kind::Deployment && was_held && marks.hold == Some(HoldLabel::Released) {
        spec.paused = old.marks.hold == Some(HoldLabel::User);
    }
}
