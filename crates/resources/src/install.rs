//! Applies what the services need in a cluster.

use std::time::Duration;

use k8s_openapi::{
    api::core::v1::Namespace, apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
};
use kube::{
    Api, Client, ResourceExt,
    api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams},
    runtime::wait::{await_condition, conditions::is_crd_established},
};
use serde_json::json;

use crate::{crds, names::MANAGER};

/// A policy and its binding each.
const POLICIES: [&str; 5] = [
    include_str!("../../../charts/tranche/files/hold-policy.yaml"),
    include_str!("../../../charts/tranche/files/pair-policy.yaml"),
    include_str!("../../../charts/tranche/files/service-policy.yaml"),
    include_str!("../../../charts/tranche/files/route-policy.yaml"),
    include_str!("../../../charts/tranche/files/endpoint-policy.yaml"),
];
const ADMISSION_GROUP: &str = "admissionregistration.k8s.io";
const HOLD_KINDS: [&str; 2] = ["MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"];
const ESTABLISH_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error(transparent)]
    Kubernetes(#[from] kube::Error),
    #[error("the API server did not establish the CRD {0}")]
    NotEstablished(String),
    #[error("the built-in hold policy is not valid YAML: {0}")]
    Manifest(String),
}

/// The policy's and the binding's resources, in the newest version served. Empty on a cluster that has neither.
pub async fn hold_resources(client: &Client) -> Result<Vec<ApiResource>, kube::Error> {
    for version in ["v1", "v1beta1"] {
        let served = match client.list_api_group_resources(&format!("{ADMISSION_GROUP}/{version}")).await {
            Err(kube::Error::Api(status)) if status.is_not_found() => continue,
            other => other?.resources,
        };
        if served.iter().any(|resource| resource.kind == HOLD_KINDS[0]) {
            let resource = |kind: &str| ApiResource::from_gvk(&GroupVersionKind::gvk(ADMISSION_GROUP, version, kind));
            return Ok(HOLD_KINDS.map(resource).into());
        }
    }
    Ok(Vec::new())
}

/// Applies the CRDs, the Lease's namespace and the hold policy. Says whether the cluster serves the last.
pub async fn install(client: &Client, lease_namespace: &str) -> Result<bool, InstallError> {
    let params = PatchParams::apply(MANAGER).force();
    let definitions = Api::<CustomResourceDefinition>::all(client.clone());
    for crd in crds() {
        let name = crd.name_any();
        definitions.patch(&name, &params, &Patch::Apply(&crd)).await?;
        let established = await_condition(definitions.clone(), &name, is_crd_established());
        if !matches!(tokio::time::timeout(ESTABLISH_TIMEOUT, established).await, Ok(Ok(_))) {
            return Err(InstallError::NotEstablished(name));
        }
    }
    install_hold(client, lease_namespace).await
}

/// The same, on a cluster that has the CRDs.
pub async fn install_hold(client: &Client, lease_namespace: &str) -> Result<bool, InstallError> {
    let params = PatchParams::apply(MANAGER).force();
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": lease_namespace}});
    Api::<Namespace>::all(client.clone()).patch(lease_namespace, &params, &Patch::Apply(namespace)).await?;

    let resources = hold_resources(client).await?;
    for manifest in POLICIES {
        let objects: Vec<DynamicObject> =
            serde_saphyr::from_multiple(manifest).map_err(|error| InstallError::Manifest(error.to_string()))?;
        for (resource, object) in resources.iter().zip(objects) {
            let (name, mut object) = (object.name_any(), json!(object));
            object["apiVersion"] = resource.api_version.clone().into();
            Api::<DynamicObject>::all_with(client.clone(), resource)
                .patch(&name, &params, &Patch::Apply(object))
                .await?;
        }
    }
    Ok(!resources.is_empty())
}
