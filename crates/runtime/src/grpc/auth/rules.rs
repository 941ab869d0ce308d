//! What each call requires. One that is not listed is refused.

use prost::{DecodeError, Message};
use tranche_core::rollout::Rollout;
use tranche_proto::v1;
use tranche_resources::names::{SCHEDULER, STATUS};

use crate::kubernetes::reviews::Right;

#[derive(Clone, Copy, Debug)]
pub(super) enum Rule {
    Anyone,
    /// The right, if any, that this function finds the encoded request to need.
    Request(fn(&[u8]) -> Result<Option<Right>, DecodeError>),
    /// It depends on more than a name, so the handler checks it.
    Handler,
    /// One of these service accounts of the installation.
    Services(&'static [&'static str]),
}

/// This verb on the plan that the request names.
macro_rules! on_plan {
    ($verb:literal, $request:ident) => {
        Rule::Request(|message| {
            let v1::$request { namespace, plan, .. } = Message::decode(message)?;
            Ok(Some(Right::on_plan($verb, &namespace, &plan)))
        })
    };
}

/// This verb on the plan of the rollout that the request names.
macro_rules! on_rollout {
    ($verb:literal, $request:ident) => {
        Rule::Request(|message| {
            let v1::$request { namespace, rollout, .. } = Message::decode(message)?;
            Ok(Some(Right::on_plan($verb, &namespace, Rollout::plan_in(&rollout).unwrap_or_default())))
        })
    };
}

/// This verb in the request's namespace. Without one, the handler shows only the namespaces that allow it.
macro_rules! in_namespace {
    ($verb:literal, $request:ident) => {
        Rule::Request(|message| {
            let v1::$request { namespace, .. } = Message::decode(message)?;
            Ok((!namespace.is_empty()).then(|| Right::on_plan($verb, &namespace, "")))
        })
    };
}

