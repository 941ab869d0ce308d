//! Keeps a plan for each workload that names a policy and has none.

use kube::{ResourceExt, api::DynamicObject};
use serde_json::json;
use tranche_core::{
    notice::{Notice, Topic},
    policy::kept_plan,
    workload::POLICY_ANNOTATION,
};
use tranche_resources::{
    names::{MANAGED_BY_LABEL, MANAGER},
    plan_resource,
};
use tranche_runtime::{Outcome, WorkloadKey, create_as};

use super::Scheduler;
use crate::{failure::Failure, store::Upkeep};

impl Scheduler {
    pub(super) async fn adopt(&self, key: &WorkloadKey) -> Result<Outcome, Failure> {
        let result = self.keep_plan(key).await;
        if let Err(Failure::Refused(refusal)) = &result
            && let Some(seen) = self.store.lock().workloads.get(&key.0, &key.1).filter(|seen| seen.plan.is_none())
        {
            self.post_notice(&Notice::new(&seen, Topic::PlanNotMade(refusal.message().to_owned())));
        }
        result
    }

    async fn keep_plan(&self, key @ (namespace, workload): &WorkloadKey) -> Result<Outcome, Failure> {
        let (api, params) = (self.plans(namespace), create_as(MANAGER));
        let upkeep = self.store.lock().upkeep(key);
        match upkeep {
            None => {}
            Some(Upkeep::LookAgain(delay)) => return Ok(Outcome::After(delay)),
            Some(Upkeep::Create { plan, policy }) => {
                let mut object =
                    DynamicObject::new(&plan.name, &plan_resource()).data(json!({"spec": kept_plan(workload)}));
                object.labels_mut().insert(MANAGED_BY_LABEL.to_owned(), MANAGER.to_owned());
                object.annotations_mut().insert(POLICY_ANNOTATION.to_owned(), policy.clone());
                self.learn_plan(&api.create(&params, &object).await?);
                tracing::info!(namespace, plan = plan.name, policy, "plan made for a workload that names a policy");
            }
            Some(Upkeep::Reassign { plan, policy }) => {
                let mut object = api.get(&plan.name).await?;
                object.annotations_mut().insert(POLICY_ANNOTATION.to_owned(), policy);
                self.learn_plan(&api.replace(&plan.name, &params, &object).await?);
            }
            Some(Upkeep::Delete { plan, uid }) => {
                self.delete_plan(&plan, &uid).await?;
                tracing::info!(namespace, plan = plan.name, "plan deleted, since no workload asks for it");
            }
        }
        Ok(Outcome::Done)
    }
}
