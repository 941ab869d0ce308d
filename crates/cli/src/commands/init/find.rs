//! Finding the workloads that a first plan is for.

use anyhow::{Result, anyhow, bail, ensure};
use kube::{
    Api, Client, ResourceExt,
    api::{ApiResource, DynamicObject, GroupVersionKind, ListParams},
};
use tranche_core::{
    fields::{MAX_MEMBERS, check_object_name},
    json::items,
    workload::{ConfigKind, Kind, Template, WorkloadRef},
};
use tranche_resources::names::HELM_RELEASE_ANNOTATION;
use tranche_runtime::api_message;

use crate::output;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(super) struct Wanted {
    /// The workload, as deploy/NAME, sts/NAME or ds/NAME
    workload: Option<String>,
    /// Every workload with these labels, as in kubectl, to be released as one
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<String>,
    /// Every workload of this Helm release, to be released as one
    #[arg(long, value_name = "NAME")]
    pub(super) helm_release: Option<String>,
}

pub(super) struct Found {
    pub(super) workload: WorkloadRef,
    pub(super) size: u64,
    pub(super) recreates: bool,
    pub(super) has_probe: bool,
    pub(super) has_config_maps: bool,
}

impl Found {
    fn of(kind: Kind, object: &DynamicObject) -> Self {
        let (spec, status) = (&object.data["spec"], &object.data["status"]);
        let mut containers = items(&spec["template"]["spec"]["containers"]);
        Self {
            workload: WorkloadRef { kind, name: object.name_any() },
            size: spec["replicas"].as_u64().or(status["desiredNumberScheduled"].as_u64()).unwrap_or(1),
            recreates: spec["strategy"]["type"] == "Recreate",
            has_config_maps: Template::new(spec["template"].clone())
                .needs()
                .keys()
                .any(|it| it.kind == ConfigKind::ConfigMap),
            has_probe: containers.any(|container| !container["readinessProbe"].is_null()),
        }
    }
}

impl Wanted {
    /// At least one, with Deployments first.
    pub(super) async fn find(&self, client: &Client, namespace: &str) -> Result<Vec<Found>> {
        let api = |kind: Kind| {
            let resource = ApiResource::from_gvk(&GroupVersionKind::gvk("apps", "v1", &kind.to_string()));
            Api::<DynamicObject>::namespaced_with(client.clone(), namespace, &resource)
        };
        let explain = |error: kube::Error| anyhow!("in namespace {namespace}: {}", api_message(&error));
        if let Some(text) = &self.workload {
            let WorkloadRef { kind, name } = reference(text)?;
            return Ok(vec![Found::of(kind, &api(kind).get(&name).await.map_err(explain)?)]);
        }
        let (params, mut found) =
            (ListParams { label_selector: self.selector.clone(), ..ListParams::default() }, Vec::new());
        for kind in Kind::ALL {
            let objects = api(kind).list(&params).await.map_err(explain)?;
            found
                .extend(objects.iter().filter(|object| self.takes(kind, object)).map(|object| Found::of(kind, object)));
        }
        let which = if self.helm_release.is_some() { "is of that Helm release" } else { "has those labels" };
        ensure!(!found.is_empty(), "no Deployment, StatefulSet or DaemonSet in namespace {namespace} {which}");
        ensure!(found.len() <= MAX_MEMBERS, "that is {} workloads, and a plan's limit is {MAX_MEMBERS}", found.len());
        let is_namesake = |one: &&Found| found.iter().filter(|it| it.workload.name == one.workload.name).count() > 1;
        if let Some(Found { workload, .. }) = found.iter().find(is_namesake) {
            bail!("{workload} has the name of a workload of another kind, and a plan can have only one of them");
        }
        Ok(found)
    }

    fn takes(&self, kind: Kind, object: &DynamicObject) -> bool {
        let release = object.annotations().get(HELM_RELEASE_ANNOTATION);
        let is_wanted = self.helm_release.as_ref().is_none_or(|wanted| release == Some(wanted));
        let controller = object.owner_references().iter().find(|owner| is_wanted && owner.controller == Some(true));
        output::warn(controller.map(|it| {
            format!("note: {kind} {} is left out, since {} {} controls it", object.name_any(), it.kind, it.name)
        }));
        is_wanted && controller.is_none()
    }
}

fn reference(text: &str) -> Result<WorkloadRef> {
    let (kind, name) = text.split_once('/').unwrap_or(("deploy", text));
    let kind = match kind.trim_end_matches(".apps").to_lowercase().as_str() {
        "deploy" | "deployment" | "deployments" => Kind::Deployment,
        "sts" | "statefulset" | "statefulsets" => Kind::StatefulSet,
        "ds" | "daemonset" | "daemonsets" => Kind::DaemonSet,
        _ => bail!("{kind:?} is not a kind that Tranche releases; write deploy/NAME, sts/NAME or ds/NAME"),
    };
    check_object_name("the workload's name", name).map_err(|violation| anyhow!("{violation}"))?;
    Ok(WorkloadRef { kind, name: name.to_owned() })
}
