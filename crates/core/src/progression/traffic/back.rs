//! Putting Services and routes back as their manifests have them: first the traffic, then the pods on top, then the pin.

use super::{Flow, Pending, Sides, sides::wait};
use crate::{
    goal::{Intent, Split},
    traffic::{Pin, Routing, Shift, Uptake, Weight},
    workload::{Revision, Version},
};

/// For when no version is to be preferred, as when Kubernetes has taken the Deployment over. A pinned side may be
/// draining, so the pins go first.
pub(super) fn open(routing: &Routing) -> Flow {
    if routing.is_diverting() {
        routing.pin_service(Some(Pin::Open))?;
        routing.lower_to(&Shift::default())?;
        routing.pin_preview(routing.idle_preview_pin())?;
        routing.until_routes(Uptake::Settled)?;
    }
    unmark(routing)
}

/// The Service goes last, since its mark says that routers may still be behind.
fn unmark(routing: &Routing) -> Flow {
    routing.pin_preview(routing.idle_preview_pin())?;
    if routing.is_diverting() {
        routing.pin_service(Some(Pin::Open))?;
        routing.until_service(Uptake::Settled)?;
    }
    routing.pin_service(None)
}

impl Sides<'_> {
    /// Gives `home` every request, and then stops the other pods. Only a rollout can `borrow` sets to do that.
    pub(super) fn go_back(self, home: &Version, can_borrow: bool) -> Flow {
        let (routing, revision) = (self.routing, &home.revision);
        let is_open = routing.service_hash().is_none();
        let is_alone = self.has_the_pods(revision) || self.seen.pods_besides(revision).desired == 0;
        if !routing.is_diverting() || is_open && is_alone && !routing.has_shifted_route() {
            return unmark(routing);
        }
        let pods = self.seen.pods_of(revision);
        let is_stranded = self.has_base() && self.underneath().is_none() && pods.desired < self.seen.size;
        // Pods on top that have no room can only come as the old ones go, and those must serve until then.
        if pods.unplaced > 0 && self.underneath().is_some_and(|own| !own.revision.is(revision)) {
            return open(routing);
        }
        // The preview would keep its requests until the missing pods come, and beside a third set none can be added.
        if is_stranded && self.is_serving(revision) && !routing.shift().within(&self.still_needed()).is_empty() {
            return open(routing);
        }
        if !self.can_carry(revision) && !self.is_serving(revision) {
            match self.own_serving().filter(|_| is_stranded) {
                Some(other) => return self.stand_in(&other),
                // Its pods cannot come until others go, which an ordinary revert sees to.
                None if is_open || is_stranded || pods.unplaced > 0 => return open(routing),
                None => {}
            }
        }
        self.move_requests(revision).map_err(|pending| self.following_size(home, pending, can_borrow))?;
        if !self.has_the_pods(revision) {
            self.stop_others(revision, self.leaving_only(home))?;
        }
        unmark(routing)
    }

    /// A superseded version keeps the requests until the pods on top have gone. Left alone, it would get every pod.
    fn stand_in(self, other: &Revision) -> Flow {
        if self.seen.revisions.iter().any(|each| each.borrowed && each.pods.desired > 0) || !self.seen.current {
            self.move_requests(other)?;
            self.stop_others(other, Intent::ClearTop { keep: other.clone() })?;
        }
        open(self.routing)
    }

    /// Asks for `intent`, once no router can be counting on any pods but those of `kept`.
    fn stop_others(self, kept: &Revision, intent: Intent) -> Flow {
        let routing = self.routing;
        routing.until_service(Uptake::Settled)?;
        routing.until_routes(Uptake::Settled)?;
        if !self.is_previewing(kept) {
            routing.pin_preview(routing.idle_preview_pin())?;
            routing.until_preview_settles()?;
        }
        let changes = vec![intent.on(&self.seen.workload)];
        Err(Pending { changes, detail: "stopping the pods that get no requests".to_owned() })
    }

    fn move_requests(self, home: &Revision) -> Flow {
        let (routing, seen) = (self.routing, self.seen);
        let (own, is_empty) = (seen.pods_of(home).ready, self.ready(routing.service_hash()) == 0);
        // Only the Deployment's own pods can stand in: those on top have passed no gate, or have failed one.
        let stand_in = seen.revisions.iter().find(|each| !each.borrowed && each.pods.available > 0);
        match stand_in.filter(|_| own == 0 && is_empty) {
            // Kubernetes stops them as soon as it likes, so the Service must not depend on them alone.
            Some(_) if seen.controls_its_pods() => routing.pin_service(Some(Pin::Open))?,
            Some(other) => routing.pin_service(self.pin_of(&other.revision))?,
            None if self.can_carry(home) => routing.pin_service(self.pin_of(home))?,
            None => {}
        }
        routing.lower_to(&self.still_needed())?;
        if self.is_serving(home) && !routing.has_shifted_route() {
            return Ok(());
        }
        wait(format!("the pods to go back to cannot carry the requests yet, with {own} of {} ready", seen.size))
    }

    /// What the preview's pods keep, because those behind the Service are short of their budget.
    fn still_needed(self) -> Shift {
        let (routing, seen) = (self.routing, self.seen);
        if seen.size == 0 || !self.has_preview_pods() || routing.preview_hash() == routing.service_hash() {
            return Shift::default();
        }
        let serving = self.available(routing.service_hash());
        if serving == 0 {
            return routing.shift();
        }
        // The pods on top may have taken the very room that the missing ones need.
        if self.serving().is_some_and(|serving| serving.pods.unplaced > 0) {
            return Shift::default();
        }
        let lacking = Weight::of(seen.size.saturating_sub(serving + seen.max_unavailable), seen.size);
        Shift { weight: lacking.min(self.preview_limit()), headers: Vec::new() }
    }

    fn own_serving(self) -> Option<Revision> {
        let own = self.serving().filter(|each| !each.borrowed && each.pods.available > 0)?;
        Some(own.revision.clone())
    }

    /// Kubernetes scales only the sets that the Deployment has.
    fn following_size(self, home: &Version, mut pending: Pending, can_borrow: bool) -> Pending {
        if let Some(other) = self.underneath().filter(|other| can_borrow && !other.revision.is(&home.revision)) {
            let on_top = Split { on_top: true, old: self.seen.size, ..self.handing_over(other, home) };
            pending.changes.push(Intent::Split(on_top.into()).on(&self.seen.workload));
        } else if can_borrow && !self.has_base() {
            let all = Split::all_on(home.clone(), &self.seen.template, self.seen.size, false);
            pending.changes.push(Intent::Split(Split { on_top: true, ..all }.into()).on(&self.seen.workload));
        }
        pending
    }

    /// Whether the Deployment has them, and keeps others only to cover for those that are unready.
    fn has_the_pods(self, home: &Revision) -> bool {
        let seen = self.seen;
        let is_covered = seen.template.is(home)
            && seen.pods_of(home).desired == seen.size
            && seen.pods_of(home).available < seen.size;
        seen.current && seen.controls_its_pods() && (seen.pods_besides(home).desired == 0 || is_covered)
    }

    fn leaving_only(self, home: &Version) -> Intent {
        let seen = self.seen;
        match self.underneath() {
            Some(own) if own.revision.is(&home.revision) => Intent::ClearTop { keep: own.revision },
            Some(old) if seen.template.is(&home.revision) && seen.pods_of(&home.revision).available < seen.size => {
                Intent::Split(self.handing_over(old, home).into())
            }
            // The old pods stop first. Given both sets, Kubernetes would stop whichever is not the template's by then.
            _ => Intent::Split(Split::all_on(home.clone(), &seen.template, seen.size, false).into()),
        }
    }

    fn handing_over(self, old: Version, new: &Version) -> Split {
        let size = self.seen.size;
        Split {
            new_version: Some(new.clone()),
            old: 0,
            new: size..=size,
            ..Split::all_on(old, &self.seen.template, size, false)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        goal::Steer,
        plan::Plan,
        traffic::{Route, Service},
        workload::{Observation, Pods, RevisionPods, Template},
    };

    #[test]
    fn beside_a_third_set_the_service_opens_only_if_the_preview_would_keep_requests() {
        let set = |tag: &str, desired, available, borrowed| RevisionPods {
            revision: Template::new(json!({"spec": {"containers": [{"image": tag}]}})).revision(),
            pods: Pods { desired, available, ready: available, ..Pods::default() },
            borrowed,
            ..RevisionPods::default()
        };
        let revisions = vec![set("v1", 9, 6, false), set("v2", 4, 4, false), set("v3", 10, 10, true)];
        let seen = Observation { size: 10, max_unavailable: 2, paused: true, revisions, ..Observation::default() };
        let pinned = |to: &RevisionPods| {
            let pin = Some(Pin::To(to.revision.hash.clone()));
            Some(Service { pin, ready: to.pods.ready, uptake: Uptake::Settled, ..Service::default() })
        };
        let spec = json!({"workload": {"name": "web"}, "traffic": {"service": "web", "routes": [{"name": "web"}]}});
        let steering = Plan::from_json(&spec).unwrap().members.lead().steering("web").unwrap();
        let tenth = Shift { weight: Weight::of(1, 10), headers: Vec::new() };
        for (shift, next) in
            [(None, Steer::PinPreview(Some(Pin::Open))), (Some(tenth), Steer::PinService(Some(Pin::Open)))]
        {
            let route = Route {
                reference: steering.traffic.routes[0].clone(),
                shift,
                rules: String::new(),
                other_shifts: Default::default(),
                obstacle: None,
                uptake: Uptake::Settled,
            };
            let routing = Routing {
                namespace: "shop".into(),
                steering: steering.clone(),
                unreadable: None,
                service: pinned(&seen.revisions[0]),
                preview: pinned(&seen.revisions[2]),
                routes: vec![route],
                is_preview_stale: false,
                fault: None,
            };
            let home = Version { revision: seen.revisions[0].revision.clone(), template: None };
            let pending = Sides { seen: &seen, routing: &routing }.go_back(&home, true).err().unwrap();
            assert_eq!(pending.changes, [next.on(&steering)]);
        }
    }
}
