//! Does the chores for a workload's ConfigMaps and Secrets.

mod owners;

use kube::{
    ResourceExt,
    api::{DeleteParams, DynamicObject, Patch},
};
use serde_json::{Value, json};
use tranche_core::{
    drivers::{Next, config as driver},
    goal::Chore,
    workload::{ConfigKind, ConfigRef, copy_name},
};
use tranche_resources::names::{
    COPY_FOR_ANNOTATION, COPY_LABEL, COPY_OF_ANNOTATION, COPY_RELEASE_ANNOTATION, GUEST_MANAGER,
    HELM_RELEASE_ANNOTATION, MANAGED_BY_LABEL, MANAGER, OWNERS_ANNOTATION,
};
use tranche_runtime::{Key, Record, Sighting, create_as, is_conflict, is_gone, only, patch_as};

use self::owners::Owners;
use crate::{
    cluster::{CopyRecord, of_config_map},
    error::{Error, Result},
    workload::{Attempt, Workload},
};

pub(crate) async fn step(workload: Workload<'_>, chore: &Chore) -> Next<Attempt> {
    let Workload { cluster, namespace, reference } = workload;
    let decide = || cluster.observation(namespace, reference).map(|seen| (driver::next(&seen, chore), seen));
    // A pod that the watch has yet to show may have been started from the copy.
    if matches!((chore, decide()), (Chore::DeleteCopy(_), Some((Next::Write(()), _))))
        && let Err(error) = cluster.reread(namespace, reference).await
    {
        return Next::Write((format!("read the pods of {reference}"), Err(error)));
    }
    let (uid, has_plan) = match decide() {
        Some((Next::Write(()), seen)) => (seen.uid, seen.plan.is_some()),
        Some((Next::Arrived, _)) => return Next::Arrived,
        Some((Next::Wait, _)) | None => return Next::Wait,
    };
    Next::Write(match chore {
        Chore::Follow(objects) => {
            cluster.ask_about(namespace, reference, objects.clone());
            (format!("follow the configuration of {reference}"), Ok(()))
        }
        Chore::Mark(mark) => (format!("mark the template of {reference}"), workload.mark(mark).await),
        Chore::Copy { original, digest } => {
            (format!("copy ConfigMap {original}"), copy(workload, &uid, original, digest).await)
        }
        Chore::DeleteCopy(copy) if !has_plan => {
            (format!("delete ConfigMap {copy}"), delete_copy_without_plan(workload, copy).await)
        }
        Chore::DeleteCopy(copy) => (format!("delete ConfigMap {copy}"), delete_copy(workload, copy).await),
        Chore::RestoreOriginal { original, copy } => {
            (format!("put ConfigMap {original} back"), restore(workload, original, copy).await)
        }
    })
}

fn with_data_of(source: &DynamicObject, metadata: Value) -> Result<DynamicObject> {
    let (data, binary) = (&source.data["data"], &source.data["binaryData"]);
    let map =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data, "binaryData": binary});
    serde_json::from_value(map).map_err(Error::MalformedWrite)
}

fn learn_original(Workload { cluster, namespace, .. }: Workload, name: &str, map: &DynamicObject) {
    cluster.learn_config(&(namespace.to_owned(), ConfigRef::config_map(name)), map, of_config_map(map));
}

/// It has none of the original's labels, or a tool that prunes by those would delete it.
async fn copy(workload: Workload<'_>, uid: &str, original: &str, digest: &str) -> Result<()> {
    let Workload { cluster, namespace, reference } = workload;
    let (api, name) =
        (cluster.config_objects(ConfigKind::ConfigMap, namespace), copy_name(reference, original, digest));
    let source = api.get(original).await?;
    learn_original(workload, original, &source);
    if of_config_map(&source) != digest {
        return Ok(());
    }
    let kind = reference.kind;
    let mut metadata = json!({
        "name": name,
        "labels": {COPY_LABEL: kind.to_string()},
        "annotations": {COPY_FOR_ANNOTATION: reference.name, COPY_OF_ANNOTATION: original},
        "ownerReferences": [{"apiVersion": kind.api_version(), "kind": kind.to_string(), "name": reference.name, "uid": uid}],
    });
    if let Some(release) = source.annotations().get(HELM_RELEASE_ANNOTATION) {
        metadata["annotations"][COPY_RELEASE_ANNOTATION] = release.as_str().into();
    }
    let mut copy = with_data_of(&source, metadata)?;
    copy.data["immutable"] = true.into();
    let made = match api.create(&create_as(MANAGER), &copy).await {
        Err(error) if is_conflict(&error) => api.get(&name).await?,
        other => other?,
    };
    if CopyRecord::digest(&made).is_none() || of_config_map(&made) != digest {
        return Err(Error::NameTaken(format!("another ConfigMap is named {name}")));
    }
    cluster.update_copies(|copies| Vec::from_iter(copies.learn(Sighting::of(&made))));
    Ok(())
}

