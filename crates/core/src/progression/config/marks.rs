//! Turning a change of configuration into a change of the pod template, which is what starts a release.

use std::collections::BTreeMap;

use super::{
    copies::{has_copy, has_diverged},
    followed,
};
use crate::{
    goal::Mark,
    progression::Context,
    rollout::{Cause, ConfigRecord, Entry, Rollout, Stage, are_alike},
    workload::{CONFIG_ANNOTATION, ConfigKind, Observation, RESTART_ANNOTATION, SECRETS_ANNOTATION, short_digest},
};

/// A member whose template may be marked.
#[derive(Clone, Copy)]
struct Scene<'a> {
    context: Context<'a>,
    seen: &'a Observation,
    newest: &'a Rollout,
}

pub(super) fn wanted(context: Context, seen: &Observation) -> Option<Mark> {
    let situation = context.situation;
    let newest = situation.history.newest().filter(|_| context.plan.config.is_on())?;
    let undo = newest.entry_for(&seen.workload).filter(|it| it.cause == Cause::Undo && !it.progress.is_finished());
    let is_about_to_undo = undo.is_some_and(|it| it.progress.started_at.is_none() && !seen.template.is(it.revision()));
    // Without the hold, a mark would go out with no batches.
    let may_mark = situation.hold_installed && seen.plan.as_deref() == Some(situation.name) && !is_about_to_undo;
    let scene = may_mark.then_some(Scene { context, seen, newest })?;
    scene.for_config_maps().or_else(|| scene.for_secrets())
}

