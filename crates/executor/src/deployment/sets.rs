//! Writes to a ReplicaSet.

use kube::api::{DeleteParams, DynamicObject};
use serde_json::{Value, json};
use tranche_core::{
    drivers::deployment::{Deployment, Owner, Write},
    goal::Goal,
    workload::{Copies, DISGUISE, HASH_LABEL, ObjectId, Revision, point},
};
use tranche_resources::names::{API_VERSION, BACKUP_LABEL, MANAGER, NUDGE_ANNOTATION, PLAN_LABEL, ROLLOUT_KIND};
use tranche_runtime::{Key, create_as, only, patch_as};

use crate::{
    annotations::{DESIRED_REPLICAS, MAX_REPLICAS, REVISION},
    cluster::{Cache, Cluster, DeploymentRecord, SetRecord},
    error::{Error, Result},
    workload::replacing_template,
};

const MAX_NAME: usize = 253;

pub(super) enum Request {
    Create(Key, Value),
    Patch(Key, Value),
    Point { key: Key, version: String, copies: Copies },
    Delete { key: Key, uid: String, version: String },
}

impl Request {
    /// `key` is the Deployment's. `None` if `write` is not to a set in the cache.
    pub(super) fn new(cache: &Cache, key: &Key, goal: &Goal, write: Write) -> Option<Self> {
        let (deployment, rollout) = (cache.deployments.get(key), goal.rollout.as_ref());
        // The label has the hold keep the set from its Deployment, should both be restored from a backup.
        let plan_label =
            |owner: &Owner, disguised: bool| (disguised || *owner != Owner::Deployment).then_some(&goal.plan.name);
        let find = |name: &str| cache.sets.get(&key.sibling(name)).map(|set| set.open());
        let patch = |name: &str, mut body: Value| {
            let key = key.sibling(name);
            body["metadata"]["resourceVersion"] = cache.sets.version(&key).into();
            Self::Patch(key, body)
        };
        Some(match write {
            Write::CreateSet { hash, template, replicas, owner, disguised } => {
                let stem = &key.name[..key.name.floor_char_boundary(MAX_NAME.saturating_sub(hash.len() + 1))];
                let (name, deployment) = (format!("{stem}-{hash}"), deployment?);
                let copies = goal.copies_for(&Revision { hash: hash.clone(), ..template.revision() });
                let mut set = new_set(deployment, &hash, template.pointed_at(&copies), replicas);
                set["metadata"]["name"] = name.clone().into();
                set["metadata"]["ownerReferences"] = owners(&deployment.state, &owner, rollout)?.into();
                if let Some(plan) = plan_label(&owner, disguised) {
                    let labels = set["metadata"]["labels"].as_object_mut()?;
                    labels.entry(PLAN_LABEL).or_insert_with(|| json!(plan));
                }
                if disguised {
                    set["spec"]["template"]["metadata"]["uid"] = DISGUISE.into();
                }
                Self::Create(key.sibling(&name), set)
            }
            Write::UpdateSet { name, replicas, owner, disguised } => {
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
                let is_returning =
                    owner == Owner::Deployment && (set.state.owner != Owner::Deployment || set.state.disguised);
                if is_returning && set.state.revision.digest == deployment.template.digest {
                    // The controller numbers it again, which shows that it has seen the set come back.
                    annotations[REVISION] = Value::Null;
                } else if is_returning && !set.state.numbered {
                    // The controller numbers only the template's set, and this one would stay revision 0.
                    let newest = cache.sets_of(key).iter().map(|other| other.number).max().unwrap_or_default();
                    annotations[REVISION] = newest.saturating_add(1).to_string().into();
                }
                let mut labels: Value = set.hidden_labels.as_ref().and_then(|it| it.parse().ok()).unwrap_or_default();
                labels[BACKUP_LABEL] = Value::Null;
                if !set.keeps_plan_label {
                    labels[PLAN_LABEL] = json!(plan_label(&owner, disguised));
                }
                let metadata = json!({"ownerReferences": references, "labels": labels, "annotations": annotations});
                let mut spec = json!({"replicas": replicas});
                if disguised != set.state.disguised {
                    spec["template"]["metadata"]["uid"] = json!(disguised.then_some(DISGUISE));
                }
                patch(&name, json!({"metadata": metadata, "spec": spec}))
            }
            Write::PointSet { name, copies } => {
                let key = key.sibling(&name);
                Self::Point { version: cache.sets.version(&key), key, copies }
            }
            Write::NudgeSet { name, attempt } => {
                patch(&name, json!({"metadata": {"annotations": {NUDGE_ANNOTATION: attempt}}}))
            }
            Write::FreeSet { name } => {
                let set = find(&name)?;
                let labels = if set.keeps_plan_label { json!({}) } else { json!({PLAN_LABEL: null}) };
                // The next Deployment would take a size that is not its own for scaling, which under Recreate never ends.
                let annotations = json!({DESIRED_REPLICAS: null});
                let metadata =
                    json!({"ownerReferences": set.other_owners, "labels": labels, "annotations": annotations});
                patch(&name, json!({"metadata": metadata}))
            }
            Write::DeleteSet { name } => {
                let (uid, key) = (find(&name)?.uid.clone(), key.sibling(&name));
                Self::Delete { uid, version: cache.sets.version(&key), key }
            }
            Write::Deployment { .. } => return None,
        })
    }