pub(crate) async fn delete_copy(Workload { cluster, namespace, .. }: Workload<'_>, name: &str) -> Result<()> {
    let key = Key::new(namespace, name);
    let Some(uid) = cluster.cache().configs.copies.get(&key).map(|copy| copy.uid.clone()) else { return Ok(()) };
    let params = DeleteParams::default().preconditions(only(&uid, None));
    match cluster.config_objects(ConfigKind::ConfigMap, namespace).delete(name, &params).await {
        Err(error) if !is_gone(&error) => return Err(error.into()),
        _ => cluster.update_copies(|copies| Vec::from_iter(copies.forget(&key, &uid))),
    }
    Ok(())
}

/// It is the last chance to finish a `restore` that was cut short.
async fn delete_copy_without_plan(workload: Workload<'_>, name: &str) -> Result<()> {
    let api = workload.cluster.config_objects(ConfigKind::ConfigMap, workload.namespace);
    let copy = api.get_metadata_opt(name).await?;
    if let Some(original) = copy.as_ref().and_then(|copy| copy.annotations().get(COPY_OF_ANNOTATION))
        && let Some(original) = api.get_metadata_opt(original).await?
        && original.annotations().contains_key(OWNERS_ANNOTATION)
    {
        Owners::of(&original.metadata).give_back(&api, &original.metadata).await?;
    }
    delete_copy(workload, name).await
}

/// Helm refuses to take over an object that does not say it is Helm's.
fn metadata_of_original(copy: &DynamicObject, name: &str) -> Value {
    let Some(release) = copy.annotations().get(COPY_RELEASE_ANNOTATION) else { return json!({"name": name}) };
    let annotations = json!({HELM_RELEASE_ANNOTATION: release, "meta.helm.sh/release-namespace": copy.namespace()});
    json!({"name": name, "labels": {MANAGED_BY_LABEL: "Helm"}, "annotations": annotations})
}

async fn restore(workload: Workload<'_>, original: &str, copy: &str) -> Result<()> {
    let api = workload.cluster.config_objects(ConfigKind::ConfigMap, workload.namespace);
    let copy = api.get(copy).await?;
    if copy_name(workload.reference, original, &of_config_map(&copy)) != copy.name_any() {
        return Err(Error::NameTaken(format!("ConfigMap {} does not have the data that was copied", copy.name_any())));
    }
    let found = match api.get_opt(original).await? {
        Some(found) if found.data["immutable"] != true => found,
        other => {
            if other.is_some() {
                api.delete(original, &DeleteParams::default()).await?;
            }
            let metadata = other.map_or_else(
                || metadata_of_original(&copy, original),
                |found| json!({"name": original, "labels": found.labels(), "annotations": found.annotations()}),
            );
            let made = api.create(&create_as(GUEST_MANAGER), &with_data_of(&copy, metadata)?).await?;
            learn_original(workload, original, &made);
            return Ok(());
        }
    };
    let owners = Owners::of(&found.metadata);
    let put = |path: &str, value: &Value| json!({"op": "add", "path": path, "value": value});
    let operations = json!([
        put("/metadata/resourceVersion", &json!(found.resource_version())),
        put("/metadata/annotations", &json!(owners.noted_in(found.annotations()))),
        put("/data", &copy.data["data"]),
        put("/binaryData", &copy.data["binaryData"]),
    ]);
    let patch = Patch::<Value>::Json(serde_json::from_value(operations).map_err(Error::MalformedWrite)?);
    let written = api.patch(original, &patch_as(GUEST_MANAGER), &patch).await?;
    learn_original(workload, original, &written);
    owners.give_back(&api, &written.metadata).await
}
