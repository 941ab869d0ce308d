//! KubeVela's Rollout and AppRollout, which name revisions and not workloads.

mod application;
mod batches;
mod webhooks;

use tranche_core::{
    fields::Count,
    plan::{Order, PairSpec, StrategySpec},
};

pub(crate) use self::application::{convert_application, has_rollout};
use crate::{
    input::{Field, Inputs},
    output::{Converted, Metadata, plan},
};

pub(crate) fn convert_rollout(rollout: &Field, inputs: &Inputs) -> Option<Converted> {
    let spec = rollout.get("spec");
    let component = spec.get("componentName").text();
    // KubeVela names each Deployment after its component's revision.
    let deployment = |revision: &Field| {
        let name = revision.required()?.text()?;
        Some(inputs.flags.parameter(name).unwrap_or(name).to_owned())
    };
    convert(rollout, component, ["sourceRevisionName", "targetRevisionName"], deployment, inputs)
}

pub(crate) fn convert_app_rollout(rollout: &Field, inputs: &Inputs) -> Option<Converted> {
    let list = rollout.get("spec").get("componentList");
    let components = list.texts();
    if components.len() > 1 {
        return list.fail("one AppRollout makes one plan, for one workload; write one AppRollout for each component");
    }
    let component = components.first().map(String::as_str);
    // Only the cluster knows which of the component's revisions an application's revision holds.
    let deployment = |revision: &Field| {
        let name = revision.required()?.text()?;
        if let Some(given) = inputs.flags.parameter(name) {
            return Some(given.to_owned());
        }
        let number = name.rsplit_once("-v").map(|(_, number)| number).filter(|number| number.parse::<u32>().is_ok());
        let Some((component, number)) = component.zip(number) else {
            return revision.fail(format!("does not say which Deployment it is; name that with -p {name}=DEPLOYMENT"));
        };
        revision.note(format!("is taken to be Deployment {component}-v{number}; -p {name}=DEPLOYMENT names another"));
        Some(format!("{component}-v{number}"))
    };
    convert(rollout, component, ["sourceAppRevisionName", "targetAppRevisionName"], deployment, inputs)
}

fn convert(
    rollout: &Field,
    component: Option<&str>,
    revision_keys: [&str; 2],
    deployment_of: impl Fn(&Field) -> Option<String>,
    inputs: &Inputs,
) -> Option<Converted> {
    let metadata = Metadata::read(rollout)?;
    let spec = rollout.get("spec");
    let find = |kind: &str, name: &str| inputs.find(kind, name, rollout.source);
    // KubeVela updates these kinds in place, under the component's own name.
    if let Some(other) = component.and_then(|name| find("CloneSet", name).or_else(|| find("StatefulSet", name))) {
        return spec.fail(format!("{} is a {}, and a pair is made of Deployments", other.name(), other.kind()));
    }
    spec.get("revertOnDelete").lose_if_used("deleting a plan reverts nothing; use `tranche delete --keep stable`");
    let [source_revision, target_revision] = revision_keys.map(|key| spec.get(key));
    let (source, target) =
        (source_revision.has_content().then(|| deployment_of(&source_revision)), deployment_of(&target_revision));
    let settings = spec.get("rolloutPlan");
    let target_size = settings.required()?.get("targetSize").count();
    let order = order(&settings.get("rolloutStrategy"));
    let target = target?;
    let mut plan = plan::for_workload("Deployment", &target);
    let mut size = target_size;
    match source {
        Some(source) => {
            let source = source?;
            let written = find("Deployment", &source).and_then(|source| source.value["spec"]["replicas"].as_u64());
            size = size.or(written.and_then(|replicas| replicas.try_into().ok()));
            let pair = PairSpec { source, replicas: target_size.map(Count), order };
            plan.strategy = Some(StrategySpec { pair: Some(pair), ..StrategySpec::default() });
        }
        None => source_revision.lose(format!(
            "is not set, so this only resizes, which Tranche does not do in batches; run `kubectl scale \
             deployment/{target} --replicas={}`, and the plan will batch its later releases in place",
            size.map_or("N".to_owned(), |size| size.to_string()),
        )),
    }
    batches::convert(&settings, size, &mut plan)?;
    Some(vec![plan::object(&spec, &metadata, &plan)].into())
}

fn order(field: &Field) -> Option<Order> {
    match field.text()? {
        "IncreaseFirst" => Some(Order::IncreaseFirst),
        "DecreaseFirst" => Some(Order::DecreaseFirst),
        other => field.fail(format!("{other:?} is not IncreaseFirst or DecreaseFirst")),
    }
}
