//! Carries out what the driver of StatefulSets and DaemonSets asks for.

mod fallback;

use std::time::Duration;

use kube::api::{DynamicObject, Patch};
use serde_json::{Value, json};
use tranche_core::{
    drivers::{
        Next,
        deployment::HoldLabel,
        pod_set::{self as driver, PodSet, Write},
    },
    goal::{Goal, Intent},
    workload::{CHANGED_BY_ANNOTATION, ObjectId, Revision, Version},
};
use tranche_resources::names::{
    BACKUP_LABEL, GUEST_MANAGER, HOLD_LABEL, MANAGER, PARTITION_LABEL, PLAN_LABEL, RESTORED_ANNOTATION,
};
use tranche_runtime::{Key, Sighting, delete_within, is_conflict, is_not_found, only};

use crate::{
    cluster::{Touched, template_in, template_of},
    error::{Error, Result},
    workload::{Attempt, Workload, disowning},
};

pub(crate) fn look(Workload { cluster, namespace, reference }: Workload) -> Option<PodSet> {
    cluster.cache().pod_sets.get(namespace, reference)
}

pub(crate) async fn step(workload: Workload<'_>, goal: &Goal, intent: &Intent) -> Next<Attempt> {
    let Workload { cluster, namespace, reference } = workload;
    let needs_fresh_pods = look(workload).is_some_and(
        |set| matches!(driver::next(goal, intent, &set), Next::Write(write) if driver::needs_fresh_pods(&write, &set)),
    );
    if needs_fresh_pods
        && let Err(error) = cluster.read_members(reference.kind, &Key::new(namespace, &reference.name)).await
    {
        return Next::Write((format!("read the pods of {reference}"), Err(error)));
    }

    let (write, set, touched, version) = {
        let sets = &cluster.cache().pod_sets;
        let Some(set) = sets.get(namespace, workload.reference) else {
            return if matches!(intent, Intent::Abandon { .. }) { Next::Arrived } else { Next::Wait };
        };
        let write = match driver::next(goal, intent, &set) {
            Next::Arrived => return Next::Arrived,
            Next::Wait => return Next::Wait,
            Next::Write(write) => write,
        };
        let (touched, version) = match &write {
            // A pod that was chosen for being down may have come up since.
            Write::DeletePod(pod) => {
                (Touched::Pod(pod.name.clone()), sets.members.version(&Key::new(namespace, &pod.name)))
            }
            _ => {
                let version = sets.of_kind(set.workload.kind).version(&Key::new(namespace, &set.workload.name));
                (Touched::Workload(set.workload.clone()), version)
            }
        };
        (write, set, touched, version)
    };
    let (plan, description) = (Key::new(workload.namespace, &goal.plan.name), describe(&write, &set));
    Next::Write((description, workload.cluster.write_for(&plan, touched, send(workload, &set, &version, write)).await))
}

fn describe(write: &Write, PodSet { workload, .. }: &PodSet) -> String {
    match write {
        Write::Labels { .. } | Write::ForgetRestorer => format!("label {workload}"),
        Write::Partition(partition) => format!("move the partition of {workload} to {partition}"),
        Write::Resume => format!("release {workload}"),
        Write::Template { .. } => format!("restore the template of {workload}"),
        Write::PointTemplate(_) => format!("point the template of {workload} at its ConfigMaps"),
        Write::Fallback { .. } => format!("have {workload} fall back on copies of its ConfigMaps"),
        Write::Disown => format!("give up fields of {workload}"),
        Write::DeletePod(pod) => format!("delete Pod {}", pod.name),
    }
}

