//! Edits of the ConfigMap, and the executor's chores for it.

use tranche_core::{
    drivers::{Next, config as driver},
    goal::{Chore, Mark},
    workload::{CONFIG_ANNOTATION, Copies},
};

use super::{Failed, World, executor::Subject};
use crate::model::{Data, Tag};

impl World<'_> {
    pub(super) fn edit_config(&mut self, data: Data) {
        self.checker.on_config_edit();
        self.cluster.objects.settings.data = Some(data);
    }

    pub(super) fn watch_config(&mut self) -> bool {
        let (seen, stored) = (&mut self.executor.seen.settings, &self.cluster.objects.settings);
        let is_behind = seen != stored;
        seen.clone_from(stored);
        self.executor.has_news |= is_behind;
        is_behind
    }

    pub(super) fn copy_among(&self, copies: &Copies) -> Option<Data> {
        self.cluster.objects.data_in(copies.values().next()?)
    }

    pub(super) fn do_chore(&mut self, chore: &Chore) -> Result<Next<()>, Failed> {
        let next = |world: &Self| world.executor.seen.observe(0).map_or(Next::Wait, |seen| driver::next(&seen, chore));
        if matches!(chore, Chore::DeleteCopy(_)) && next(self) == Next::Write(()) {
            self.executor.seen.clone_from(&self.cluster.objects);
            self.executor.has_news = true;
        }
        if next(self) != Next::Write(()) {
            return Ok(next(self));
        }
        self.tell(format_args!("executor: {chore:?}"));
        match chore {
            Chore::Mark(mark) => self.mark(mark),
            chore => self.send(Subject::Settings, |world| world.write_settings(chore)),
        }
        .map(Next::Write)
    }

    fn write_settings(&mut self, chore: &Chore) -> Result<(), Failed> {
        let objects = &mut self.cluster.objects;
        match chore {
            Chore::Copy { digest, .. } => {
                let data = objects
                    .settings
                    .data
                    .filter(|it| it.to_string() == *digest && !objects.settings.copies.contains(it));
                objects.settings.copies.extend(data);
            }
            Chore::DeleteCopy(copy) => {
                let data = objects.data_in(copy);
                objects.settings.copies.retain(|it| Some(*it) != data);
                self.checker.on_copy_deleted(data, objects);
            }
            Chore::RestoreOriginal { copy, .. } => {
                let data =
                    objects.data_in(copy).filter(|it| objects.settings.copies.contains(it)).ok_or(Failed::Conflict)?;
                self.checker.on_original_restored();
                self.edit_config(data);
            }
            // Every version uses the one ConfigMap, so there is never another to follow.
            Chore::Follow(_) | Chore::Mark(_) => return Err(Failed::Conflict),
        }
        Ok(())
    }

    /// A marker that is not on record stands for a tag that has not been used, which is as healthy as the data is.
    fn mark(&mut self, mark: &Mark) -> Result<(), Failed> {
        self.send(Subject::Workload(0), |world| {
            let (template, data) = (world.cluster.objects.lead().spec.template, world.cluster.objects.settings.data);
            if template != Tag::of(&mark.template) {
                return Err(Failed::Conflict);
            }
            let marked = match mark.annotations.get(CONFIG_ANNOTATION).map(|marker| (marker.len(), marker.parse())) {
                Some((2, Ok(known))) => Tag(known).marked(template.marker()),
                Some(_) => {
                    let used = &mut world.operator.markers[world.case.company.own];
                    *used += 1;
                    let health = if Tag(data.unwrap_or_default()).is_healthy() { 0 } else { Tag::BROKEN };
                    Tag(Tag::CONFIGURED.start + *used + health).marked(template.marker())
                }
                None => {
                    world.checker.on_restart(Tag::MAX_RESTARTS);
                    template.marked(Tag::MAX_RESTARTS)
                }
            };
            world.at_each(|world| world.checker.on_template_change());
            world.cluster.edit(0, |spec| spec.template = marked);
            Ok(())
        })
    }
}