    pub(super) fn name(&self) -> &str {
        let (Self::Create(key, _) | Self::Patch(key, _) | Self::Point { key, .. } | Self::Delete { key, .. }) = self;
        &key.name
    }

    pub(super) async fn send(self, cluster: &Cluster) -> Result<()> {
        match self {
            Self::Create(key, body) => {
                let set: DynamicObject = serde_json::from_value(body).map_err(Error::MalformedWrite)?;
                let params = create_as(MANAGER);
                let api = cluster.api::<SetRecord>(&key.namespace);
                let created = api.create(&params, &set).await.map_err(|error| match Error::from(error) {
                    error if error.is_conflict() => Error::NameTaken(error.to_string()),
                    error => error,
                })?;
                cluster.learn::<SetRecord>(&created);
            }
            Self::Patch(key, body) => cluster.patch::<SetRecord>(&key, body).await?,
            Self::Point { key, version, copies } => {
                let api = cluster.api::<SetRecord>(&key.namespace);
                let mut set = api.get(&key.name).await?;
                cluster.learn::<SetRecord>(&set);
                point(&mut set.data["spec"]["template"], &copies);
                let patch = replacing_template(&version, set.data["spec"]["template"].take(), Vec::new())?;
                let params = patch_as(MANAGER);
                cluster.learn::<SetRecord>(&api.patch(&key.name, &params, &patch).await?);
            }
            Self::Delete { key, uid, version } => {
                let params = DeleteParams::background().preconditions(only(&uid, Some(&version)));
                cluster.api::<SetRecord>(&key.namespace).delete(&key.name, &params).await?;
                cluster.forget::<SetRecord>(&key, &uid);
            }
        }
        Ok(())
    }
}

/// A set such as the Deployment's controller would make, but for its name and owners.
fn new_set(deployment: &DeploymentRecord, hash: &str, mut template: Value, replicas: u32) -> Value {
    let mut selector = deployment.footprint.selector_json();
    template["metadata"]["labels"][HASH_LABEL] = hash.into();
    selector["matchLabels"][HASH_LABEL] = hash.into();
    let min_ready_seconds = deployment.state.min_ready.as_secs();
    json!({
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "metadata": {"labels": template["metadata"]["labels"], "annotations": sizes(&deployment.state)},
        "spec": {"replicas": replicas, "minReadySeconds": min_ready_seconds, "selector": selector, "template": template},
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
