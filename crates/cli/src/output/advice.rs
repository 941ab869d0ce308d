//! What to type next.

use tranche_proto::v1;

pub(crate) fn next_step(status: &v1::PlanStatus) -> Option<String> {
    let (namespace, rollout) = (&status.namespace, status.rollout.as_ref());
    let tranche = |command: &str| format!("tranche {command} {} -n {namespace}", status.name);
    let pods = || rollout.iter().flat_map(|it| it.gates.iter().flat_map(|gate| &gate.pod).chain(&it.deployer));
    let has_log = pods().any(|pod| pod.phase() == v1::PodPhase::Failed && !pod.log_tail.is_empty())
        || rollout.is_some_and(|rollout| rollout.crash.is_some());
    let then = |step: String| if has_log { format!("{}; then {step}", tranche("logs")) } else { step };
    if status.stale {
        return Some("kubectl get pods -A -l app.kubernetes.io/name=tranche".to_owned());
    }
    let Some(waiting) = &status.waiting else {
        let can_undo =
            rollout.is_some_and(|it| it.outcome() == v1::Outcome::Released && it.number > 1 && is_in_place(it));
        return can_undo.then(|| format!("nothing, or {} to go back", tranche("undo")));
    };
    let undo = if rollout.is_some_and(has_way_back) { format!(", or {}", tranche("undo")) } else { String::new() };
    Some(match waiting.reason.as_str() {
        _ if waiting.gate == "keep-old" => {
            format!(
                "wait, or {} --reason TEXT to finish now, or {} to switch back",
                tranche("promote"),
                tranche("abort")
            )
        }
        "AwaitingApproval" => format!("{}, or {}", tranche("approve"), tranche("abort")),
        "AwaitingPod" | "AwaitingDeployer" if pods().any(|pod| pod.phase() == v1::PodPhase::Running) => tranche("logs"),
        "Paused" if rollout.is_some_and(|rollout| rollout.paused.is_some()) => tranche("resume"),
        "Frozen" if status.freeze.as_ref()?.namespace.is_empty() => "wait, or tranche unfreeze -A".to_owned(),
        "Frozen" => format!("wait, or tranche unfreeze -n {namespace}"),
        "Reverted" => then(format!("release a fix, or {}{undo}", tranche("retry"))),
        "RevisionBarred" => format!("release a fix, or {}{undo}", tranche("retry")),
        "RestoredFromBackup" => format!("{}, or {}", tranche("retry"), tranche("undo")),
        "FailureHeld" => then(tranche("abort")),
        "Reverting" | "BatchInProgress" if has_log && (waiting.has_pod_trouble || rollout?.is_finished()) => {
            tranche("logs")
        }
        "WorkloadMissing" | "HoldMissing" | "WriteFailed" | "TrafficNotReady" => tranche("doctor"),
        _ if waiting.has_pod_trouble => format!("kubectl get events -n {namespace} --field-selector type=Warning"),
        _ => return None,
    })
}

fn is_in_place(rollout: &v1::Rollout) -> bool {
    let strategy = rollout.spec.as_ref().and_then(|spec| spec.strategy.as_ref()?.kind.as_ref());
    !matches!(strategy, Some(v1::strategy::Kind::Pair(_)))
}

fn has_way_back(rollout: &v1::Rollout) -> bool {
    is_in_place(rollout) && rollout.cause() != v1::Cause::Install
}