async fn send(workload: Workload<'_>, set: &PodSet, version: &str, write: Write) -> Result<()> {
    let labels = |plan: &Option<String>, hold: Option<HoldLabel>| {
        let labels =
            json!({PLAN_LABEL: plan, HOLD_LABEL: hold.map(<&str>::from), PARTITION_LABEL: null, BACKUP_LABEL: null});
        let mut annotations = json!({RESTORED_ANNOTATION: null});
        if plan.is_none() || set.plan.is_none() {
            annotations[CHANGED_BY_ANNOTATION] = Value::Null;
        }
        json!({"metadata": {"labels": labels, "annotations": annotations}})
    };
    let (manager, mut body) = match write {
        Write::DeletePod(pod) => return delete_pod(workload, &pod, Some(version), None).await,
        Write::Fallback { template, copies } => {
            return fallback::change(workload, set, version, template, &copies).await;
        }
        Write::PointTemplate(copies) => {
            let template = template_of(&workload.read().await?).pointed_at(&copies);
            return workload.replace_template(version, template, Vec::new()).await;
        }
        Write::Template { template, copies, restored_by } => {
            let mut annotations = workload.read().await?.metadata.annotations.unwrap_or_default();
            annotations.remove(RESTORED_ANNOTATION);
            annotations.extend(restored_by.map(|uid| (RESTORED_ANNOTATION.to_owned(), uid)));
            let annotate = json!({"op": "add", "path": "/metadata/annotations", "value": annotations});
            return workload.replace_template(version, template.pointed_at(&copies), vec![annotate]).await;
        }
        Write::Labels { plan, hold } => {
            if let Some(plan) = plan.as_ref().filter(|_| set.plan.is_none()) {
                workload.prove_hold(plan).await?;
            }
            (MANAGER, labels(&plan, hold))
        }
        Write::Partition(partition) => {
            (MANAGER, json!({"metadata": {"labels": {PARTITION_LABEL: partition.to_string()}}}))
        }
        Write::Resume => {
            let strategy = if set.ordinals.is_some() {
                json!({"type": "RollingUpdate", "rollingUpdate": {"partition": 0}})
            } else {
                json!({"type": "RollingUpdate"})
            };
            let mut body: Value = labels(&set.plan, Some(HoldLabel::Released));
            body["spec"] = json!({"updateStrategy": strategy});
            (GUEST_MANAGER, body)
        }
        Write::ForgetRestorer => (MANAGER, json!({"metadata": {"annotations": {RESTORED_ANNOTATION: null}}})),
        Write::Disown => (MANAGER, disowning(&workload.read().await?)),
    };
    body["metadata"]["resourceVersion"] = version.into();
    workload.patch(manager, &Patch::Merge(body)).await.map(drop)
}

/// The cache has the pod as stopping or gone on return, so the next step counts it against the budget.
pub(crate) async fn delete_pod(
    Workload { cluster, namespace, .. }: Workload<'_>,
    pod: &ObjectId,
    version: Option<&str>,
    grace: Option<Duration>,
) -> Result<()> {
    let params = delete_within(grace).preconditions(only(&pod.uid, version));
    let stopping = match cluster.pods(namespace).delete(&pod.name, &params).await {
        Ok(reply) => reply.left().filter(|pod| pod.metadata.deletion_timestamp.is_some()),
        Err(error) if is_not_found(&error) || is_conflict(&error) && version.is_none() => None,
        Err(error) => return Err(error.into()),
    };
    cluster.update_members(|mirror| {
        Vec::from_iter(match stopping {
            Some(pod) => mirror.learn(Sighting::of(&pod)),
            None => mirror.forget(&Key::new(namespace, &pod.name), &pod.uid),
        })
    });
    Ok(())
}

/// A template of a workload that has just been read as `object`.
pub(crate) async fn read_template(
    workload: Workload<'_>,
    object: &DynamicObject,
    wanted: Option<Revision>,
) -> Result<Option<Version>> {
    let Some(set) = look(workload) else { return Ok(None) };
    let own = template_of(object);
    if !own.revision().is(&set.template) {
        return Err(Error::TemplateChanged);
    }
    let Some(wanted) = wanted.filter(|wanted| !wanted.is(&set.template)) else {
        return Ok(Some(Version { revision: set.template, template: Some(own) }));
    };
    let found = {
        let (cache, owner) = (workload.cluster.cache(), Key::new(workload.namespace, &set.uid));
        let mut revisions = cache.pod_sets.revisions.children(&owner);
        revisions
            .find(|(_, record)| record.revision.is(&wanted))
            .map(|(name, record)| (name.to_owned(), record.revision.clone()))
    };
    let Some((name, revision)) = found else { return Ok(None) };
    let stored = workload.cluster.revisions(workload.namespace).get_opt(&name).await?;
    Ok(stored.map(|stored| Version { revision, template: Some(template_in(&stored)) }))
}
