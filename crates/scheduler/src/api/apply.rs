//! Storing plans.

use std::collections::BTreeSet;

use futures::{StreamExt, stream};
use kube::{
    ResourceExt,
    api::{DynamicObject, PostParams},
};
use serde_json::json;
use tonic::{Code, Status};
use tranche_core::{
    fields::{Violation, check_namespace, check_plan_name},
    manifest::{self, MAX_PLANS, NamedPlan},
    plan::{Plan, PlanSpec},
    rights::AuthorRight,
    rollout::Act,
    workload::{CHANGE_CAUSE_ANNOTATION, CHANGED_BY_ANNOTATION},
};
use tranche_proto::{invalid, invalid_field, v1};
use tranche_resources::{names::MANAGER, plan_resource};
use tranche_runtime::{Caller, Key, Record, Right, kube_status};

use super::{
    diagnose::examine_unstored,
    session::{ATTEMPTS, act},
};
use crate::{leader::Scheduler, store::PlanRecord};

const EXAMINED_AT_ONCE: usize = 8;

pub(super) async fn apply(
    scheduler: &Scheduler,
    caller: &Caller,
    request: v1::ApplyPlansRequest,
) -> Result<v1::ApplyPlansResponse, Status> {
    let (is_trial, act) = (request.validate_only, act(scheduler, caller, &request.reason).await?);
    let plans = read(request)?;
    for (key, plan) in &plans {
        authorize(scheduler, caller, key, &plan.plan).await?;
    }
    // A dry run of each comes first, so that what only the API server can refuse also leaves none stored.
    let passes: &[bool] = if is_trial {
        &[true]
    } else if plans.len() > 1 {
        &[true, false]
    } else {
        &[false]
    };
    let mut results = Vec::new();
    for is_dry in passes {
        results.clear();
        for (key, plan) in &plans {
            let stored = store(scheduler, key, plan, &act, *is_dry).await;
            results
                .push(stored.map_err(|status| {
                    Status::new(status.code(), format!("plan {}: {}", key.name, status.message()))
                })?);
        }
    }
    if is_trial {
        let keys: Vec<Key> = plans.iter().map(|(key, _)| key.clone()).collect();
        let examinations: Vec<_> =
            plans.iter().map(|(key, named)| examine_unstored(scheduler, key, named, &keys)).collect();
        let findings: Vec<_> = stream::iter(examinations).buffered(EXAMINED_AT_ONCE).collect().await;
        results.iter_mut().zip(findings).for_each(|(result, findings)| result.findings = findings);
    }
    Ok(v1::ApplyPlansResponse { results })
}

pub(super) fn right_in(namespace: &str, right: AuthorRight) -> Right {
    let AuthorRight { verb, group, resource, name, namespace: elsewhere } = right;
    Right { verb, group, resource, namespace: elsewhere.unwrap_or_else(|| namespace.to_owned()), name }
}

/// The plan is stored with our rights, so this makes the checks that RBAC and the admission policy would make of its author.
async fn authorize(scheduler: &Scheduler, caller: &Caller, key: &Key, plan: &Plan) -> Result<(), Status> {
    let own = [Right::on_plan("create", &key.namespace, ""), Right::on_plan("update", &key.namespace, &key.name)];
    let rights: Vec<Right> =
        own.into_iter().chain(plan.rights().into_iter().map(|it| right_in(&key.namespace, it))).collect();
    for right in &rights {
        caller.require(right).await?;
    }
    if !scheduler.environment.covers(&key.namespace) {
        return Err(Status::failed_precondition(format!(
            "this installation does not cover namespace {}",
            key.namespace
        )));
    }
    Ok(())
}

