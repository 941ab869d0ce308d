//! Why a plan is not ready. The CLI, the conditions and the API all render this one enum.

use jiff::Timestamp;

use crate::{
    fields::Period,
    gates::GateWait,
    traffic::Misfit,
    workload::{ConfigRef, WorkloadRef},
};

/// Where a plan stands as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum PlanState {
    Ready,
    Progressing,
    Paused,
    /// It will not become ready until someone acts.
    Stalled,
}

/// The variant's name is the reason that conditions and events carry, so it is part of the API.
#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
pub enum Waiting {
    #[error("{0}")]
    InvalidPlan(String),
    #[error("rollout {0} cannot be read by this version of Tranche: {1}")]
    InvalidRollout(String, String),
    #[error("{0}")]
    InvalidPolicy(String),
    #[error("policy {policy} is not enforced by admission: {cause}")]
    NotEnforced { policy: String, cause: String },
    #[error(
        "policy {policy} is enforced, so {workload} stays under this plan for as long as it exists, and nothing goes \
         forward until the plan names it again"
    )]
    WorkloadRetained { policy: String, workload: WorkloadRef },
    #[error("{0}")]
    Frozen(String),
    #[error("{message}")]
    OutsideWindow { message: String, opens: Option<Timestamp>, is_enforced: bool },
    #[error("number {number} in the queue of policy {policy}, which allows {cap} at once")]
    Queued { policy: String, number: usize, cap: usize, is_enforced: bool },
    #[error("the executor cannot be reached")]
    ExecutorUnavailable,
    #[error("cannot read the cluster: {0}")]
    ReadFailed(String),
    #[error("{0}")]
    WriteFailed(String),
    #[error("{0} does not exist")]
    WorkloadMissing(WorkloadRef),
    #[error("{0} is being deleted")]
    WorkloadDeleting(WorkloadRef),
    #[error("the selector of {0} matches every pod; give it one that does not")]
    SelectingAll(WorkloadRef),
    #[error(
        "the selector of {workload} overlaps that of the older {other}; \
         give them distinct selectors, or set `onOverlap: Warn` to go on regardless"
    )]
    SelectorOverlap { workload: WorkloadRef, other: String },
    #[error("plan {other} already releases {workload}; delete one of them (`onOverlap` does not apply)")]
    #[strum(serialize = "SelectorOverlap")]
    DuplicatePlan { workload: WorkloadRef, other: String },
    #[error("{0}")]
    VerifyFailed(String),
    #[error("the hold policy is not installed, so a change to the template would go out without batches")]
    HoldMissing,
    /// `member` is set in a plan with several.
    #[error(
        "the plan is for release {wanted:?}, and {}'s tranche.dev/release annotation is {found:?}",
        .member.as_deref().unwrap_or("the workload")
    )]
    ReleaseMismatch { wanted: String, member: Option<String>, found: String },
    #[error("the rollout starts once nothing has changed for {0}, in case more of the release is on its way")]
    Gathering(Period),
    #[error("{object} does not exist, and the pods of {workload} cannot start without it")]
    ConfigMissing { object: ConfigRef, workload: WorkloadRef },
    #[error("{object} is gone, and the stable version of {workload} needs it, so none of its pods can start again")]
    #[strum(serialize = "ConfigMissing")]
    ConfigGone { object: ConfigRef, workload: WorkloadRef },
    #[error(
        "{object} {} the stable version of {workload} went out with; {}",
        if *.is_gone { "is gone, which" } else { "does not have the data that" },
        if *.is_copied { "its pods start from a copy" } else { "its pods get the other data when they start again" }
    )]
    ConfigDiffers { object: ConfigRef, workload: WorkloadRef, is_gone: bool, is_copied: bool },
    #[error("Kubernetes is rolling {0} by itself; Tranche takes over when that ends")]
    WorkloadRolling(WorkloadRef),
    #[error("{0}")]
    Preparing(&'static str),
    #[error("paused {0}")]
    Paused(String),
    #[error("the plan has `paused: true`")]
    #[strum(serialize = "Paused")]
    PlanPaused,
    #[error("{} was left paused, by its owner or by the removal of a plan; `kubectl {}` lets the rollout go on", .0, .0.resumption())]
    WorkloadPaused(WorkloadRef),
    #[error("{0} has 0 replicas, so the new version cannot be tried; scale it up, or promote the rollout")]
    ScaledToZero(WorkloadRef),
    /// The kind of gate gives the reason.
    #[error("{}", .0.message)]
    Gate(GateWait),
    #[error("the deployer sets the pace: {0}")]
    AwaitingDeployer(String),
    #[error("pod {0} of an earlier rollout has not ended, and may be a migration")]
    AwaitingEarlierPod(String),
    #[error("aborted; waiting for pod {0} to go")]
    Cancelling(String),
    #[error("the test is over; taking it down: {ready} of {goal} stable pods ready, {left} others left")]
    EndingTest { ready: u32, goal: u32, left: u32 },
    #[error("{0} old pods are still stopping")]
    StoppingOldPods(u32),
    /// `member` is the one that is waited for, in a plan with several.
    #[error(
        "batch {number} of {batches}: {ready} of {goal} new pods{} ready{}",
        .member.as_ref().map(|member| format!(" of {member}")).unwrap_or_default(),
        aside(.trouble)
    )]
    BatchInProgress {
        number: usize,
        batches: usize,
        member: Option<String>,
        ready: u32,
        goal: u32,
        trouble: Option<String>,
    },
    #[error("{0}")]
    TrafficNotReady(String),
    #[error("{0}")]
    ShiftingTraffic(String),
    #[error("{cause}; taking it back: {detail}")]
    #[strum(serialize = "Reverting")]
    RevertingTraffic { cause: String, detail: String },
    #[error("rolling back: {ready} of {goal} pods ready{}", aside(.trouble))]
    RollingBack { ready: u32, goal: u32, trouble: Option<String> },
    #[error("the rollback has made no progress for {deadline}: {ready} of {goal} pods ready{}", aside(.trouble))]
    #[strum(serialize = "ProgressDeadlineExceeded")]
    RollbackStuck { deadline: Period, ready: u32, goal: u32, trouble: Option<String> },
    #[error("{cause}; taking it back: {ready} of {goal} stable pods ready, {left} others left{}", aside(.trouble))]
    Reverting { cause: String, ready: u32, goal: u32, left: u32, trouble: Option<String> },
    #[error("{cause}; it was taken back, and `tranche retry` starts it again")]
    Reverted { cause: String },
    #[error("{cause}; its pods are held as they stand, and `tranche abort` takes them back")]
    FailureHeld { cause: String },
    #[error(
        "{}'s template{} {} {rollout}{}, so it does not start by itself; `tranche retry` starts it",
        .member.as_deref().unwrap_or("the workload"),
        if .images.is_empty() { String::new() } else { format!(" ({})", .images.join(", ")) },
        if *.is_undone { "was undone by" } else { "failed in" },
        .failure.as_ref().map(|failure| format!(" ({failure})")).unwrap_or_default()
    )]
    RevisionBarred {
        member: Option<String>,
        images: Vec<String>,
        rollout: String,
        is_undone: bool,
        failure: Option<String>,
    },
    #[error("restarting the stable version: {ready} of {goal} pods ready{}", aside(.trouble))]
    Restarting { ready: u32, goal: u32, trouble: Option<String> },
    #[error("release {release:?} did not ship: {rollout} did not complete, and another version runs; release again")]
    ReleaseNotShipped { release: String, rollout: String },
    #[error(
        "{workload} was restored from a backup in mid-rollout or after a failure, so its pods stay as they are; once all \
         is restored, {}",
        if *.has_stable {
            "`tranche retry` goes on from the first gate, and `tranche undo` goes back"
        } else {
            "`tranche retry` releases it to every pod without approvals, since no earlier version is on record"
        }
    )]
    RestoredFromBackup { workload: WorkloadRef, has_stable: bool },
}

