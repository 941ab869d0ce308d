//! `tranche init`.

use anyhow::{Context, Result, anyhow, bail};
use kube::{
    Api,
    api::{ApiResource, DynamicObject, GroupVersionKind},
};
use tranche_core::{
    fields::check_object_name,
    manifest,
    workload::{Kind, WorkloadRef},
};
use tranche_runtime::api_message;

use crate::{globals::Globals, output};

const CANARY_OWNER: &str = "  # If a Vertical Pod Autoscaler or Linkerd's metrics should see the first new pods, add:
  # strategy: {rolling: {canaryOwner: Deployment}}
";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The workload, as deploy/NAME, sts/NAME or ds/NAME
    workload: String,
}

pub(crate) async fn run(args: &Args, globals: &Globals) -> Result<()> {
    let (kind, name) = args.workload.split_once('/').unwrap_or(("deploy", &args.workload));
    let kind = match kind.trim_end_matches(".apps").to_lowercase().as_str() {
        "deploy" | "deployment" | "deployments" => Kind::Deployment,
        "sts" | "statefulset" | "statefulsets" => Kind::StatefulSet,
        "ds" | "daemonset" | "daemonsets" => Kind::DaemonSet,
        _ => bail!("{kind:?} is not a kind that Tranche releases; write deploy/NAME, sts/NAME or ds/NAME"),
    };
    check_object_name("the workload's name", name).map_err(|violation| anyhow!("{violation}"))?;
    let config = globals.cluster.config().await?;
    let namespace = globals.namespace.clone().unwrap_or_else(|| config.default_namespace.clone());
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk("apps", "v1", &kind.to_string()));
    let workload = Api::<DynamicObject>::namespaced_with(config.try_into()?, &namespace, &resource).get(name).await;
    let workload = workload.map_err(|error| anyhow!("in namespace {namespace}: {}", api_message(&error)))?.data;
    let spec = &workload["spec"];

    if spec["template"]["spec"]["containers"].as_array().into_iter().flatten().all(|it| it["readinessProbe"].is_null())
    {
        output::warn(["note: no container has a readiness probe, so a batch counts as ready as soon as it starts"]);
    }
    let size = spec["replicas"].as_u64().or(workload["status"]["desiredNumberScheduled"].as_u64()).unwrap_or(1);
    let text = first_plan(
        &namespace,
        &WorkloadRef { kind, name: name.to_owned() },
        size,
        spec["strategy"]["type"] == "Recreate",
    );
    let plans = manifest::parse(&text).ok().context("the workload's name does not make a plan's name")?;
    match (globals.output, plans.first()) {
        (Some(format), Some(plan)) => {
            let metadata = serde_json::json!({"name": plan.name, "namespace": namespace});
            let object = serde_json::json!({"apiVersion": "tranche.dev/v1", "kind": "RolloutPlan", "metadata": metadata, "spec": plan.plan.spec()});
            output::answer(Some(format), &object, [])
        }
        _ => output::print(text.lines()),
    }
}

/// A canary that someone looks at, and then as many steps as the size makes worth while.
fn first_plan(
    namespace: &str,
    WorkloadRef { kind, name: workload }: &WorkloadRef,
    size: u64,
    recreates: bool,
) -> String {
    let name: String = workload.replace('.', "-").chars().take(52).collect();
    let steps = match size {
        // A recreate is down to its new pods, so it must not linger there.
        _ if recreates => {
            "  # The old pods all stop first, so the approval comes before that.\n  before:\n    - approval: {}\n"
                .to_owned()
        }
        _ => {
            let shares = [("25%", 8), ("50%", 4)].into_iter().filter(|(_, from_size)| size >= *from_size);
            let owner = if *kind == Kind::Deployment { CANARY_OWNER } else { "" };
            let later: String =
                shares.map(|(share, _)| format!("    - to: {share}\n      after:\n        - wait: 2m\n")).collect();
            format!(
                "{owner}  batches:\n    # One pod, until someone runs `tranche approve`.\n    - to: 1\n      after:\n        - approval: {{}}\n{later}    - to: 100%\n"
            )
        }
    };
    let (name, head) = (name.trim_end_matches('-'), "apiVersion: tranche.dev/v1\nkind: RolloutPlan");
    format!(
        "{head}\nmetadata:\n  name: {name:?}\n  namespace: {namespace:?}\nspec:\n  workload:\n    kind: {kind}\n    name: {workload:?}\n{steps}"
    )
}

#[test]
fn the_hint_about_owners_works_once_it_is_uncommented() {
    let text = first_plan("shop", &WorkloadRef::deployment("web"), 4, false).replace("# strategy", "strategy");
    let strategy = manifest::parse(&text).unwrap().remove(0).plan.spec().strategy.clone().unwrap();
    assert_eq!(strategy.rolling.unwrap().canary_owner, Some(tranche_core::plan::CanaryOwner::Deployment));
}

#[test]
fn a_first_plan_suits_the_size() {
    let long = "a.".repeat(40) + "z";
    for (name, size, recreates, goals) in [
        ("1", 1_u32, false, &[1, 1][..]),
        ("no", 3, false, &[1, 3]),
        ("web", 4, false, &[1, 2, 4]),
        (&long, 20, false, &[1, 5, 10, 20]),
        ("web", 20, true, &[20]),
    ] {
        let plan = manifest::parse(&first_plan("shop", &WorkloadRef::deployment(name), size.into(), recreates))
            .unwrap()
            .remove(0)
            .plan;

        assert_eq!(
            plan.for_rollout(size, recreates)
                .unwrap()
                .goals(plan.members.lead(), size, true)
                .iter()
                .map(|it| it.new)
                .collect::<Vec<_>>(),
            goals
        );
    }
}
