//! Moving traffic to the new pods. A selector and a weight never change together on the way.

use super::{Flow, Sides, sides::wait};
use crate::{
    plan::Step,
    progression::Situation,
    rollout::{Entry, TrafficStage},
    traffic::{Pin, Shift, Uptake, Weight},
    workload::Revision,
};

impl Sides<'_> {
    /// What cannot wait for any step: the Service stays on pods that serve, and the weight within what the new ones carry.
    pub(super) fn protect(self, situation: &Situation, rollout: Entry) -> Flow {
        let (routing, new, stage) =
            (self.routing, rollout.revision(), rollout.progress.traffic_of(&self.seen.workload));
        if let Some(stable) = situation.history.stable(&self.seen.uid).filter(|_| stage != Some(TrafficStage::InPlace))
        {
            let base = self.base(stable.revision(), new);
            let has_switched = match stage {
                Some(TrafficStage::Switched) => routing.service_hash().is_none() || self.is_serving(new),
                _ => {
                    rollout.next_step(&rollout.progress) == rollout.part.waves_before.map(Step::Switch).as_ref()
                        && self.is_serving(new)
                }
            };
            // After a scale to 0 it is the stable pods that Kubernetes wakes.
            let has_gone =
                self.seen.pods_of(new).ready == 0 && (self.seen.pods_of(base).available > 0 || self.seen.size == 0);
            routing.pin_service(self.pin_of(if has_switched && !has_gone { new } else { base }))?;
        }
        match self.is_previewing(new) && self.has_preview_pods() && routing.route_obstacle().is_none() {
            true if self.is_serving(new) => Ok(()),
            true => routing.lower_to(&routing.shift().at_most(self.preview_limit())),
            false => routing.lower_to(&Shift::default()),
        }
    }

    /// What serves beneath the new pods. It is the stable version, unless that is broken and a superseded one is not.
    fn base<'a>(self, stable: &'a Revision, new: &Revision) -> &'a Revision
    where
        Self: 'a,
    {
        let own = self.seen.pods_of(stable).available;
        let strays = self.seen.revisions.iter().filter(|each| !each.revision.is(new) && each.pods.available > own);
        let best =
            strays.max_by_key(|each| each.pods.available).filter(|_| own + self.seen.max_unavailable < self.seen.size);
        best.map_or(stable, |each| &each.revision)
    }

    /// Done once a new pod could not get a live request. `protect` makes the writes.
    pub(in crate::progression) fn until_pinned(self) -> Flow {
        if self.routing.service_hash().is_none() || self.routing.has_shifted_route() {
            wait(format!("pinning Service {} to the stable pods", self.routing.steering.traffic.service))?;
        }
        self.routing.until_service(Uptake::Settled)?;
        self.routing.until_routes(Uptake::Seen)
    }

    /// Points the preview Service at the new pods, once it would not be empty.
    pub(in crate::progression) fn preview(self, new: &Revision) -> Flow {
        let (routing, name) = (self.routing, &self.routing.steering.traffic.preview);
        if self.seen.pods_of(new).available == 0 {
            return wait("waiting for a new pod to be available".to_owned());
        }
        if !self.is_previewing(new) {
            routing.until_routes(Uptake::Settled)?;
            routing.pin_preview(self.pin_of(new))?;
        }
        if !self.is_previewing(new) || !self.has_preview_pods() {
            wait(format!("waiting for Service {name} to have a ready endpoint"))?;
        }
        routing.until_preview_settles()
    }

    /// Gives the new pods these requests, or as many as they can carry.
    pub(in crate::progression) fn shift(self, new: &Revision, shift: &Shift) -> Flow {
        let (routing, carried) = (self.routing, Weight::of(self.seen.pods_of(new).available, self.seen.size));
        let shift = shift.at_most(self.preview_limit().min(carried.max(routing.shift().weight)));
        routing.route_obstacle().map_or(Ok(()), wait)?;
        self.preview(new)?;
        routing.until_service(Uptake::Settled)?;
        routing.shift_to(&shift)?;
        routing.until_routes(Uptake::Settled)
    }

    /// With `by_weight`, the routes have moved every request before the selector does.
    pub(in crate::progression) fn switch(self, new: &Revision, by_weight: bool) -> Flow {
        let routing = self.routing;
        if !self.is_serving(new) {
            self.shift(
                new,
                &Shift { weight: if by_weight { Weight::ALL } else { Weight::NONE }, headers: Vec::new() },
            )?;
            routing.pin_service(self.pin_of(new))?;
        }
        routing.until_service(Uptake::Settled)?;
        routing.lower_to(&Shift::default())?;
        routing.until_routes(Uptake::Settled)
    }

    /// Has requests follow the pods from here on.
    pub(in crate::progression) fn leave_to_pods(self) -> Flow {
        let routing = self.routing;
        if routing.is_diverting() {
            routing.pin_service(Some(Pin::Open))?;
            routing.until_service(Uptake::Settled)?;
            routing.lower_to(&Shift::default())?;
            routing.until_routes(Uptake::Settled)?;
        }
        routing.pin_service(None)
    }
}
