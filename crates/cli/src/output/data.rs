//! What `-o json` and `-o yaml` print. Scripts depend on these fields, so add to them and rename none.

use serde_json::{Value, json};
use tranche_core::{
    gates::{Check, Duty},
    plan::{BatchGoal, Part, PlanSpec},
    traffic::Shift,
    windows::WindowsSpec,
};
use tranche_proto::{from_timestamp, v1};

use super::{
    planned::{self, Planned},
    policies, steps, text,
};

pub(crate) fn items(items: impl IntoIterator<Item = Value>) -> Value {
    json!({"items": Value::from_iter(items)})
}

pub(crate) fn applied(plan: &v1::RolloutPlan, applied: &v1::AppliedPlan, is_dry_run: bool) -> Value {
    json!({
        "namespace": plan.namespace,
        "name": plan.name,
        "generation": plan.generation,
        "result": applied.result().label(),
        "dryRun": is_dry_run,
        "findings": each(&applied.findings, finding),
    })
}

pub(crate) fn finding(finding: &v1::Finding) -> Value {
    let v1::Finding { reason, message, advice, .. } = finding;
    json!({"severity": finding.severity().label(), "reason": reason, "message": message, "advice": advice})
}

pub(crate) fn trial_reading(v1::TrialReading { check, query, result }: &v1::TrialReading) -> Value {
    json!({"check": check, "query": query, "result": result})
}

pub(crate) fn comparison(found: &v1::GetRolloutResponse) -> Value {
    json!({
        "rollout": found.rollout.as_ref().map(|rollout| &rollout.name),
        "comparedWith": given(&found.compared_with),
        "noComparison": given(&found.no_comparison),
        "changes": each(&found.changes, |it| json!({"workload": given(&it.workload), "path": it.path, "before": it.before, "after": it.after})),
    })
}

pub(crate) fn deleted(namespace: &str, plan: &str, reaped: &[v1::WorkloadRef]) -> Value {
    json!({"namespace": namespace, "name": plan, "reaped": each(reaped, workload)})
}

pub(crate) fn preview(plan: &str, replicas: u32, steps: &[Planned], resolved: Option<&v1::Resolution>) -> Value {
    json!({"name": plan, "replicas": replicas, "steps": each(steps, planned_step), "resolution": resolved.map(resolution)})
}

fn planned_step(step: &Planned) -> Value {
    match step {
        Planned::Batch { part, number, goal, shift } => planned_batch(part, *number, *goal, shift.as_ref()),
        Planned::Switch(service) => json!({"kind": "switch", "service": service}),
        Planned::Gate(gate) => {
            let mut data = check(&gate.id, &(&gate.spec()).into());
            data["policy"] = json!(gate.origin.as_ref().map(|origin| &origin.policy));
            data["required"] = json!(gate.origin.as_ref().is_some_and(|origin| origin.duty != Duty::Default));
            data
        }
    }
}

fn resolution(resolution: &v1::Resolution) -> Value {
    json!({
        "spec": resolution.spec.clone().and_then(|spec| PlanSpec::try_from(spec).ok()),
        "policies": each(&resolution.policies, policy),
        "summaries": policies::summaries(resolution),
        "windows": policies::windows(resolution),
    })
}

fn policy(policy: &v1::AppliedPolicy) -> Value {
    json!({
        "name": policy.name,
        "enforced": policy.enforced,
        "defaults": policy.defaults,
        "require": policy.clone().read().ok().map(|policy| policy.require),
        "windows": policy.windows.clone().and_then(|windows| WindowsSpec::try_from(windows).ok()),
        "maxConcurrent": (policy.max_concurrent > 0).then_some(policy.max_concurrent),
    })
}

pub(crate) fn freeze(freeze: &v1::Freeze) -> Value {
    json!({"namespace": given(&freeze.namespace), "by": freeze.act.as_ref().map(act), "summary": policies::freeze(freeze)})
}

fn planned_batch(part: &Part, number: usize, goal: BatchGoal, traffic: Option<&Shift>) -> Value {
    let mut data =
        json!({"kind": "batch", "number": number, "new": goal.new, "old": goal.old, "tolerated": goal.tolerated});
    (data["workload"], data["wave"]) = (json!(part.workload.name), json!(part.wave));
    if let Some(traffic) = traffic {
        data["traffic"] = shift(traffic);
    }
    data
}