const RULES: &[(&str, &[(&str, Rule)])] = &[
    ("grpc.health.v1.Health", &[("Check", Rule::Anyone), ("Watch", Rule::Anyone)]),
    ("grpc.reflection.v1.ServerReflection", &[("ServerReflectionInfo", Rule::Anyone)]),
    ("grpc.reflection.v1alpha.ServerReflection", &[("ServerReflectionInfo", Rule::Anyone)]),
    (
        "tranche.v1.SchedulerService",
        &[
            ("ApplyPlans", Rule::Handler),
            ("GetPlan", on_plan!("get", GetPlanRequest)),
            ("ListPlans", in_namespace!("list", ListPlansRequest)),
            ("DeletePlan", on_plan!("delete", DeletePlanRequest)),
            ("GetRollout", on_rollout!("get", GetRolloutRequest)),
            ("ListRollouts", on_plan!("get", ListRolloutsRequest)),
            ("WatchRollout", on_plan!("get", WatchRolloutRequest)),
            ("ReadLog", on_rollout!("get", ReadLogRequest)),
            ("StartRollout", on_plan!("start", StartRolloutRequest)),
            ("PauseRollout", on_rollout!("pause", PauseRolloutRequest)),
            ("ResumeRollout", on_rollout!("resume", ResumeRolloutRequest)),
            ("ApproveGate", on_rollout!("approve", ApproveGateRequest)),
            ("PromoteRollout", on_rollout!("promote", PromoteRolloutRequest)),
            ("AbortRollout", on_rollout!("abort", AbortRolloutRequest)),
            ("RetryRollout", on_rollout!("retry", RetryRolloutRequest)),
            ("UndoRollout", on_plan!("undo", UndoRolloutRequest)),
            ("RestartRollout", on_plan!("restart", RestartRolloutRequest)),
            ("FreezeRollouts", Rule::Handler),
            ("UnfreezeRollouts", Rule::Handler),
            ("DeployRollout", Rule::Handler),
            ("Diagnose", on_plan!("get", DiagnoseRequest)),
            ("WatchProgress", Rule::Services(&[STATUS])),
        ],
    ),
    (
        "tranche.v1.StatusService",
        &[
            ("GetStatus", on_plan!("get", GetStatusRequest)),
            ("ListStatuses", in_namespace!("list", ListStatusesRequest)),
            ("WatchStatuses", Rule::Handler),
            ("GetSummary", in_namespace!("list", GetSummaryRequest)),
        ],
    ),
    (
        "tranche.v1.ExecutorService",
        &[
            ("WatchWorkloads", Rule::Services(&[SCHEDULER, STATUS])),
            ("GetTemplate", Rule::Services(&[SCHEDULER])),
            ("Step", Rule::Services(&[SCHEDULER])),
            ("SetImages", Rule::Services(&[SCHEDULER])),
            ("MarkForRestart", Rule::Services(&[SCHEDULER])),
            ("MarkForReaping", Rule::Services(&[SCHEDULER])),
            ("Reap", Rule::Services(&[SCHEDULER])),
            ("Examine", Rule::Services(&[SCHEDULER])),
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

#[cfg(test)]
mod tests {
    use prost::encoding::string;
    use prost_types::{DescriptorProto, FileDescriptorSet};

    use super::*;

    /// Sets those of the fields that the message has, under the numbers that the `.proto` file gives them.
    fn encode(message: &DescriptorProto, fields: &[(&str, &str)]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (name, value) in fields {
            if let Some(field) = message.field.iter().find(|field| field.name() == *name) {
                string::encode(field.number().unsigned_abs(), &(*value).to_owned(), &mut bytes);
            }
        }
        bytes
    }

    fn right_for(service: &str, method: &str, fields: &[(&str, &str)]) -> Option<Right> {
        let files = FileDescriptorSet::decode(tranche_proto::DESCRIPTORS).unwrap().file;
        let mut methods = files.iter().flat_map(|file| &file.service).flat_map(|service| &service.method);
        let input = methods.find(|it| it.name() == method).unwrap().input_type();
        let mut messages = files.iter().flat_map(|file| &file.message_type);
        let request = messages.find(|it| input == format!(".tranche.v1.{}", it.name())).unwrap();
        let Some((_, Rule::Request(needs))) = find(&format!("/tranche.v1.{service}/{method}")) else {
            panic!("{method} is not decided from its request");
        };
        needs(&encode(request, fields)).unwrap()
    }

    #[test]
    fn each_request_needs_its_verb_on_the_plan_that_it_names() {
        let fields = [("namespace", "shop"), ("plan", "web"), ("rollout", "db-2")];
        for (service, method, verb, plan) in [
            ("SchedulerService", "GetPlan", "get", "web"),
            ("SchedulerService", "ListPlans", "list", ""),
            ("SchedulerService", "DeletePlan", "delete", "web"),
            ("SchedulerService", "GetRollout", "get", "db"),
            ("SchedulerService", "ListRollouts", "get", "web"),
            ("SchedulerService", "WatchRollout", "get", "web"),
            ("SchedulerService", "ReadLog", "get", "db"),
            ("SchedulerService", "StartRollout", "start", "web"),
            ("SchedulerService", "PauseRollout", "pause", "db"),
            ("SchedulerService", "ResumeRollout", "resume", "db"),
            ("SchedulerService", "ApproveGate", "approve", "db"),
            ("SchedulerService", "PromoteRollout", "promote", "db"),
            ("SchedulerService", "AbortRollout", "abort", "db"),
            ("SchedulerService", "RetryRollout", "retry", "db"),
            ("SchedulerService", "UndoRollout", "undo", "web"),
            ("SchedulerService", "RestartRollout", "restart", "web"),
            ("SchedulerService", "Diagnose", "get", "web"),
            ("StatusService", "GetStatus", "get", "web"),
            ("StatusService", "ListStatuses", "list", ""),
            ("StatusService", "GetSummary", "list", ""),
        ] {
            assert_eq!(right_for(service, method, &fields), Some(Right::on_plan(verb, "shop", plan)), "{method}");
        }
    }

    #[test]
    fn only_a_list_is_left_to_its_handler_when_it_names_nothing() {
        assert_eq!(right_for("SchedulerService", "ListPlans", &[]), None);
        assert_eq!(right_for("SchedulerService", "GetPlan", &[]), Some(Right::on_plan("get", "", "")));
        assert_eq!(right_for("SchedulerService", "AbortRollout", &[]), Some(Right::on_plan("abort", "", "")));
    }

    #[test]
    fn an_unknown_call_has_no_rule() {
        for path in ["/tranche.v1.SchedulerService/Later", "/tranche.v1.StatusService/GetPlan", "/GetPlan", ""] {
            assert!(find(path).is_none(), "{path}");
        }
    }
}
