//! What the executor sees of one plan's Services and routes. `proto/tranche/v1/traffic.proto` describes each field.

use std::collections::BTreeMap;

use super::{RouteRef, Shift, Steering, Uptake};

#[derive(Clone, Debug, PartialEq)]
pub struct Routing {
    pub namespace: String,
    pub steering: Steering,
    pub unreadable: Option<String>,
    pub service: Option<Service>,
    pub preview: Option<Service>,
    pub routes: Vec<Route>,
    pub is_preview_stale: bool,
    pub fault: Option<String>,
}

/// Which pods a Service that Tranche has marked selects.
#[derive(Clone, Debug, PartialEq)]
pub enum Pin {
    /// Those of its own selector.
    Open,
    /// Of those, the ones with this `pod-template-hash`.
    To(String),
}

impl Pin {
    const OPEN: &str = "all";

    /// Its label's value.
    pub fn label(&self) -> &str {
        match self {
            Self::Open => Self::OPEN,
            Self::To(hash) => hash,
        }
    }

    /// `None` for an empty label.
    pub fn of_label(label: &str) -> Option<Self> {
        (!label.is_empty()).then(|| if label == Self::OPEN { Self::Open } else { Self::To(label.to_owned()) })
    }

    pub fn hash(&self) -> Option<&str> {
        (*self != Self::Open).then(|| self.label())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Service {
    pub pin: Option<Pin>,
    pub selector: BTreeMap<String, String>,
    pub target_ports: Vec<String>,
    pub ready: u32,
    pub uptake: Uptake,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub reference: RouteRef,
    pub shift: Option<Shift>,
    pub rules: String,
    pub other_shifts: BTreeMap<String, String>,
    pub obstacle: Option<String>,
    pub uptake: Uptake,
}

impl Service {
    /// The hash of the only pods that it selects, if it is pinned to one.
    pub fn hash(&self) -> Option<&str> {
        self.pin.as_ref()?.hash()
    }
}

impl Routing {
    pub fn service_hash(&self) -> Option<&str> {
        self.service.as_ref()?.hash()
    }

    pub fn preview_hash(&self) -> Option<&str> {
        self.preview.as_ref()?.hash()
    }

    /// The most that any route sends to the preview Service.
    pub fn shift(&self) -> Shift {
        let shifts = self.routes.iter().filter_map(|route| route.shift.as_ref());
        shifts.fold(Shift::default(), |most, shift| Shift {
            weight: most.weight.max(shift.weight),
            headers: if most.headers.is_empty() { shift.headers.clone() } else { most.headers },
        })
    }

    /// Whether live requests may go anywhere but where the manifests send them.
    pub(crate) fn is_diverting(&self) -> bool {
        self.service.as_ref().is_some_and(|service| service.pin.is_some()) || self.has_shifted_route()
    }

    pub(crate) fn has_shifted_route(&self) -> bool {
        self.routes.iter().any(|route| route.shift.is_some())
    }

    /// The preview Service's mark between releases. One that Tranche keeps is known by its mark.
    pub(crate) fn idle_preview_pin(&self) -> Option<Pin> {
        self.steering.traffic.keeps_preview.then_some(Pin::Open)
    }

    /// Whether anything has yet to be put back as it is between releases.
    pub fn is_steered(&self) -> bool {
        let is_marked = |preview: &Service| preview.pin.is_some() && preview.pin != self.idle_preview_pin();
        self.is_diverting() || self.preview.as_ref().is_some_and(is_marked)
    }
}
