//! A Deployment's pods beside its routing: who gets the requests, and who could carry them.

use crate::{
    goal::{Change, Steer},
    traffic::{Pin, Routing, Service, Shift, Uptake, Weight},
    workload::{Observation, Pods, Revision, RevisionPods, Version},
};

#[derive(Clone, Copy)]
pub(in crate::progression) struct Sides<'a> {
    pub(in crate::progression) seen: &'a Observation,
    pub(in crate::progression) routing: &'a Routing,
}

/// What is next for the traffic. With no changes, it is a wait.
pub(in crate::progression) struct Pending {
    pub(in crate::progression) changes: Vec<Change>,
    pub(in crate::progression) detail: String,
}

/// Lets a procedure read as a list of things to see to, in order: `?` leaves at the first that is not done.
pub(in crate::progression) type Flow = Result<(), Pending>;

pub(super) fn wait(detail: String) -> Flow {
    Err(Pending { changes: Vec::new(), detail })
}

impl Routing {
    fn steer(&self, steer: Steer, detail: String) -> Flow {
        Err(Pending { changes: vec![steer.on(&self.steering)], detail })
    }

    pub(super) fn pin_service(&self, pin: Option<Pin>) -> Flow {
        match &self.service {
            Some(service) if service.pin != pin => {
                self.steer(Steer::PinService(pin), format!("changing Service {}", self.steering.traffic.service))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn pin_preview(&self, pin: Option<Pin>) -> Flow {
        let is_foreign = |preview: &Service| self.steering.traffic.keeps_preview && preview.pin.is_none();
        match &self.preview {
            Some(preview) if preview.pin != pin && !is_foreign(preview) => {
                self.steer(Steer::PinPreview(pin), format!("changing Service {}", self.steering.traffic.preview))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn shift_to(&self, shift: &Shift) -> Flow {
        let wanted = Some(shift).filter(|shift| !shift.is_empty());
        let Some(route) = self.routes.iter().find(|route| route.shift.as_ref() != wanted) else { return Ok(()) };
        // A router that refuses the change is then asked only once in each `settle`.
        until(&route.reference.to_string(), route.uptake, Uptake::Settled, self)?;
        self.steer(Steer::Shift(shift.clone()), format!("sending {shift} to the new pods"))
    }

    /// It does not wait, since what it leaves has pods behind it.
    pub(super) fn lower_to(&self, limit: &Shift) -> Flow {
        let is_past = |shift: &Shift| shift.within(limit) != *shift || shift.is_empty();
        if !self.routes.iter().filter_map(|route| route.shift.as_ref()).any(is_past) {
            return Ok(());
        }
        self.steer(Steer::Lower(limit.clone()), "taking requests off the new pods".to_owned())
    }

    pub(super) fn until_service(&self, uptake: Uptake) -> Flow {
        let name = format!("Service {}", self.steering.traffic.service);
        self.service.iter().try_for_each(|service| until(&name, service.uptake, uptake, self))
    }

    pub(super) fn until_preview_settles(&self) -> Flow {
        let name = format!("Service {}", self.steering.traffic.preview);
        self.preview.iter().try_for_each(|preview| until(&name, preview.uptake, Uptake::Settled, self))
    }

    pub(super) fn until_routes(&self, uptake: Uptake) -> Flow {
        self.routes.iter().try_for_each(|route| until(&route.reference.to_string(), route.uptake, uptake, self))
    }
}

fn until(object: &str, uptake: Uptake, wanted: Uptake, routing: &Routing) -> Flow {
    match uptake {
        _ if uptake >= wanted => Ok(()),
        Uptake::Unseen => wait(format!("waiting for the latest change of {object} to take effect")),
        _ => wait(format!("giving routers {} to follow {object}", routing.steering.traffic.settle)),
    }
}

impl<'a> Sides<'a> {
    /// The revision that the Service is pinned to.
    pub(super) fn serving(self) -> Option<&'a RevisionPods> {
        self.seen.revisions.iter().find(|each| self.routing.service_hash() == Some(&each.revision.hash))
    }

    /// The hash that a revision's pods have, which Kubernetes may have worked out in another way.
    pub(super) fn hash_of(self, revision: &Revision) -> String {
        let running = self.seen.revisions.iter().filter(|each| each.revision.is(revision));
        running.max_by_key(|each| each.pods.desired).map_or(revision, |each| &each.revision).hash.clone()
    }

    pub(super) fn pin_of(self, revision: &Revision) -> Option<Pin> {
        Some(Pin::To(self.hash_of(revision)))
    }

    /// Whether the Service selects this revision alone.
    pub(in crate::progression) fn is_serving(self, revision: &Revision) -> bool {
        self.routing.service_hash() == Some(&self.hash_of(revision))
    }

    pub(super) fn is_previewing(self, revision: &Revision) -> bool {
        self.routing.preview_hash() == Some(&self.hash_of(revision))
    }

    /// The available pods that a Service with this hash selects.
    pub(super) fn available(self, hash: Option<&str>) -> u32 {
        self.count(hash, |pods| pods.available)
    }

    /// Those that get its requests, which they do before `minReadySeconds` has passed.
    pub(super) fn ready(self, hash: Option<&str>) -> u32 {
        self.count(hash, |pods| pods.ready)
    }

    fn count(self, hash: Option<&str>, of: fn(&Pods) -> u32) -> u32 {
        let selected = self.seen.revisions.iter().filter(|each| hash.is_none_or(|hash| each.revision.hash == hash));
        selected.map(|each| of(&each.pods)).sum()
    }

    /// Whether a revision can have every request: it is within the budget, or no worse off than what has them now.
    pub(super) fn can_carry(self, revision: &Revision) -> bool {
        let (own, serving) = (self.seen.pods_of(revision), self.routing.service_hash());
        self.seen.is_within_budget(revision)
            || own.available >= self.available(serving) && own.ready >= self.ready(serving)
    }

    /// The most requests that the preview's pods may keep. If the others are short too, both sides share by their pods.
    pub(super) fn preview_limit(self) -> Weight {
        let Some(preview) = self.routing.preview.as_ref().filter(|preview| preview.hash().is_some()) else {
            return Weight::NONE;
        };
        let own = if preview.ready == 0 { 0 } else { self.available(preview.hash()) };
        let others = self.available(self.routing.service_hash());
        Weight::of(own, self.seen.size.min(own + others))
    }

    pub(super) fn has_preview_pods(self) -> bool {
        let preview = self.routing.preview.as_ref().filter(|preview| preview.ready > 0);
        preview.and_then(Service::hash).is_some_and(|hash| self.available(Some(hash)) > 0)
    }

    /// Whether some pods serve that new ones could run on top of.
    pub(in crate::progression) fn has_base(self) -> bool {
        self.seen.revisions.iter().any(|each| !each.borrowed && each.pods.desired > 0)
    }

    /// With pods on top, the revision that the Deployment itself runs.
    pub(super) fn underneath(self) -> Option<Version> {
        let running = || self.seen.revisions.iter().filter(|each| each.pods.desired > 0);
        let mut own = running().filter(|each| !each.borrowed);
        let only = own.next().filter(|_| own.next().is_none() && self.seen.paused)?;
        Some(Version { revision: only.revision.clone(), template: None })
    }
}
