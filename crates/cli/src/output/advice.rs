//! What to type next.

use tranche_proto::v1;

pub(crate) fn next_step(status: &v1::PlanStatus) -> Option<String> {
    let (namespace, waiting) = (&status.namespace, status.waiting.as_ref());
    let tranche = |command: &str| format!("tranche {command} {} -n {namespace}", status.name);
    let pods = || status.rollout.iter().flat_map(|it| it.gates.iter().flat_map(|gate| &gate.pod).chain(&it.deployer));
    let has_failed_pod = pods().any(|pod| pod.phase() == v1::PodPhase::Failed && !pod.log_tail.is_empty());
    if status.stale {
        return Some("kubectl get pods -A -l app.kubernetes.io/name=tranche".to_owned());
    }
    Some(match waiting?.reason.as_str() {
        "AwaitingApproval" => format!("{}, or {}", tranche("approve"), tranche("abort")),
        "AwaitingPod" | "AwaitingDeployer" if pods().any(|pod| pod.phase() == v1::PodPhase::Running) => tranche("logs"),
        "Paused" if status.rollout.as_ref().is_some_and(|rollout| rollout.paused.is_some()) => tranche("resume"),
        "Reverted" | "Reverting" | "FailureHeld" if has_failed_pod => tranche("logs"),
        "Reverted" | "RevisionBarred" => format!("release a fix, or {}", tranche("retry")),
        "RestoredFromBackup" => format!("{}, or {}", tranche("retry"), tranche("undo")),
        "FailureHeld" => tranche("abort"),
        _ if waiting?.has_pod_trouble => {
            format!("kubectl get events -n {namespace} --field-selector type=Warning")
        }
        _ => return None,
    })
}