impl<'a> Scene<'a> {
    /// The last rollout of the template, restart markers aside if it is barred. One that is not on record needs no mark.
    fn own(self) -> Option<Entry<'a>> {
        let (history, seen) = (self.context.situation.history, self.seen);
        history.of(&seen.uid).find(|entry| seen.template.is(entry.revision())).or_else(|| history.look_alike(seen))
    }

    /// The stable rollout, if the template is its own with a restart that is yet to be recorded.
    fn restarted(self) -> Option<Entry<'a>> {
        let (stable, restart) = (self.context.situation.history.stable(&self.seen.uid)?, self.seen.restart.as_ref()?);
        restart.is_ordered_of(&stable.member.template).then_some(stable)
    }

    /// The rollout that put the stable template back in place of its own. A restart makes the workload forget that.
    fn restorer(self) -> Option<Entry<'a>> {
        let (seen, entry) = (self.seen, self.newest.entry_for(&self.seen.workload)?);
        let is_by_it = seen.restored_by.as_ref() == Some(&self.newest.id.uid)
            || seen.workload.kind.owns_pods() && !entry.has_succeeded() && self.restarted().is_some();
        (is_by_it && !seen.template.is(entry.revision())).then_some(entry)
    }

    fn digest_now(self, record: &ConfigRecord) -> &'a str {
        self.seen.config().content(&record.object()).digest().unwrap_or_default()
    }

    /// An entry's records of one kind whose objects now have other data.
    fn changed(self, entry: Entry<'a>, kind: ConfigKind) -> impl Iterator<Item = &'a ConfigRecord> {
        entry.member.config.iter().filter(move |it| it.kind == kind && it.differs_from(self.digest_now(it)))
    }

    /// Whether a ConfigMap's data is what a rollback left behind, and pods are kept from it as far as they can be.
    fn is_left_behind(self, record: &ConfigRecord) -> bool {
        let (seen, now) = (self.seen, self.digest_now(record));
        let of_restorer = self.restorer().and_then(|it| it.member.record_of(&record.object())).map(|it| &*it.digest);
        let is_kept_from = match seen.workload.kind.owns_pods() {
            true => seen.config().template_copies.get(&record.name).is_some_and(|copy| !copy.is_empty()),
            false => seen.hold.is_some(),
        };
        [record.left.as_deref(), of_restorer].into_iter().flatten().any(|left| left == now || record.is_left_unknown())
            && (is_kept_from || !has_copy(seen, record))
    }

    /// It differs from the marker of `from`, and is the same until that or the data changes.
    fn fresh_marker(self, from: Entry, kind: ConfigKind, salt: &str) -> String {
        let digests = from.member.config.iter().filter(|it| it.kind == kind).map(|it| self.digest_now(it));
        short_digest([&*from.revision().digest, salt].into_iter().chain(digests))
    }

    fn mark(self, names: &[&str], value: &str, cause: Option<&ConfigRecord>) -> Mark {
        Mark {
            template: self.seen.template.clone(),
            annotations: BTreeMap::from_iter(names.iter().map(|name| ((*name).to_owned(), value.to_owned()))),
            credit: cause.map(|record| format!("a change to {}", record.object())).unwrap_or_default(),
        }
    }

    fn for_config_maps(self) -> Option<Mark> {
        let (seen, kind) = (self.seen, ConfigKind::ConfigMap);
        let mut objects = followed(self.context, seen).filter(|(object, _)| object.kind == kind).peekable();
        if objects.peek().is_none() || objects.any(|(_, content)| content.digest().is_none()) {
            return None;
        }
        let own = self.own().or_else(|| self.restarted());
        let cause = own.and_then(|own| self.changed(own, kind).find(|record| !self.is_left_behind(record)));
        if cause.is_none() && (own.is_some() || seen.hold.is_none()) {
            return None;
        }
        let marker = self.marker_on_record().or_else(|| Some(self.fresh_marker(own?, kind, "")))?;
        (marker != seen.config().marker.as_deref().unwrap_or_default())
            .then(|| self.mark(&[CONFIG_ANNOTATION], &marker, cause))
    }

    /// The marker under which this very template has gone out with this very data. Going back to the stable version,
    /// or to one that failed, must be known for that.
    fn marker_on_record(self) -> Option<String> {
        let (history, seen, kind) = (self.context.situation.history, self.seen, ConfigKind::ConfigMap);
        let is_last_word = |entry: &Entry| {
            history
                .of(&seen.uid)
                .find(|it| it.revision().is(entry.revision()))
                .is_some_and(|it| it.number == entry.number)
        };
        let has_data = |entry: &Entry<'a>| {
            entry.member.config.iter().any(|it| it.kind == kind) && self.changed(*entry, kind).next().is_none()
        };
        let all = history.stable(&seen.uid).into_iter().chain(history.of(&seen.uid));
        let mut markings = all.filter(has_data).filter(is_last_word).map(|it| it.member.template.config_marking());
        markings
            .find(|(_, unmarked)| *unmarked == seen.config().unmarked_digest)
            .map(|(marker, _)| marker.unwrap_or_default())
    }

    /// Whether a rollout changed nothing but restart markers, so that its failure speaks against the Secrets themselves.
    fn was_only_restart(self, failed: Entry) -> bool {
        let history = self.context.situation.history;
        let mut moved = failed.rollout.entries().filter(|entry| entry.moves());
        moved.all(|entry| history.stable(&entry.member.uid).is_some_and(|stable| are_alike(entry, stable)))
    }

    /// A Secret has no earlier version to go back to, so while the template may not run it goes to the stable pods.
    fn for_secrets(self) -> Option<Mark> {
        let (history, seen, kind) = (self.context.situation.history, self.seen, ConfigKind::Secret);
        let own = self.own().filter(|_| self.context.plan.config.follows(kind))?;
        let stable = history.stable(&seen.uid).unwrap_or(own);
        let barred = history.barrier_of(seen).filter(|_| !seen.template.is(stable.revision())).map(|_| own);
        let (from, salt) = match barred.or(self.restorer()) {
            Some(failed) if self.was_only_restart(failed) => (failed, String::new()),
            Some(_) if self.newest.cause != Cause::Restart && self.newest.stage() != Stage::Settled => return None,
            Some(failed) => (stable, failed.number.to_string()),
            None => (own, String::new()),
        };
        let (cause, marker) = (self.changed(from, kind).next()?, self.fresh_marker(from, kind, &salt));
        // A release would take along the ConfigMaps that have just been left behind.
        let is_set_back =
            barred.is_none() && (self.restorer().is_some() && !salt.is_empty() || has_diverged(seen, stable));
        let names: &[&str] =
            if is_set_back { &[SECRETS_ANNOTATION, RESTART_ANNOTATION] } else { &[SECRETS_ANNOTATION] };
        let mut markers = seen.restart.iter().flat_map(|restart| &restart.markers);
        (!markers.any(|it| it.name == SECRETS_ANNOTATION && it.value == marker))
            .then(|| self.mark(names, &marker, Some(cause)))
    }
}
