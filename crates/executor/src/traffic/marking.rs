//! Changing the marks on a Service or a route, so that admission changes its spec.

use kube::{
    ResourceExt,
    api::{DynamicObject, Patch, PatchParams},
};
use serde_json::{Value, json};
use tranche_core::{
    traffic::{
        Pin, RouteKind, RouteRef, Shift, Steering,
        rules::{self, Diversion},
    },
    workload::HASH_LABEL,
};
use tranche_resources::names::{GUEST_MANAGER, MANAGER, PREVIEW_LABEL, SERVE_LABEL, SPLIT_LABEL, TRAFFIC_ANNOTATION};
use tranche_runtime::{Key, patch_as};

use crate::{
    cluster::{Cache, Cluster, has_manager},
    error::{Error, Result},
    workload::disowning,
};

pub(super) struct Marking {
    key: Key,
    version: String,
    /// `None` for a Service.
    kind: Option<RouteKind>,
    /// A merge patch of the marks.
    metadata: Value,
    /// The same, but where those take the marks off, these leave one that asks for nothing.
    interim: Value,
    /// The field of the spec that admission is to change, and what it must become.
    field: &'static str,
    wanted: Value,
    /// The merge patch that does so without admission. A release does not go forward that way, since the next
    /// apply would undo it.
    by_hand: Option<Value>,
}

/// The labels and the annotation of a Service, as a merge patch.
pub(super) fn service_marks(name: &str, steering: &Steering, pin: Option<&Pin>) -> Value {
    let is_preview = pin.filter(|_| name == steering.traffic.preview).map(|_| "true");
    json!({
        "labels": {SERVE_LABEL: pin.map(Pin::label), PREVIEW_LABEL: is_preview},
        "annotations": {TRAFFIC_ANNOTATION: pin.map(|_| json!(steering).to_string())},
    })
}

impl Marking {
    pub(super) fn pin(cache: &Cache, key: Key, steering: &Steering, pin: Option<Pin>) -> Result<Self> {
        let services = &cache.routings.services;
        let record = services.get(&key).ok_or(Error::NotCached)?;
        if let Some(marks) = record.marks.as_ref().filter(|_| !record.is_marked_for(steering)) {
            return Err(Error::NameTaken(format!("it is in use by plan {}", marks.steering.plan)));
        }
        let (mut selector, hash) =
            (record.selector(), pin.as_ref().and_then(Pin::hash).filter(|_| !record.selector().is_empty()));
        selector.extend(hash.map(|hash| (HASH_LABEL.to_owned(), hash.to_owned())));
        let [metadata, interim] =
            [pin.as_ref(), pin.as_ref().or(Some(&Pin::Open))].map(|pin| service_marks(&key.name, steering, pin));
        let wanted = json!(Some(selector).filter(|selector| !selector.is_empty()));
        let by_hand = record.marks.is_some().then(|| json!({HASH_LABEL: hash}));
        Ok(Self {
            version: services.version(&key),
            key,
            kind: None,
            metadata,
            interim,
            field: "selector",
            wanted,
            by_hand,
        })
    }

    pub(super) fn shift(
        cache: &Cache,
        namespace: &str,
        route: &RouteRef,
        Steering { traffic, .. }: &Steering,
        shift: Option<Shift>,
    ) -> Result<Self> {
        let (routes, key) = (cache.routings.routes(route.kind), Key::new(namespace, &route.name));
        let record = routes.get(&key).ok_or(Error::NotCached)?;
        let (before, mut asked): (Vec<Diversion>, Vec<Diversion>) =
            Diversion::all_in(&record.shifts).into_iter().partition(|it| it.service == traffic.service);
        let own = Diversion {
            service: traffic.service.clone(),
            preview: traffic.preview.clone(),
            shift: shift.unwrap_or_default(),
        };
        let is_lower = own.shift.is_empty() || before.iter().any(|before| own.shift.within(&before.shift) == own.shift);
        let (annotation, text) = own.annotation();
        let interim = json!({"labels": {SPLIT_LABEL: "true"}, "annotations": {&annotation: text}});
        let text = (!own.shift.is_empty()).then_some(text);
        asked.extend(text.as_ref().map(|_| own));
        let metadata = json!({
            "labels": {SPLIT_LABEL: (!asked.is_empty()).then_some("true")},
            "annotations": {annotation: text},
        });
        let wanted = Value::from(rules::shifted(&record.plain_rules(), &asked, namespace));
        Ok(Self {
            version: routes.version(&key),
            key,
            kind: Some(route.kind),
            metadata,
            interim,
            field: "rules",
            by_hand: is_lower.then(|| wanted.clone()),
            wanted,
        })
    }

    /// A dry run comes first, since admission takes a moment to come into force, and may be missing or exempted.
    pub(super) async fn send(self, cluster: &Cluster) -> Result<()> {
        let mut marks = conditional(&self.metadata, &self.version);
        let obstacle = match self.patch(cluster, &patch_as(MANAGER).dry_run(), &marks).await {
            Ok(tried) if tried.data["spec"][self.field] == self.wanted => {
                if has_manager(&tried, GUEST_MANAGER) {
                    disown(&mut marks, &tried);
                }
                return self.write(cluster, MANAGER, &marks).await.map(drop);
            }
            Ok(_) => Error::TrafficNotInForce,
            Err(error) if error.is_transient() && !error.is_of_webhook() => return Err(error),
            Err(error) => error,
        };
        // The marks go only with the second write. If that is lost, they bring us back to disown the spec.
        let mut body = conditional(&self.interim, &self.version);
        body["spec"][self.field] = self.by_hand.clone().ok_or(obstacle)?;
        let written = self.write(cluster, GUEST_MANAGER, &body).await?;
        // A router writes the status at once, so it is conditional only if it changes marks, which plans may share.
        let mut body = if self.interim == self.metadata {
            json!({})
        } else {
            conditional(&self.metadata, &written.resource_version().unwrap_or_default())
        };
        disown(&mut body, &written);
        self.write(cluster, GUEST_MANAGER, &body).await.map(drop)
    }

    async fn patch(&self, cluster: &Cluster, params: &PatchParams, body: &Value) -> Result<DynamicObject> {
        let Key { namespace, name } = &self.key;
        let api = self.kind.map_or_else(|| cluster.services(namespace), |kind| cluster.routes(kind, namespace));
        Ok(api.patch(name, params, &Patch::Merge(body)).await?)
    }

    async fn write(&self, cluster: &Cluster, manager: &str, body: &Value) -> Result<DynamicObject> {
        let object = self.patch(cluster, &patch_as(manager), body).await?;
        match self.kind {
            Some(kind) => cluster.learn_route(kind, &object),
            None => cluster.learn_service(&object),
        }
        Ok(object)
    }
}

/// A patch of the marks that holds only at this version.
fn conditional(marks: &Value, version: &str) -> Value {
    let mut body = json!({"metadata": marks});
    body["metadata"]["resourceVersion"] = version.into();
    body
}

fn disown(patch: &mut Value, object: &DynamicObject) {
    patch["metadata"]["managedFields"] = disowning(object)["metadata"]["managedFields"].take();
}
