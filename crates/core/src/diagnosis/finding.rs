//! What `tranche doctor` can find, and what to do about each.

use crate::{fields::Period, waiting::Waiting, workload::WorkloadRef};

/// The variant's name is the finding's reason, so it is part of the API.
#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
pub enum Finding {
    #[error("this installation does not cover namespace {0}")]
    NamespaceNotCovered(String),
    #[error("the hold is not installed, so no workload can be released in place")]
    HoldMissing,
    #[error("the hold is installed, but does not act in namespace {0}")]
    HoldNotInForce(String),
    #[error("the API server cannot call the hold's webhook: {0}")]
    WebhookBlocked(String),
    #[error("{0}")]
    NotChecked(String),
    /// The wait gives the reason.
    #[error("{0}")]
    Stopped(Waiting),
    /// What a policy or a freeze does on purpose, or fails to do. The wait gives the reason.
    #[error("{0}")]
    Governed(Waiting),
    #[error("{check} follows {plan}, and there is no such plan")]
    FollowedPlanMissing { check: String, plan: String },
    #[error("{0} does not exist")]
    WorkloadMissing(WorkloadRef),
    #[error("plan {other} already releases {workload}")]
    SecondPlan { workload: WorkloadRef, other: String },
    #[error("{check} cannot run: {cause}")]
    TemplateMismatch { check: String, cause: String },
    #[error("{check}: {cause}")]
    SecretMissing { check: String, cause: String },
    #[error("{check}: {cause}")]
    AddressRefused { check: String, cause: String },
    #[error("{check}: {cause}")]
    Unreachable { check: String, cause: String },
    #[error("{check} gives no number for the running version: {cause}")]
    QueryFailed { check: String, cause: String },
    #[error("{check}: {cause}")]
    DoubtfulCounts { check: String, cause: &'static str },
    #[error("{workload} has no room for another pod: {cause}")]
    NoRoomToSurge { workload: WorkloadRef, cause: String, may_stop_pods: bool },
    #[error("{workload} has no room for a pod on top of its own: {cause}")]
    NoRoomOnTop { workload: WorkloadRef, cause: String },
    #[error("the VerticalPodAutoscaler {0} will not see the first new pods, since a Rollout owns them")]
    VerticalAutoscaler(String),
    #[error("Service {0} also selects the Deployment's pods, so its requests reach those on top before any gate")]
    SecondService(String),
    #[error("Linkerd's metrics will not count the first new pods as the Deployment's, since a Rollout owns them")]
    Linkerd,
    #[error(
        "{tool} stops waiting after {timeout}, and the gates {}",
        .gates.map_or("wait for someone's word".to_owned(), |time| format!("take at least {time}"))
    )]
    GitOpsTimeout { tool: String, timeout: Period, gates: Option<Period> },
}

impl Finding {
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Stopped(waiting) | Self::Governed(waiting) => waiting.reason(),
            _ => self.into(),
        }
    }

    /// Whether a release would stall or fail. Otherwise it is a warning.
    pub fn is_problem(&self) -> bool {
        match self {
            Self::NoRoomToSurge { may_stop_pods, .. } => !may_stop_pods,
            Self::Governed(_)
            | Self::DoubtfulCounts { .. }
            | Self::VerticalAutoscaler(_)
            | Self::SecondService(_)
            | Self::Linkerd
            | Self::GitOpsTimeout { .. } => false,
            _ => true,
        }
    }

    pub fn advice(&self) -> &'static str {
        match self {
            Self::NamespaceNotCovered(_) => "Add it to the chart's `namespaces`, or pass -n.",
            Self::HoldMissing => "Upgrade the chart, or run `tranche serve --install`.",
            Self::HoldNotInForce(_) => {
                "If it was installed just now, try again. Otherwise see whether the cluster exempts the namespace from admission."
            }
            Self::WebhookBlocked(_) => {
                "Open the executor's webhook port to the control plane, or set the chart's `webhook.port` to one that is open."
            }
            Self::NotChecked(_) => {
                "Mend what that names, and try again. `kubectl get pods -A -l app.kubernetes.io/name=tranche` shows the services."
            }
            Self::Stopped(Waiting::TrafficNotReady(_)) => {
                "Create or mend it, or correct the plan's `traffic`. No release starts until then."
            }
            Self::Stopped(_) => "Do as that says. No release starts until then.",
            Self::Governed(Waiting::NotEnforced { .. }) => {
                "Until that is mended, a namespace's admin can bypass the policy."
            }
            Self::Governed(_) => "A release would wait until that is over. An abort, a revert and an undo would not.",
            Self::FollowedPlanMissing { .. } => {
                "Create that plan in a namespace that Tranche covers, or correct the gate. A release would wait for it without end."
            }
            Self::WorkloadMissing(_) => "Create it, or correct the plan's `workload`. Both must be in one namespace.",
            Self::SecondPlan { .. } => "Delete one of the two, since a workload has only one plan.",
            Self::TemplateMismatch { .. } => "Correct the gate, or add what it names to the pod template.",
            Self::SecretMissing { .. } => "Create or label it in the plan's namespace, or correct the name.",
            Self::AddressRefused { .. } => "Correct the address, or have it added to the chart's `allowedAddresses`.",
            Self::Unreachable { .. } => {
                "See that it runs. Write a Service as NAME.NAMESPACE, and let Tranche's namespace through any NetworkPolicy or firewall."
            }
            Self::QueryFailed { .. } => {
                "Check its credentials, and try it at its source. A metric's `query` can add `or vector(0)` for a counter that may not exist yet."
            }
            Self::DoubtfulCounts { .. } => {
                "Try its selectors in Prometheus, and correct them if they count the wrong thing."
            }
            Self::NoRoomToSurge { may_stop_pods: true, .. } => {
                "Raise the quota. Until then, a release stops old pods before it starts new ones."
            }
            Self::NoRoomToSurge { .. } => "Raise the quota, or set the Deployment's maxUnavailable to 1 or more.",
            Self::SecondService(_) => "If it carries live requests, send those through the plan's Service instead.",
            Self::NoRoomOnTop { .. } => "Raise the quota. No old pod stops for one that runs on top.",
            Self::VerticalAutoscaler(_) | Self::Linkerd => {
                "Set the plan's `strategy.rolling.canaryOwner` to Deployment."
            }
            Self::GitOpsTimeout { .. } => "Raise its timeout past the longest release, or turn its waiting off.",
        }
    }
}
