//! `tranche init`.

use anyhow::{Context, Result, anyhow, bail};
use k8s_openapi::api::apps::v1::Deployment;
use kube::Api;
use tranche_core::{manifest, plan::check_object_name};
use tranche_runtime::api_message;

use crate::{args::Globals, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The workload, as deploy/NAME or just NAME
    workload: String,
}

pub(crate) async fn run(args: &Args, globals: &Globals) -> Result<()> {
    let (kind, name) = args.workload.split_once('/').unwrap_or(("deploy", &args.workload));
    if !["deploy", "deployment", "deployments"].contains(&kind.trim_end_matches(".apps").to_lowercase().as_str()) {
        bail!("{kind:?} is not a kind that Tranche releases; write deploy/NAME");
    }
    check_object_name("the workload's name", name).map_err(|violation| anyhow!("{violation}"))?;
    let config = globals.cluster.config().await?;
    let namespace = globals.namespace.clone().unwrap_or_else(|| config.default_namespace.clone());
    let workload = Api::<Deployment>::namespaced(config.try_into()?, &namespace).get(name).await;
    let spec = workload
        .map_err(|error| anyhow!("in namespace {namespace}: {}", api_message(&error)))?
        .spec
        .unwrap_or_default();

    let containers = spec.template.spec.map(|pod| pod.containers).unwrap_or_default();
    if containers.iter().all(|container| container.readiness_probe.is_none()) {
        output::warn(["note: no container has a readiness probe, so a batch counts as ready as soon as it starts"]);
    }
    let recreates = spec.strategy.and_then(|strategy| strategy.type_).as_deref() == Some("Recreate");
    let text = first_plan(&namespace, name, spec.replicas.unwrap_or(1), recreates);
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
fn first_plan(namespace: &str, workload: &str, size: i32, recreates: bool) -> String {
    let name: String = workload.replace('.', "-").chars().take(52).collect();
    let steps = match size {
        // A recreate is down to its new pods, so it must not linger there.
        _ if recreates => {
            "  # The old pods all stop first, so the approval comes before that.\n  before:\n    - approval: {}\n"
                .to_owned()
        }
        _ => {
            let shares = [("25%", 8), ("50%", 4)].into_iter().filter(|(_, from_size)| size >= *from_size);
            let later: String =
                shares.map(|(share, _)| format!("    - to: {share}\n      after:\n        - wait: 2m\n")).collect();
            format!(
                "  batches:\n    # One pod, until someone runs `tranche approve`.\n    - to: 1\n      after:\n        - approval: {{}}\n{later}    - to: 100%\n"
            )
        }
    };
    let (name, head) = (name.trim_end_matches('-'), "apiVersion: tranche.dev/v1\nkind: RolloutPlan");
    format!(
        "{head}\nmetadata:\n  name: {name:?}\n  namespace: {namespace:?}\nspec:\n  workload:\n    name: {workload:?}\n{steps}"
    )
}

#[test]
fn a_first_plan_suits_the_size() {
    let long = "a.".repeat(40) + "z";
    for (name, size, recreates, goals) in [
        ("1", 1, false, &[1, 1][..]),
        ("no", 3, false, &[1, 3]),
        ("web", 4, false, &[1, 2, 4]),
        (&long, 20, false, &[1, 5, 10, 20]),
        ("web", 20, true, &[20]),
    ] {
        let plan = manifest::parse(&first_plan("shop", name, size, recreates)).unwrap().remove(0).plan;
        let size = size.unsigned_abs();
        assert_eq!(
            plan.for_rollout(size, recreates).goals(size, true).iter().map(|it| it.new).collect::<Vec<_>>(),
            goals
        );
    }
}