fn shift(shift: &Shift) -> Value {
    json!({"percent": f64::from(shift.weight.permille()) / 10.0, "headers": shift.headers, "summary": shift.to_string()})
}

fn wire_shift(wire: Option<&v1::Shift>) -> Option<Value> {
    Some(shift(&wire?.read("").ok()?))
}

fn traffic(traffic: &v1::TrafficStatus) -> Value {
    json!({
        "service": traffic.service,
        "previewService": traffic.preview_service,
        "serviceHash": given(&traffic.service_hash),
        "previewHash": given(&traffic.preview_hash),
        "shift": wire_shift(traffic.shift.as_ref()),
        "switched": traffic.switched,
        "summary": traffic.summary,
    })
}

pub(crate) fn status(status: &v1::PlanStatus) -> Value {
    let waiting = |waiting: &v1::Waiting| {
        json!({
            "reason": waiting.reason,
            "message": waiting.message,
            "gate": given(&waiting.gate),
            "until": waiting.until.map(from_timestamp),
        })
    };
    let condition = |condition: &v1::Condition| {
        json!({
            "type": condition.r#type,
            "status": condition.status().label(),
            "reason": condition.reason,
            "message": condition.message,
            "lastTransitionTime": condition.last_transition_time.map(from_timestamp),
        })
    };
    let target = |target: &v1::TargetStatus| json!({"workload": target.workload.as_ref().map(workload), "pods": target.pods.map(pods)});
    json!({
        "namespace": status.namespace,
        "name": status.name,
        "uid": status.uid,
        "observedGeneration": status.observed_generation,
        "state": status.state().label(),
        "waiting": status.waiting.as_ref().map(waiting),
        "warnings": each(&status.warnings, waiting),
        "conditions": each(&status.conditions, condition),
        "rollout": status.rollout.as_ref().map(rollout),
        "targets": each(&status.targets, target),
        "running": each(&status.running, running),
        "traffic": each(&status.traffic, traffic),
        "since": status.since.map(from_timestamp),
        "stale": status.stale,
        "staleReason": given(&status.stale_reason),
        "labels": status.labels,
        "resolution": status.resolution.as_ref().map(resolution),
        "planned": planned::next_release(status),
        "freeze": status.freeze.as_ref().map(freeze),
        "next": super::advice::next_step(status),
    })
}

fn running(running: &v1::RunningVersion) -> Value {
    json!({
        "workload": running.workload.as_ref().map(workload),
        "rollout": running.version.as_ref().map(|version| &version.rollout),
        "images": running.version.as_ref().map(|version| &version.images),
        "pods": running.pods,
        "ready": running.ready,
    })
}

pub(crate) fn rollout(rollout: &v1::Rollout) -> Value {
    let batch = |batch: &v1::BatchStatus| {
        json!({
            "number": batch.number,
            "wave": (batch.wave > 0).then_some(batch.wave),
            "numberInWave": batch.number_in_wave,
            "goal": batch.goal,
            "done": batch.done,
            "state": steps::batch_state(rollout, batch),
            "traffic": wire_shift(batch.traffic.as_ref()),
        })
    };
    let switch = |it: &v1::SwitchStatus| json!({"service": it.service, "batchesBefore": it.batches_before, "done": it.done, "state": steps::switch_state(rollout, it)});
    let crash = |it: &v1::Crash| json!({"pod": it.pod, "container": it.container, "logTail": it.log_tail});
    json!({
        "namespace": rollout.namespace,
        "name": rollout.name,
        "uid": rollout.uid,
        "plan": rollout.plan,
        "number": rollout.number,
        "cause": rollout.cause().label(),
        "spec": rollout.spec.clone().and_then(|spec| PlanSpec::try_from(spec).ok()),
        "targets": each(&rollout.targets, target),
        "phase": rollout.phase().label(),
        "outcome": given(&rollout.outcome().label()),
        "message": given(&rollout.message),
        "settled": rollout.settled,
        "batches": each(&rollout.batches, batch),
        "switches": each(&rollout.switches, switch),
        "gates": each(&rollout.gates, gate),
        "deployer": rollout.deployer.as_ref().map(pod_run),
        "requested": rollout.requested.as_ref().map(act),
        "commit": given(&rollout.commit),
        "crash": rollout.crash.as_ref().map(crash),
        "paused": rollout.paused.as_ref().map(act),
        "promoted": rollout.promoted.as_ref().map(act),
        "overridden": rollout.overridden.as_ref().map(act),
        "policies": each(&rollout.policies, policy),
        "aborted": rollout.aborted.as_ref().map(act),
        "createTime": rollout.create_time.map(from_timestamp),
        "finishTime": rollout.finish_time.map(from_timestamp),
        "deadline": rollout.deadline.map(from_timestamp),
        "milestones": each(&rollout.milestones, milestone),
    })
}

