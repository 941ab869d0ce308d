//! Tries the hold, and what a plan relies on. Every write here is a dry run.

mod surroundings;
mod trials;

use futures::future::join_all;
use jiff::Timestamp;
use k8s_openapi::api::apps::v1::ReplicaSet;
use kube::{
    ResourceExt,
    api::{ApiResource, DynamicObject, PostParams},
};
use serde_json::json;
use tranche_core::{
    diagnosis::{Checkup, Finding, TrialReading},
    fields::Violation,
    plan::Plan,
    waiting::Waiting,
    workload::WorkloadRef,
};
use tranche_resources::names::{BACKUP_LABEL, PLAN_LABEL};
use tranche_runtime::Outbound;

use crate::{
    cluster::{Cluster, SetRecord, template_of},
    error::{Error, Result},
    workload::Workload,
};

#[derive(Default)]
pub(crate) struct Examination {
    pub(crate) findings: Vec<Finding>,
    pub(crate) readings: Vec<TrialReading>,
}

impl From<Vec<Finding>> for Examination {
    fn from(findings: Vec<Finding>) -> Self {
        Self { findings, readings: Vec::new() }
    }
}

/// The hold marks an ownerless ReplicaSet as restored, so that shows it at work with no workload to try it on.
pub(crate) async fn hold(cluster: &Cluster, namespace: &str) -> Option<Finding> {
    if !cluster.is_hold_installed() {
        return Some(Finding::HoldMissing);
    }
    let labels = json!({"tranche.dev/trial": "true"});
    let template =
        json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "trial", "image": "trial"}]}});
    let mut set = DynamicObject::new("tranche-trial", &ApiResource::erase::<ReplicaSet>(&()))
        .data(json!({"spec": {"replicas": 0, "selector": {"matchLabels": labels}, "template": template}}));
    set.labels_mut().insert(PLAN_LABEL.to_owned(), "trial".to_owned());
    match cluster.api::<SetRecord>(namespace).create(&dry_run(), &set).await.map_err(Error::of_hold_trial) {
        Ok(held) => (!held.labels().contains_key(BACKUP_LABEL)).then(|| Finding::HoldNotInForce(namespace.to_owned())),
        Err(Error::WebhookBlocked(cause)) => Some(Finding::WebhookBlocked(cause)),
        // Validation comes after the hold, and a cluster's own policies may well refuse so bare a pod.
        Err(error) if !error.is_unanswered() && !error.is_not_found() => None,
        Err(error) => Some(Finding::NotChecked(format!("the hold could not be tried: {error}"))),
    }
}

fn dry_run() -> PostParams {
    PostParams { dry_run: true, field_manager: None }
}

pub(crate) async fn plan(
    cluster: &Cluster,
    outbound: &Outbound,
    namespace: &str,
    name: &str,
    plan: &Plan,
) -> Result<Examination> {
    let mut findings = Vec::new();
    let read = async |reference: &WorkloadRef| match (Workload { cluster, namespace, reference }).read().await {
        Err(error) if error.is_not_found() => Ok(None),
        object => Ok::<_, Error>(Some(object?).zip(cluster.observation(namespace, reference))),
    };
    if let Some(pair) = plan.pair()
        && read(&pair.source).await?.is_none()
    {
        findings.push(Finding::WorkloadMissing(pair.source.clone()));
    }
    let (mut objects, mut members) = (Vec::new(), Vec::new());
    for part in plan.members.iter() {
        match read(&part.workload).await? {
            Some((object, seen)) => {
                members.push((seen, template_of(&object)));
                objects.push(object);
            }
            None => findings.push(Finding::WorkloadMissing(part.workload.clone())),
        }
    }
    let Some(size) = members.iter().map(|(seen, _)| seen.size).max() else { return Ok(findings.into()) };
    let copy =
        plan.for_rollout(size, |member| members.iter().any(|(seen, _)| seen.workload == *member && seen.recreates));
    let checkup = match &copy {
        Ok(copy) => Checkup { name, plan: copy, members: &members },
        Err(found) => return Ok(vec![Finding::Stopped(Waiting::InvalidPlan(Violation::join(found)))].into()),
    };
    let surroundings =
        join_all(members.iter().zip(&objects).map(|((seen, _), it)| surroundings::of(cluster, seen, it)));
    let (tried, surroundings) =
        tokio::join!(trials::run(cluster, outbound, namespace, checkup.trials(Timestamp::now())), surroundings);
    findings.extend(tried.findings);
    for (member, mut around) in members.iter().zip(surroundings) {
        if let Some(steering) = plan.part_of(&member.0.workload).and_then(|part| part.steering(name)) {
            around.routing = Some(cluster.examine_routing(namespace, &steering).await);
        }
        let fresh = Vec::from_iter(checkup.findings(member, &around).into_iter().filter(|it| !findings.contains(it)));
        findings.extend(fresh);
    }
    Ok(Examination { findings, readings: tried.readings })
}
