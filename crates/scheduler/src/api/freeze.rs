//! Freezing a namespace or the cluster. Freezes are entries of one ConfigMap, beside the Lease.

use kube::{
    ResourceExt,
    api::{DynamicObject, Patch, PatchParams},
};
use serde_json::{Value, json};
use tonic::{Code, Status};
use tranche_core::{
    fields::{Violation, check_namespace},
    policy::Freeze,
    rollout::Act,
};
use tranche_proto::{invalid_field, v1};
use tranche_resources::names::{FREEZES_MAP, MANAGER};
use tranche_runtime::{Caller, Record, Right, kube_status};

use super::session::{ATTEMPTS, act, check_given};
use crate::{leader::Scheduler, store::FreezesRecord};

/// With reasons of the greatest length, a ConfigMap holds no more.
const MAX_FREEZES: usize = 400;

pub(super) async fn freeze(
    scheduler: &Scheduler,
    caller: &Caller,
    request: &v1::FreezeRolloutsRequest,
) -> Result<v1::FreezeRolloutsResponse, Status> {
    let namespace = subject(scheduler, caller, "freeze", &request.namespace, request.cluster).await?;
    check_given("reason", &request.reason)?;
    let act = act(scheduler, caller, &request.reason).await?;
    // Or the first to freeze could lift what an overrider has asked for since.
    let can_take_over = check_override(scheduler, caller, namespace).await.is_some_and(|result| result.is_ok());
    let stays = |earlier: &Freeze| !can_take_over || earlier.act.user == act.user;
    let before = change(scheduler, namespace, |freezes| match freezes.get(namespace) {
        Some(earlier) if stays(&earlier) => Ok(None),
        None if !namespace.is_empty() && freezes.all().count() >= MAX_FREEZES => Err(Status::failed_precondition(
            format!("{MAX_FREEZES} namespaces are frozen, which is the limit; freeze the cluster"),
        )),
        _ => Ok(Some(json!(act).to_string().into())),
    });
    let earlier = before.await?.get(namespace).filter(stays);
    tracing::info!(namespace, user = act.user, why = act.reason, "frozen");
    let unchanged = earlier.is_some();
    let freeze = earlier.unwrap_or(Freeze { namespace: namespace.to_owned(), act });
    Ok(v1::FreezeRolloutsResponse { freeze: Some((&freeze).into()), unchanged })
}

pub(super) async fn unfreeze(
    scheduler: &Scheduler,
    caller: &Caller,
    request: &v1::UnfreezeRolloutsRequest,
) -> Result<v1::UnfreezeRolloutsResponse, Status> {
    let namespace = subject(scheduler, caller, "unfreeze", &request.namespace, request.cluster).await?;
    let Act { user, reason, .. } = act(scheduler, caller, &request.reason).await?;
    let refusal = check_override(scheduler, caller, namespace).await.and_then(Result::err);
    let before = change(scheduler, namespace, |freezes| match (freezes.get(namespace), &refusal) {
        (Some(freeze), Some(refusal)) if freeze.act.user != user => Err(refusal.clone()),
        (freeze, _) => Ok(freeze.map(|_| Value::Null)),
    });
    let before = before.await?;
    tracing::info!(namespace, user, why = reason, "unfrozen");
    let holds_too = |other: &Freeze| other.namespace.is_empty() != namespace.is_empty();
    Ok(v1::UnfreezeRolloutsResponse {
        lifted: before.get(namespace).as_ref().map(Into::into),
        remaining: before.all().filter(holds_too).map(|other| (&other).into()).collect(),
    })
}

/// Whether the caller may override there. `None` where no policy is enforced, so that it does not matter.
async fn check_override(scheduler: &Scheduler, caller: &Caller, namespace: &str) -> Option<Result<(), Status>> {
    let is_enforced =
        !namespace.is_empty() && scheduler.store.lock().governance.coverage(namespace, None).may_be_enforced();
    if is_enforced { Some(caller.require(&Right::on_plan("override", namespace, "")).await) } else { None }
}

/// The namespace, which is empty for the cluster. A field that was left out by mistake must not mean everything.
async fn subject<'a>(
    scheduler: &Scheduler,
    caller: &Caller,
    verb: &'static str,
    namespace: &'a str,
    cluster: bool,
) -> Result<&'a str, Status> {
    match (namespace, cluster) {
        ("", true) => {}
        (_, true) => return Err(invalid_field(Violation::new("cluster", "cannot be combined with a namespace"))),
        (_, false) => check_namespace("namespace", namespace).map_err(invalid_field)?,
    }
    caller.require(&Right::on_plan(verb, namespace, "")).await?;
    let is_known = || scheduler.store.lock().governance.may_have(namespace) && scheduler.environment.covers(namespace);
    // During an incident, a slip in the name must not pass for a freeze.
    if verb == "freeze" && !cluster && !is_known() {
        return Err(Status::not_found(format!("this installation has no namespace {namespace}")));
    }
    Ok(namespace)
}

/// Writes the value that `decide` gives for one entry, if it gives one. Returns the freezes as they were.
async fn change(
    scheduler: &Scheduler,
    namespace: &str,
    decide: impl Fn(&FreezesRecord) -> Result<Option<Value>, Status>,
) -> Result<FreezesRecord, Status> {
    let (api, params) = (scheduler.own_config_maps(), PatchParams::apply(MANAGER));
    let empty = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": FREEZES_MAP}});
    let mut attempts = 1;
    loop {
        // Unlike a POST, this names what it creates, so the right to do it can be as narrow.
        let map: DynamicObject = api.patch(FREEZES_MAP, &params, &Patch::Apply(&empty)).await.map_err(kube_status)?;
        scheduler.learn_freezes(&map);
        let before = FreezesRecord::digest(&map).unwrap_or_default();
        let Some(value) = decide(&before)? else { return Ok(before) };
        let patch = json!({"metadata": {"resourceVersion": map.resource_version()}, "data": {FreezesRecord::key_of(namespace): value}});
        match api.patch(FREEZES_MAP, &params, &Patch::Merge(patch)).await.map_err(kube_status) {
            Err(status) if status.code() == Code::Aborted && attempts < ATTEMPTS => attempts += 1,
            written => return written.map(|map| scheduler.learn_freezes(&map)).map(|()| before),
        }
    }
}