fn target(target: &v1::RolloutTarget) -> Value {
    json!({
        "workload": target.workload.as_ref().map(workload),
        "revision": target.revision.as_ref().map(|revision| json!({"hash": revision.hash, "digest": revision.digest})),
        "images": target.images,
        "idle": target.idle,
        "wave": target.wave,
        "pods": target.pods.map(pods),
    })
}

fn workload(workload: &v1::WorkloadRef) -> Value {
    json!({"apiVersion": workload.api_version, "kind": workload.kind, "name": workload.name})
}

fn pods(pods: v1::PodCounts) -> Value {
    json!({
        "size": pods.size,
        "upgraded": pods.upgraded,
        "upgradedReady": pods.upgraded_ready,
        "old": pods.old,
        "oldReady": pods.old_ready,
    })
}

fn check(id: &str, gate: &v1::Gate) -> Value {
    let (check, when) = (gate.check(), gate.when().label());
    let wait = if let Some(Check::Wait(period)) = &check { Some(period) } else { None };
    let kind = check.as_ref().map_or(text::UNKNOWN_KIND, Check::kind);
    json!({"id": id, "name": given(&gate.name), "kind": kind, "wait": wait, "when": given(&when)})
}

fn pod_run(pod: &v1::PodRun) -> Value {
    json!({
        "name": pod.name,
        "phase": pod.phase().label(),
        "createTime": pod.create_time.map(from_timestamp),
        "startTime": pod.start_time.map(from_timestamp),
        "finishTime": pod.finish_time.map(from_timestamp),
        "exitCode": pod.exit_code,
        "message": given(&pod.message),
        "logTail": pod.log_tail,
    })
}

fn gate(gate: &v1::GateStatus) -> Value {
    let spec = gate.gate.clone().unwrap_or_default();
    let mut data = check(&gate.id, &spec);
    if let Some(Check::Metric(metric)) = spec.check() {
        (data["min"], data["max"]) = (json!(metric.min), json!(metric.max));
    }
    data["batchesBefore"] = json!(gate.batches_before);
    data["during"] = json!(gate.during);
    data["afterSwitch"] = json!(gate.after_switch);
    data["state"] = json!(gate.state().label());
    data["startTime"] = json!(gate.start_time.map(from_timestamp));
    data["finishTime"] = json!(gate.finish_time.map(from_timestamp));
    data["user"] = json!(given(&gate.user));
    data["reason"] = json!(given(&gate.reason));
    data["policy"] = json!(given(&gate.policy));
    data["required"] = json!(gate.required);
    data["approvals"] = each(&gate.approvals, act);
    data["answer"] = json!(given(&gate.answer));
    data["message"] = json!(given(&gate.message));
    data["pod"] = json!(gate.pod.as_ref().map(pod_run));
    data["readings"] = each(&gate.readings, reading);
    data["comparison"] = json!(gate.comparison.map(|it| json!({
        "requests": it.requests,
        "rate": it.rate,
        "stableRate": it.stable_rate,
        "againstPast": it.against_past,
        "passed": it.passed,
    })));
    data
}

fn reading(v1::Reading { time, value, stable, good }: &v1::Reading) -> Value {
    json!({"time": time.map(from_timestamp), "value": value, "stable": stable, "good": good})
}

fn act(act: &v1::Act) -> Value {
    json!({"user": act.user, "time": act.time.map(from_timestamp), "reason": given(&act.reason)})
}

fn milestone(milestone: &v1::Milestone) -> Value {
    json!({
        "sequence": milestone.sequence,
        "time": milestone.time.map(from_timestamp),
        "reason": milestone.reason,
        "message": milestone.message,
        "warning": milestone.warning,
        "user": given(&milestone.user),
    })
}

fn each<T>(items: &[T], convert: impl Fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect()
}

/// Protobuf has an empty string where JSON has null.
fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}
