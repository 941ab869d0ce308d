//! Gates. Each kind is one module, with its spec, its checks, its state and what it does.
//!
//! A new kind implements `GateKind`, and gets a line in the list below.

mod approval;
mod compare;
mod follows;
mod gate;
mod kind;
mod metric;
mod pod;
mod readings;
mod record;
mod registry;
mod wait;
mod webhook;

pub(crate) use self::kind::{GateKind, Memory, Monitor, OnInstall, OnPromote, Verdict, Visit};
pub use self::{
    approval::Approval,
    compare::{CompareSpec, Comparison, Totals},
    follows::FollowsSpec,
    gate::{Duty, Gate, GateOrigin, Place, When},
    kind::GateWait,
    metric::MetricSpec,
    pod::{OnPodFailure, PodGateSpec},
    record::{GateRecord, GateState, Reading},
    wait::Wait,
    webhook::{PollSpec, WebhookSpec},
};

// The doc comments here become the CRD's descriptions.
registry::gate_kinds! {
    /// Waits for `tranche approve`.
    #[serde(default, deserialize_with = "approval::present")]
    approval: Approval(Approval),
    /// Waits this long, such as 90s or 1h30m.
    wait: Wait(Wait),
    pod: Pod(PodGateSpec),
    webhook: Webhook(WebhookSpec),
    metric: Metric(MetricSpec),
    follows: Follows(FollowsSpec),
    compare: Compare(CompareSpec),
}