impl From<Misfit> for Waiting {
    fn from(misfit: Misfit) -> Self {
        match misfit {
            Misfit::Unreadable(cause) => Self::ReadFailed(cause),
            Misfit::NotReady(cause) => Self::TrafficNotReady(cause),
            Misfit::Fault(cause) => Self::VerifyFailed(cause),
        }
    }
}

fn aside(trouble: &Option<String>) -> String {
    trouble.as_ref().map(|trouble| format!("; {trouble}")).unwrap_or_default()
}

impl Waiting {
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Gate(wait) => wait.reason,
            _ => self.into(),
        }
    }

    pub fn state(&self) -> PlanState {
        match self {
            Self::Paused(_) | Self::PlanPaused | Self::WorkloadPaused(_) | Self::Frozen(_) => PlanState::Paused,
            Self::InvalidPlan(_)
            | Self::InvalidPolicy(_)
            | Self::InvalidRollout(..)
            | Self::SelectingAll(_)
            | Self::SelectorOverlap { .. }
            | Self::DuplicatePlan { .. }
            | Self::VerifyFailed(_)
            | Self::RollbackStuck { .. }
            | Self::Reverting { .. }
            | Self::RevertingTraffic { .. }
            | Self::Reverted { .. }
            | Self::FailureHeld { .. }
            | Self::ReleaseNotShipped { .. }
            | Self::RestoredFromBackup { .. }
            | Self::RevisionBarred { .. } => PlanState::Stalled,
            _ => PlanState::Progressing,
        }
    }

    /// Whether it deserves a warning event. What happens within a rollout has its milestones instead.
    pub fn is_warning(&self) -> bool {
        matches!(
            self,
            Self::InvalidPlan(_)
                | Self::InvalidPolicy(_)
                | Self::WorkloadRetained { .. }
                | Self::InvalidRollout(..)
                | Self::ReadFailed(_)
                | Self::SelectingAll(_)
                | Self::SelectorOverlap { .. }
                | Self::DuplicatePlan { .. }
                | Self::VerifyFailed(_)
                | Self::HoldMissing
                | Self::TrafficNotReady(_)
                | Self::ReleaseNotShipped { .. }
                | Self::RestoredFromBackup { .. }
                | Self::RevisionBarred { .. }
        )
    }

    /// Whether pods are on their way, with nothing and nobody to wait for but Kubernetes.
    pub(crate) fn is_movement(&self) -> bool {
        matches!(
            self,
            Self::BatchInProgress { .. } | Self::StoppingOldPods(_) | Self::EndingTest { .. } | Self::Preparing(_)
        )
    }

    /// Whether something is known to be wrong with the pods that it waits for.
    pub fn has_pod_trouble(&self) -> bool {
        matches!(
            self,
            Self::BatchInProgress { trouble: Some(_), .. }
                | Self::RollingBack { trouble: Some(_), .. }
                | Self::RollbackStuck { trouble: Some(_), .. }
                | Self::Reverting { trouble: Some(_), .. }
                | Self::Restarting { trouble: Some(_), .. }
        )
    }

    /// When it ends by itself, if that is known.
    pub fn until(&self) -> Option<Timestamp> {
        match self {
            Self::Gate(wait) => wait.until,
            Self::OutsideWindow { opens, .. } => *opens,
            _ => None,
        }
    }

    /// Whether only an override gets a rollout past it.
    pub fn is_enforced(&self) -> bool {
        match self {
            Self::Frozen(_) => true,
            Self::Gate(GateWait { is_enforced, .. })
            | Self::OutsideWindow { is_enforced, .. }
            | Self::Queued { is_enforced, .. } => *is_enforced,
            _ => false,
        }
    }

    pub fn gate(&self) -> Option<&GateWait> {
        match self {
            Self::Gate(wait) => Some(wait),
            _ => None,
        }
    }
}
