//! Binds the chart's admission policy to the namespaces that enforced policies cover.
//!
//! The binding lists them by name, so it goes on holding while Tranche is down, and costs other namespaces nothing.

use k8s_openapi::api::admissionregistration::v1::{ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding};
use kube::{
    Api, Resource,
    api::{ApiResource, DeleteParams, DynamicObject, Patch, PatchParams},
};
use serde_json::json;
use tranche_resources::names::{ENFORCE_POLICY, MANAGER};
use tranche_runtime::{Outcome, watch_named};

use super::{Job, Scheduler};
use crate::failure::Failure;

const NO_CHART: &str = "only an installation from the chart has the admission policy for that";

impl Scheduler {
    fn bindings(&self) -> Api<DynamicObject> {
        Api::all_with(self.environment.client.clone(), &ApiResource::erase::<ValidatingAdmissionPolicyBinding>(&()))
    }

    /// Someone may delete the binding as a way out, or by mistake.
    pub(super) async fn follow_enforcement(&self) {
        if self.environment.installation.is_some() {
            watch_named(self.bindings(), ENFORCE_POLICY, |_| self.queue.push(Job::Enforce)).await;
        }
    }

    pub(super) async fn enforce(&self) -> Result<Outcome, Failure> {
        let namespaces = {
            let governance = &self.store.lock().governance;
            governance.outage().is_none().then(|| governance.enforced_namespaces())
        };
        let Some(mut namespaces) = namespaces else { return Ok(Outcome::Done) };
        namespaces.retain(|namespace| self.environment.covers(namespace));
        let result = match self.environment.installation {
            Some(_) => self.bind(&namespaces).await,
            None => Ok(()),
        };
        let lapse =
            result.as_ref().err().map(Failure::message).or(self.environment.installation.is_none().then_some(NO_CHART));
        let mut store = self.store.lock();
        if store.governance.lapse.as_deref() != lapse {
            store.governance.lapse = lapse.map(str::to_owned);
            namespaces.iter().for_each(|namespace| self.on_everything(&store, namespace));
        }
        result.map(|()| Outcome::Done)
    }

    async fn bind(&self, namespaces: &[String]) -> Result<(), Failure> {
        if namespaces.is_empty() {
            if self.bindings().get_opt(ENFORCE_POLICY).await?.is_some() {
                self.bindings().delete(ENFORCE_POLICY, &DeleteParams::default()).await?;
            }
            return Ok(());
        }
        let policy = Api::<ValidatingAdmissionPolicy>::all(self.environment.client.clone()).get(ENFORCE_POLICY).await?;
        let by_name = json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": namespaces});
        let binding = json!({
            "apiVersion": ValidatingAdmissionPolicyBinding::api_version(&()),
            "kind": ValidatingAdmissionPolicyBinding::kind(&()),
            // So that it goes with the chart.
            "metadata": {"name": ENFORCE_POLICY, "ownerReferences": [policy.owner_ref(&())]},
            "spec": {
                "policyName": ENFORCE_POLICY,
                "validationActions": ["Deny"],
                "matchResources": {"namespaceSelector": {"matchExpressions": [by_name]}},
            },
        });
        self.bindings().patch(ENFORCE_POLICY, &PatchParams::apply(MANAGER).force(), &Patch::Apply(binding)).await?;
        Ok(())
    }
}