fn read(request: v1::ApplyPlansRequest) -> Result<Vec<(Key, NamedPlan)>, Status> {
    let refuse = |field: &str, cause: String| invalid_field(Violation::new(field, cause));
    if request.plans.is_empty() && request.manifest.is_empty() {
        return Err(refuse("plans", "is empty, and so is manifest".to_owned()));
    }
    let mut plans = if request.manifest.is_empty() {
        Vec::new()
    } else {
        manifest::parse(&request.manifest).map_err(|found| invalid(&found))?
    };
    if plans.len() + request.plans.len() > MAX_PLANS {
        return Err(refuse("plans", format!("a request may have at most {MAX_PLANS} plans")));
    }
    for (index, plan) in request.plans.into_iter().enumerate() {
        let within =
            |violation: Violation| Violation { field: format!("plans[{index}].{}", violation.field), ..violation };
        plans.push(from_message(plan).map_err(|found| invalid(&found.into_iter().map(within).collect::<Vec<_>>()))?);
    }
    let mut seen = BTreeSet::new();
    let place = |plan: NamedPlan| {
        let key = Key::new(plan.namespace.as_ref().unwrap_or(&request.namespace), &plan.name);
        check_namespace("namespace", &key.namespace).map_err(invalid_field)?;
        if !seen.insert(key.clone()) {
            return Err(refuse("plans", format!("{} is given twice", key.name)));
        }
        Ok((key, plan))
    };
    plans.into_iter().map(place).collect()
}

fn from_message(plan: v1::RolloutPlan) -> Result<NamedPlan, Vec<Violation>> {
    let v1::RolloutPlan { namespace, name, labels, annotations, spec, .. } = plan;
    let spec = check_plan_name("name", &name).and_then(|()| PlanSpec::try_from(spec.unwrap_or_default()));
    let plan = Plan::new(spec.map_err(|violation| vec![violation])?)?;
    Ok(NamedPlan {
        name,
        namespace: Some(namespace).filter(|namespace| !namespace.is_empty()),
        labels,
        annotations,
        plan,
    })
}

/// Replaces the whole spec, whoever wrote it last. Labels and annotations are added to those there.
async fn store(
    scheduler: &Scheduler,
    key: &Key,
    plan: &NamedPlan,
    act: &Act,
    is_dry: bool,
) -> Result<v1::AppliedPlan, Status> {
    let api = scheduler.plans(&key.namespace);
    let params = PostParams { dry_run: is_dry, field_manager: Some(MANAGER.to_owned()) };
    let mut attempts = 1;
    loop {
        let existing = api.get_opt(&key.name).await.map_err(kube_status)?;
        let mut object =
            existing.clone().unwrap_or_else(|| DynamicObject::new(&key.name, &plan_resource()).data(json!({})));
        object.labels_mut().extend(plan.labels.clone());
        // An exported plan has it, and the hold takes our word for it.
        let annotations = plan.annotations.clone().into_iter().filter(|(name, _)| name != CHANGED_BY_ANNOTATION);
        object.annotations_mut().extend(annotations);
        object.data["spec"] = json!(plan.plan.spec());
        let (result, stored) = match existing {
            None => (v1::ApplyResult::Created, api.create(&params, &signed(object, plan, act)).await),
            Some(existing) if PlanRecord::digest(&existing) == PlanRecord::digest(&object) => {
                (v1::ApplyResult::Unchanged, Ok(existing))
            }
            Some(_) => (v1::ApplyResult::Configured, api.replace(&key.name, &params, &signed(object, plan, act)).await),
        };
        match stored.map_err(kube_status) {
            Err(status) if status.code() == Code::Aborted && attempts < ATTEMPTS => attempts += 1,
            Err(status) => return Err(status),
            Ok(stored) => {
                if !is_dry {
                    scheduler.learn_plan(&stored);
                    let Act { user, reason, .. } = act;
                    tracing::info!(
                        namespace = key.namespace,
                        plan = key.name,
                        user,
                        why = reason,
                        ?result,
                        "plan applied"
                    );
                }
                return Ok(v1::AppliedPlan {
                    plan: PlanRecord::digest(&stored).map(|record| record.to_wire(key)),
                    result: result.into(),
                    findings: Vec::new(),
                });
            }
        }
    }
}

fn signed(mut object: DynamicObject, plan: &NamedPlan, act: &Act) -> DynamicObject {
    let user = plan.plan.pair().map(|_| (CHANGED_BY_ANNOTATION.to_owned(), act.user.clone()));
    let reason = act.reason.clone().map(|reason| (CHANGE_CAUSE_ANNOTATION.to_owned(), reason));
    object.annotations_mut().extend(user.into_iter().chain(reason));
    object
}
