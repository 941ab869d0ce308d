//! The demo's application, handled as its owner would with kubectl.

use std::collections::BTreeSet;

use anyhow::Result;
use k8s_openapi::api::{
    apps::v1::Deployment,
    core::v1::{ConfigMap, Pod},
};
use kube::{
    Api, ResourceExt,
    api::{ListParams, Patch, PatchParams, PostParams},
    runtime::wait::{await_condition, conditions::is_deployment_completed},
};
use serde_json::{Value, json};

use crate::client::DEFAULT_NAMESPACE;

pub(super) const NAME: &str = "web";
const MANIFEST: &str = include_str!("deployment.yaml");

pub(super) struct App(pub(super) kube::Client);

impl App {
    pub(super) async fn apply(&self, tag: &str) -> Result<()> {
        let manifest: Value = serde_saphyr::from_str(&MANIFEST.replace("web:v1", &format!("web:{tag}")))?;
        self.deployments().patch(NAME, &PatchParams::apply("kubectl"), &Patch::Apply(manifest)).await?;
        Ok(())
    }

    pub(super) async fn until_running(&self) -> Result<()> {
        await_condition(self.deployments(), NAME, is_deployment_completed()).await?;
        Ok(())
    }

    pub(super) async fn pod_uids(&self) -> Result<BTreeSet<String>> {
        let pods = Api::<Pod>::namespaced(self.0.clone(), DEFAULT_NAMESPACE).list(&ListParams::default()).await?;
        Ok(pods.iter().filter_map(Pod::uid).collect())
    }

    /// Tells the simulated kubelet that pods of this version crash.
    pub(super) async fn break_version(&self, tag: &str) -> Result<()> {
        let states = serde_json::from_value(json!({"metadata": {"name": "sandbox"}, "data": {tag: "crashing"}}))?;
        Api::<ConfigMap>::namespaced(self.0.clone(), DEFAULT_NAMESPACE).create(&PostParams::default(), &states).await?;
        Ok(())
    }

    fn deployments(&self) -> Api<Deployment> {
        Api::namespaced(self.0.clone(), DEFAULT_NAMESPACE)
    }
}
