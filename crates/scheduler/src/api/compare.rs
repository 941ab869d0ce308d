//! A rollout, and how it differs from what it took the place of.

use std::time::Duration;

use tokio::time::timeout;
use tonic::Status;
use tranche_core::{
    fields::Violation,
    rollout::{Cause, ConfigRecord, Entry, Rollout, TemplateChange, changes_between},
    workload::{Template, WorkloadRef},
};
use tranche_proto::{invalid_field, v1};

use super::{check_uid, rollout_key};
use crate::{leader::Scheduler, store::Snapshot};

/// Commands look a rollout up with this call, and must work while the executor is down.
const SOURCE_PATIENCE: Duration = Duration::from_secs(3);

/// A version to compare with.
struct Earlier {
    name: String,
    template: Template,
    config: Vec<ConfigRecord>,
}

impl From<Entry<'_>> for Earlier {
    fn from(Entry { rollout, member, .. }: Entry) -> Self {
        Self { name: rollout.id.name.clone(), template: member.template.clone(), config: member.config.clone() }
    }
}

pub(super) async fn get_rollout(
    scheduler: &Scheduler,
    request: &v1::GetRolloutRequest,
) -> Result<v1::GetRolloutResponse, Status> {
    let key = rollout_key(&request.namespace, &request.rollout)?;
    let rollout = scheduler.rollout(&key)?;
    check_uid(&key.name, &rollout.id.uid, &request.rollout_uid)?;
    let chosen = match request.compare_to.as_str() {
        "" => None,
        other if Rollout::plan_in(other) == Some(&rollout.plan_id.name) => {
            Some(scheduler.rollout(&key.sibling(other))?)
        }
        _ => return Err(invalid_field(Violation::new("compare_to", "must be a rollout of the same plan"))),
    };
    let snapshot = scheduler.store.lock().snapshot(&key.sibling(&rollout.plan_id.name));
    let mut response =
        v1::GetRolloutResponse { rollout: Some(v1::Rollout::new(&key.namespace, &rollout)), ..Default::default() };
    let has_several = rollout.plan.has_several_members();
    let mut compared = Vec::new();
    for entry in rollout.entries().filter(|entry| entry.moves() || chosen.is_some()) {
        let before = match &chosen {
            Some(chosen) => in_chosen(chosen, entry),
            None => replaced(scheduler, &snapshot, entry).await,
        };
        let workload = if has_several { entry.member.workload.name.clone() } else { String::new() };
        let change = |TemplateChange { path, before, after }| v1::TemplateChange {
            path,
            before,
            after,
            workload: workload.clone(),
        };
        match before {
            Ok(Earlier { name, template, config }) => {
                response.changes.extend(changes_between((&template, &config), entry.member).into_iter().map(change));
                compared.push(name);
            }
            // The others' changes are still worth showing.
            Err(cause) => {
                let whole = TemplateChange { path: "spec".to_owned(), before: None, after: Some(format!("({cause})")) };
                response.changes.extend(has_several.then(|| change(whole)));
                response.no_comparison = cause;
            }
        }
    }
    match compared.into_iter().max_by_key(|name| (name.len(), name.clone())) {
        Some(latest) => (response.compared_with, response.no_comparison) = (latest, String::new()),
        None if response.no_comparison.is_empty() => response.no_comparison = "it changes no workload".to_owned(),
        None => response.changes.clear(),
    }
    Ok(response)
}

/// A pair's rollouts each have a target of their own.
fn in_chosen(chosen: &Rollout, entry: Entry) -> Result<Earlier, String> {
    let is_same = |other: &Entry| other.member.workload == entry.member.workload || entry.plan.pair().is_some();
    let other = chosen.entries().find(is_same).ok_or_else(|| format!("{} did not have it", chosen.id.name))?;
    Ok(other.into())
}

/// What came before, or why that is not known.
async fn replaced(scheduler: &Scheduler, snapshot: &Snapshot, entry: Entry<'_>) -> Result<Earlier, String> {
    match (snapshot.history().replaced_by(entry), entry.plan.pair()) {
        (Some(before), _) => Ok(before.into()),
        (None, Some(pair)) => source(scheduler, &snapshot.key.namespace, &pair.source).await,
        (None, None) if entry.number == 1 || entry.cause == Cause::Install => Err("it is the first version".to_owned()),
        (None, None) => Err("the version before it is no longer on record".to_owned()),
    }
}

/// No rollout records the first source of a pair.
async fn source(scheduler: &Scheduler, namespace: &str, source: &WorkloadRef) -> Result<Earlier, String> {
    match timeout(SOURCE_PATIENCE, scheduler.executor.template(namespace, source, None)).await {
        Ok(Ok(version)) => {
            let template = version.and_then(|version| version.template);
            let template = template.ok_or_else(|| format!("its source, {source}, no longer exists"))?;
            Ok(Earlier { name: source.to_string(), template, config: Vec::new() })
        }
        Ok(Err(failure)) => Err(format!("{source} cannot be read now: {}", failure.message())),
        Err(_) => Err(format!("{source} cannot be read now: the executor did not answer")),
    }
}
