//! Gates, both ways. Each kind has a line in each direction.

use tranche_core::{
    fields::Violation,
    gates::{Approval, Check, FollowsSpec, GateSpec, Wait, When},
};

use crate::{
    check::{read_count, read_pod, read_webhook, write_period},
    metric::{read_compare, read_metric},
    scalar::{known, non_empty, read_period, required, to_period},
    to_duration,
    v1::{self, gate::Kind},
};

impl From<&GateSpec> for v1::Gate {
    fn from(spec: &GateSpec) -> Self {
        let kind = spec.check().map(|check| match check {
            Check::Approval(approval) => Kind::Approval(approval.as_ref().into()),
            Check::Wait(wait) => Kind::Wait(to_duration(wait.0.get())),
            Check::Pod(pod) => Kind::Pod(pod.as_ref().into()),
            Check::Webhook(webhook) => Kind::Webhook(webhook.as_ref().into()),
            Check::Metric(metric) => Kind::Metric(metric.as_ref().into()),
            Check::Compare(compare) => Kind::Compare(compare.as_ref().into()),
            Check::Follows(follows) => Kind::Follows(follows.as_ref().into()),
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
        Kind::Approval(approval) => Check::Approval(read_approval(&format!("{path}.approval"), approval)?.into()),
        Kind::Follows(follows) => Check::Follows(read_follows(&format!("{path}.follows"), follows)?.into()),
        Kind::Wait(wait) => Check::Wait(Wait(to_period(&format!("{path}.wait"), wait)?).into()),
        Kind::Pod(pod) => Check::Pod(read_pod(&format!("{path}.pod"), pod)?.into()),
        Kind::Webhook(webhook) => Check::Webhook(read_webhook(&format!("{path}.webhook"), webhook)?.into()),
        Kind::Compare(compare) => Check::Compare(read_compare(&format!("{path}.compare"), compare)?.into()),
        Kind::Metric(metric) => Check::Metric(read_metric(&format!("{path}.metric"), metric)?.into()),
    };
    let when = match known(&format!("{path}.when"), wire.when)? {
        v1::When::Unspecified => None,
        v1::When::Always => Some(When::Always),
        v1::When::ImageChanged => Some(When::ImageChanged),
    };
    Ok(GateSpec { when, ..GateSpec::new(non_empty(wire.name), check) })
}

impl From<&Approval> for v1::Approval {
    fn from(Approval { count, groups, timeout, exclude_releaser }: &Approval) -> Self {
        Self {
            count: count.map(|count| count.0),
            groups: groups.clone(),
            timeout: write_period(*timeout),
            exclude_releaser: exclude_releaser.unwrap_or_default(),
        }
    }
}

fn read_approval(path: &str, wire: v1::Approval) -> Result<Approval, Violation> {
    Ok(Approval {
        count: read_count(format!("{path}.count"), wire.count)?,
        groups: wire.groups,
        timeout: read_period(&format!("{path}.timeout"), wire.timeout)?,
        exclude_releaser: wire.exclude_releaser.then_some(true),
    })
}

impl From<&FollowsSpec> for v1::FollowsGate {
    fn from(spec: &FollowsSpec) -> Self {
        Self {
            namespace: spec.namespace.clone().unwrap_or_default(),
            plan: spec.plan.clone().unwrap_or_default(),
            soak: write_period(spec.soak),
            server: spec.server.clone().unwrap_or_default(),
            token_from: spec.token_from.as_ref().map(Into::into),
            ca_from: spec.ca_from.as_ref().map(Into::into),
        }
    }
}

fn read_follows(path: &str, wire: v1::FollowsGate) -> Result<FollowsSpec, Violation> {
    Ok(FollowsSpec {
        namespace: non_empty(wire.namespace),
        plan: non_empty(wire.plan),
        soak: read_period(&format!("{path}.soak"), wire.soak)?,
        server: non_empty(wire.server),
        token_from: wire.token_from.map(Into::into),
        ca_from: wire.ca_from.map(Into::into),
    })
}

impl v1::Gate {
    /// `None` for a kind of gate that only a later version knows.
    pub fn check(&self) -> Option<Check> {
        read_gate("", self.clone()).ok()?.check()
    }
}
