//! What each call requires. One that is not listed is refused.

use tranche_resources::names::{SCHEDULER, STATUS};

#[derive(Clone, Copy, Debug)]
pub(super) enum Rule {
    Anyone,
    /// This verb on the plan that the request names.
    Plan(&'static str),
    /// This verb on the plan of the rollout that the request names.
    Rollout(&'static str),
    /// This verb in the request's namespace. Without one, the handler shows only the namespaces that allow it.
    Namespace(&'static str),
    /// It depends on more than a name, so the handler checks it.
    Handler,
    /// One of these service accounts of the installation.
    Services(&'static [&'static str]),
}

const RULES: &[(&str, &[(&str, Rule)])] = &[
    ("grpc.health.v1.Health", &[("Check", Rule::Anyone), ("Watch", Rule::Anyone)]),
    ("grpc.reflection.v1.ServerReflection", &[("ServerReflectionInfo", Rule::Anyone)]),
    ("grpc.reflection.v1alpha.ServerReflection", &[("ServerReflectionInfo", Rule::Anyone)]),
    (
        "tranche.v1.SchedulerService",
        &[
            ("ApplyPlans", Rule::Handler),
            ("GetPlan", Rule::Plan("get")),
            ("ListPlans", Rule::Namespace("list")),
            ("DeletePlan", Rule::Plan("delete")),
            ("GetRollout", Rule::Rollout("get")),
            ("ListRollouts", Rule::Plan("get")),
            ("WatchRollout", Rule::Plan("get")),
            ("ReadLog", Rule::Rollout("get")),
            ("StartRollout", Rule::Plan("start")),
            ("PauseRollout", Rule::Rollout("pause")),
            ("ResumeRollout", Rule::Rollout("resume")),
            ("ApproveGate", Rule::Rollout("approve")),
            ("PromoteRollout", Rule::Rollout("promote")),
            ("AbortRollout", Rule::Rollout("abort")),
            ("RetryRollout", Rule::Rollout("retry")),
            ("UndoRollout", Rule::Plan("undo")),
            ("DeployRollout", Rule::Handler),
            ("WatchProgress", Rule::Services(&[STATUS])),
        ],
    ),
    (
        "tranche.v1.StatusService",
        &[
            ("GetStatus", Rule::Plan("get")),
            ("ListStatuses", Rule::Namespace("list")),
            ("WatchStatuses", Rule::Handler),
            ("GetSummary", Rule::Namespace("list")),
        ],
    ),
    (
        "tranche.v1.ExecutorService",
        &[
            ("WatchWorkloads", Rule::Services(&[SCHEDULER, STATUS])),
            ("GetTemplate", Rule::Services(&[SCHEDULER])),
            ("Step", Rule::Services(&[SCHEDULER])),
            ("SetImages", Rule::Services(&[SCHEDULER])),
            ("MarkForReaping", Rule::Services(&[SCHEDULER])),
            ("Reap", Rule::Services(&[SCHEDULER])),
            ("Perform", Rule::Services(&[SCHEDULER])),
            ("FollowLog", Rule::Services(&[SCHEDULER])),
        ],
    ),
];

pub(super) fn find(path: &str) -> Option<&'static (&'static str, Rule)> {
    let (service, method) = path.strip_prefix('/')?.split_once('/')?;
    RULES.iter().find(|(name, _)| *name == service)?.1.iter().find(|(name, _)| *name == method)
}

/// A name for metrics, out of a fixed set.
pub(crate) fn method_of(path: &str) -> &'static str {
    find(path).map_or("unknown", |(method, _)| method)
}
