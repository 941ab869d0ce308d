//! Gates, both ways. Each kind has a line in each direction.

use tranche_core::{
    fields::Violation,
    gates::{Approval, Check, GateSpec, Wait, When},
};

use crate::{
    check::{read_metric, read_pod, read_webhook},
    scalar::{known, non_empty, required, to_period},
    to_duration,
    v1::{self, gate::Kind},
};

impl From<&GateSpec> for v1::Gate {
    fn from(spec: &GateSpec) -> Self {
        let kind = spec.check().map(|check| match check {
            Check::Approval(_) => Kind::Approval(v1::Approval {}),
            Check::Wait(wait) => Kind::Wait(to_duration(wait.0.get())),
            Check::Pod(pod) => Kind::Pod(pod.as_ref().into()),
            Check::Webhook(webhook) => Kind::Webhook(webhook.as_ref().into()),
            Check::Metric(metric) => Kind::Metric(metric.as_ref().into()),
        });
        let when = spec.when.map_or(v1::When::Unspecified, |when| match when {
            When::Always => v1::When::Always,
            When::ImageChanged => v1::When::ImageChanged,
        });
        Self { name: spec.name.clone().unwrap_or_default(), kind, when: when.into() }
    }
}

pub(crate) fn read_gate(path: &str, wire: v1::Gate) -> Result<GateSpec, Violation> {
    let check = match required(path, wire.kind)? {
        Kind::Approval(_) => Check::Approval(Approval {}.into()),
        Kind::Wait(wait) => Check::Wait(Wait(to_period(&format!("{path}.wait"), wait)?).into()),
        Kind::Pod(pod) => Check::Pod(read_pod(&format!("{path}.pod"), pod)?.into()),
        Kind::Webhook(webhook) => Check::Webhook(read_webhook(&format!("{path}.webhook"), webhook)?.into()),
        Kind::Metric(metric) => Check::Metric(read_metric(&format!("{path}.metric"), metric)?.into()),
    };
    let when = match known(&format!("{path}.when"), wire.when)? {
        v1::When::Unspecified => None,
        v1::When::Always => Some(When::Always),
        v1::When::ImageChanged => Some(When::ImageChanged),
    };
    Ok(GateSpec { when, ..GateSpec::new(non_empty(wire.name), check) })
}

impl v1::Gate {
    /// `None` for a kind of gate that only a later version knows.
    pub fn check(&self) -> Option<Check> {
        read_gate("", self.clone()).ok()?.check()
    }
}
