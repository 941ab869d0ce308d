//! Writes to a ReplicaSet.

use kube::api::{DeleteParams, DynamicObject, Patch, PostParams, Preconditions};
use serde_json::{Value, json};
use tonic::{Code, Status};
use tranche_core::{
    drivers::deployment::{Deployment, Owner, Write},
    goal::ObjectId,
    workload::{HASH_LABEL, Template},
};
use tranche_resources::names::{API_VERSION, MANAGER, NUDGE_ANNOTATION, ROLLOUT_KIND};
use tranche_runtime::{Key, kube_status};

use super::{
    annotations::{DESIRED_REPLICAS, MAX_REPLICAS, REVISION},
    patch,
};
use crate::cluster::{Cluster, DeploymentRecord, Picture, SetRecord};

const MAX_NAME: usize = 253;

pub(super) enum Request {
    Create(Key, Value),
    Patch(Key, Value),
    Delete { key: Key, uid: String, version: String },
}

impl Request {
    /// `key` is the Deployment's. `None` if `write` is not to a set in the picture.
    pub(super) fn new(picture: &Picture, key: &Key, rollout: Option<&ObjectId>, write: Write) -> Option<Self> {
        let deployment = picture.deployments.get(key);
        let find = |name: &str| picture.sets.get(&key.sibling(name));
        let patch = |name: &str, mut body: Value| {
            let key = key.sibling(name);
            body["metadata"]["resourceVersion"] = picture.sets.version(&key).into();
            Self::Patch(key, body)
        };
        Some(match write {
            Write::CreateSet { hash, template, replicas, owner } => {
                let stem = &key.name[..key.name.floor_char_boundary(MAX_NAME.saturating_sub(hash.len() + 1))];
                let (name, deployment) = (format!("{stem}-{hash}"), deployment?);
                let mut set = new_set(deployment, &hash, &template, replicas);
                set["metadata"]["name"] = name.clone().into();
                set["metadata"]["ownerReferences"] = owners(&deployment.state, &owner, rollout)?.into();
                Self::Create(key.sibling(&name), set)
            }
            Write::UpdateSet { name, replicas, owner } => {
                let (set, deployment) = (find(&name)?, &deployment?.state);
                // A set that stays borrowed may be an earlier rollout's.
                let holder = match (&set.state.owner, &set.rollout) {
                    (Owner::Rollout(uid), Some(name)) if owner == set.state.owner => {
                        Some(&ObjectId { name: name.clone(), uid: uid.clone() })
                    }
                    _ => rollout,
                };
                let mut references = owners(deployment, &owner, holder)?;
                references.extend(set.other_owners.iter().map(|other| json!(other)));
                let mut annotations = sizes(deployment);
                annotations[NUDGE_ANNOTATION] = Value::Null;
                let is_returning = owner == Owner::Deployment && set.state.owner != Owner::Deployment;
                if is_returning && set.state.revision.digest == deployment.template.digest {
                    // The controller numbers it again, which shows that it has seen the set come back.
                    annotations[REVISION] = Value::Null;
                }
                patch(
                    &name,
                    json!({"metadata": {"ownerReferences": references, "annotations": annotations}, "spec": {"replicas": replicas}}),
                )
            }
            Write::NudgeSet { name, attempt } => {
                patch(&name, json!({"metadata": {"annotations": {NUDGE_ANNOTATION: attempt}}}))
            }
            Write::FreeSet { name } => {
                patch(&name, json!({"metadata": {"ownerReferences": find(&name)?.other_owners}}))
            }
            Write::DeleteSet { name } => {
                let (uid, key) = (find(&name)?.uid.clone(), key.sibling(&name));
                Self::Delete { uid, version: picture.sets.version(&key), key }
            }
            Write::Deployment { .. } => return None,
        })
    }

    pub(super) fn name(&self) -> &str {
        let (Self::Create(key, _) | Self::Patch(key, _) | Self::Delete { key, .. }) = self;
        &key.name
    }

    pub(super) async fn send(self, cluster: &Cluster) -> Result<(), Status> {
        match self {
            Self::Create(key, body) => {
                let set: DynamicObject =
                    serde_json::from_value(body).map_err(|error| Status::internal(error.to_string()))?;
                let params = PostParams { field_manager: Some(MANAGER.to_owned()), ..PostParams::default() };
                let api = cluster.api::<SetRecord>(&key.namespace);
                let created =
                    api.create(&params, &set).await.map_err(kube_status).map_err(|status| match status.code() {
                        // Not a race that trying again is sure to win: the name may be someone else's.
                        Code::Aborted => Status::already_exists(status.message()),
                        _ => status,
                    })?;
                cluster.learn::<SetRecord>(&created);
            }
            Self::Patch(key, body) => drop(patch::<SetRecord>(cluster, &key, MANAGER, &Patch::Merge(body)).await?),
            Self::Delete { key, uid, version } => {
                let params = DeleteParams::background()
                    .preconditions(Preconditions { uid: Some(uid.clone()), resource_version: Some(version) });
                cluster.api::<SetRecord>(&key.namespace).delete(&key.name, &params).await.map_err(kube_status)?;
                cluster.forget::<SetRecord>(&key, &uid);
            }
        }
        Ok(())
    }
}

/// A set such as the Deployment's controller would make, but for its name and owners.
fn new_set(deployment: &DeploymentRecord, hash: &str, template: &Template, replicas: u32) -> Value {
    let (mut template, mut selector) = (template.to_json(), deployment.footprint.selector_json());
    template["metadata"]["labels"][HASH_LABEL] = hash.into();
    selector["matchLabels"][HASH_LABEL] = hash.into();
    json!({
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "metadata": {"labels": template["metadata"]["labels"], "annotations": sizes(&deployment.state)},
        "spec": {"replicas": replicas, "minReadySeconds": deployment.min_ready_seconds, "selector": selector, "template": template},
    })
}

fn sizes(deployment: &Deployment) -> Value {
    json!({DESIRED_REPLICAS: deployment.size.to_string(), MAX_REPLICAS: deployment.total().to_string()})
}

/// The Deployment stays an owner of a borrowed set, so that it adopts the set if the rollout vanishes.
fn owners(deployment: &Deployment, owner: &Owner, rollout: Option<&ObjectId>) -> Option<Vec<Value>> {
    let mut own =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": deployment.name, "uid": deployment.uid});
    let Owner::Rollout(uid) = owner else {
        (own["controller"], own["blockOwnerDeletion"]) = (true.into(), true.into());
        return Some(vec![own]);
    };
    let name = &rollout.filter(|rollout| rollout.uid == *uid)?.name;
    Some(vec![
        json!({"apiVersion": API_VERSION, "kind": ROLLOUT_KIND, "name": name, "uid": uid, "controller": true}),
        own,
    ])
}
