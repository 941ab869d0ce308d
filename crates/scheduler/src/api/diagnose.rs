//! What would keep the installation, or a plan, from working.

use jiff::Timestamp;
use tonic::Status;
use tranche_core::{
    diagnosis::{Finding, missing_followed, under_rules},
    fields::check_namespace,
    manifest::NamedPlan,
    plan::Plan,
    waiting::Waiting,
    workload::policy_named_in,
};
use tranche_proto::{invalid_field, v1};
use tranche_runtime::Key;

use super::{no_plan, plan_key};
use crate::leader::Scheduler;

pub(super) async fn diagnose(
    scheduler: &Scheduler,
    request: &v1::DiagnoseRequest,
) -> Result<v1::DiagnoseResponse, Status> {
    check_namespace("namespace", &request.namespace).map_err(invalid_field)?;
    if !scheduler.environment.covers(&request.namespace) {
        return Ok(only(Finding::NamespaceNotCovered(request.namespace.clone())));
    }
    if request.plan.is_empty() {
        return Ok(examine(scheduler, &Key::new(&request.namespace, ""), None, &[]).await);
    }
    let key = plan_key(&request.namespace, &request.plan)?;
    // It may have been applied a moment ago.
    let stored = scheduler.plans(&key.namespace).get_opt(&key.name).await.map_err(tranche_runtime::kube_status)?;
    scheduler.learn_plan(&stored.ok_or_else(|| no_plan(scheduler, &key))?);
    let snapshot = scheduler.store.lock().snapshot(&key);
    let v1::DiagnoseResponse { mut findings, readings } = examine(scheduler, &key, snapshot.valid_plan(), &[]).await;
    // The others are either found above, or a release's own news.
    let stop = snapshot.decide().waiting.filter(|waiting| {
        use Waiting::{InvalidPlan, InvalidRollout, SelectingAll, SelectorOverlap, VerifyFailed};
        matches!(
            waiting,
            InvalidPlan(_) | InvalidRollout(..) | SelectingAll(_) | SelectorOverlap { .. } | VerifyFailed(_)
        )
    });
    findings.extend(stop.map(|waiting| Finding::Stopped(waiting).into()).filter(|stop| !findings.contains(stop)));
    findings.extend(under_rules(&snapshot.rules, snapshot.valid_plan(), Timestamp::now()).into_iter().map(Into::into));
    Ok(v1::DiagnoseResponse { findings, readings })
}

/// As its policies would have it, and as if all the plans in `applied` were stored.
pub(super) async fn examine_unstored(
    scheduler: &Scheduler,
    key: &Key,
    named: &NamedPlan,
    applied: &[Key],
) -> Vec<v1::Finding> {
    let policy = policy_named_in(&named.annotations);
    let mut rules = {
        let governance = &scheduler.store.lock().governance;
        governance.rules(&key.namespace, governance.coverage_by(&key.namespace, &named.labels, policy.as_deref()))
    };
    let resolved = rules.coverage.resolve(&named.plan);
    let plan = resolved.as_ref().or(Some(&named.plan));
    let mut findings = examine(scheduler, key, plan, applied).await.findings;
    findings.extend(under_rules(&rules, plan, Timestamp::now()).into_iter().map(Into::into));
    findings
}

async fn examine(scheduler: &Scheduler, key: &Key, plan: Option<&Plan>, unstored: &[Key]) -> v1::DiagnoseResponse {
    let mut found = match scheduler.executor.examine(key, plan).await {
        Ok(v1::ExamineResponse { findings, readings }) => v1::DiagnoseResponse { findings, readings },
        Err(failure) => only(Finding::NotChecked(format!("the executor could not check it: {}", failure.message()))),
    };
    let rival = plan.and_then(|plan| scheduler.store.lock().rival_of(key, plan));
    found.findings.extend(rival.map(|(workload, other)| Finding::SecondPlan { workload, other }.into()));
    let may_exist = |namespace: &str, name: &str| {
        let (store, other) = (scheduler.store.lock(), Key::new(namespace, name));
        store.check_readable(namespace).is_err() || store.plans.get(&other).is_some() || unstored.contains(&other)
    };
    let missing = plan.into_iter().flat_map(|plan| missing_followed(plan, &key.namespace, &key.name, may_exist));
    found.findings.extend(missing.map(Into::into));
    found
}

fn only(finding: Finding) -> v1::DiagnoseResponse {
    v1::DiagnoseResponse { findings: vec![finding.into()], readings: Vec::new() }
}
