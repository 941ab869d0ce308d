//! Getting and listing plans and rollouts.

use tonic::Status;
use tranche_core::fields::Violation;
use tranche_proto::{invalid_field, v1};
use tranche_runtime::{Caller, Key, check_scope, page, page_size};

use super::{no_plan, plan_key};
use crate::leader::Scheduler;

pub(super) fn get_plan(scheduler: &Scheduler, request: &v1::GetPlanRequest) -> Result<v1::GetPlanResponse, Status> {
    let key = plan_key(&request.namespace, &request.plan)?;
    let store = scheduler.store.lock();
    let missing = || store.check_readable(&key.namespace).err().unwrap_or_else(|| no_plan(scheduler, &key));
    let plan = store.plans.get(&key).ok_or_else(missing)?.to_wire(&key);
    Ok(v1::GetPlanResponse { plan: Some(plan) })
}

pub(super) async fn list_plans(
    scheduler: &Scheduler,
    caller: &Caller,
    request: &v1::ListPlansRequest,
) -> Result<v1::ListPlansResponse, Status> {
    check_scope(&request.namespace)?;
    let (size, after) = (page_size(request.page_size)?, Key::from_page_token(&request.page_token)?);
    let namespaces =
        || scheduler.store.lock().plans.range(&request.namespace, None).map(|(key, _)| key.namespace).collect();
    let is_visible = caller.visibility("list", namespaces).await?;
    let store = scheduler.store.lock();
    let plans = store
        .plans
        .range(&request.namespace, after.as_ref())
        .filter(|(key, _)| is_visible(&key.namespace))
        .map(|(key, record)| (key.clone(), record.to_wire(&key)));
    let (plans, next_page_token) = page(plans, size);
    if plans.is_empty() {
        store.check_readable(&request.namespace)?;
    }
    Ok(v1::ListPlansResponse { plans, next_page_token })
}

pub(super) fn list_rollouts(
    scheduler: &Scheduler,
    request: &v1::ListRolloutsRequest,
) -> Result<v1::ListRolloutsResponse, Status> {
    let key = plan_key(&request.namespace, &request.plan)?;
    let before = Key::from_page_token(&request.page_token)?.map(|last| last.name.parse::<u32>()).transpose();
    let before =
        before.map_err(|_| invalid_field(Violation::new("page_token", "is not one that this list returned")))?;
    let snapshot = scheduler.store.lock().snapshot(&key);
    if snapshot.plan.is_none() && snapshot.rollouts.is_empty() {
        scheduler.store.lock().check_readable(&key.namespace)?;
        return Err(no_plan(scheduler, &key));
    }
    let older = snapshot.history().newest_first().filter(|rollout| before.is_none_or(|before| rollout.number < before));
    let shown = |rollout: v1::Rollout| if request.brief { rollout.brief() } else { rollout };
    let rollouts = older
        .map(|rollout| (key.sibling(&rollout.number.to_string()), shown(v1::Rollout::new(&key.namespace, rollout))));
    let (rollouts, next_page_token) = page(rollouts, page_size(request.page_size)?);
    Ok(v1::ListRolloutsResponse { rollouts, next_page_token })
}
