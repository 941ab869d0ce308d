//! A DeploymentConfig's `strategy`.

use serde_json::{Value, json};
use tranche_core::{
    fields::Period,
    plan::{PlanSpec, RecreateSpec, StrategySpec},
};

use super::{deployer, hooks::Hooks};
use crate::{input::Field, output::rolling_update};

/// OpenShift's default for `activeDeadlineSeconds`, and Tranche's for a pod.
const DEFAULT_DEADLINE_SECONDS: u64 = 6 * 3600;

/// Fills in the plan, and gives the Deployment's own strategy.
pub(super) fn convert(spec: &Field, plan: &mut PlanSpec) -> Option<Value> {
    let strategy = spec.get("strategy");
    let kind = strategy.get("type").text().unwrap_or("Rolling");
    let deadline = strategy.get("activeDeadlineSeconds").period();
    let deadline = deadline.filter(|deadline| deadline.get().as_secs() != DEFAULT_DEADLINE_SECONDS);
    let hooks = Hooks { pod: spec.get("template").get("spec"), strategy: strategy.clone(), deadline };
    let (rolling, recreate) = (strategy.get("rollingParams"), strategy.get("recreateParams"));
    let own = match kind {
        "Rolling" => {
            copy_shared(&rolling, &hooks, plan);
            budget(&rolling)
        }
        "Recreate" => {
            copy_shared(&recreate, &hooks, plan);
            let between = hooks.gate(&recreate, "mid").into_iter().collect();
            plan.strategy = Some(StrategySpec { recreate: Some(RecreateSpec { between }), ..StrategySpec::default() });
            json!({"type": "Recreate"})
        }
        "Custom" => {
            strategy.get("customParams").required()?;
            json!({"type": "RollingUpdate"})
        }
        other => return strategy.get("type").fail(format!("{other:?} is not Rolling, Recreate or Custom")),
    };
    for (_, settings) in [("Rolling", rolling), ("Recreate", recreate)].iter().filter(|(owner, _)| *owner != kind) {
        settings.drop_if_used(&format!("is left out with any hooks in it, since the {kind} strategy never uses it"));
    }
    if kind == "Custom" || strategy.get("customParams").has_content() {
        plan.deployer = Some(deployer::convert(&strategy, deadline)?.into());
    } else {
        account_for_stock_deployer(&strategy, deadline);
    }
    Some(own)
}

fn copy_shared(settings: &Field, hooks: &Hooks, plan: &mut PlanSpec) {
    plan.progress_deadline = settings.get("timeoutSeconds").period();
    // OpenShift has no such field here and drops it, but many files have it.
    settings.get("resources").drop_if_used("is left out, since OpenShift ignores it here");
    plan.before.extend(hooks.gate(settings, "pre"));
    plan.after.extend(hooks.gate(settings, "post"));
}

fn budget(rolling: &Field) -> Value {
    // How often OpenShift polls. Tranche watches.
    rolling.skip(&["intervalSeconds"]);
    let period = rolling.get("updatePeriodSeconds");
    if period.count().is_some_and(|seconds| seconds > 1) {
        period.lose("Tranche does not wait between single pods; add batches with `wait` gates");
    }
    let mut strategy = rolling_update(rolling);
    // Beside a bound above zero, OpenShift takes the other to be 0, where Kubernetes would take 25%.
    for (given, other) in [("maxSurge", "maxUnavailable"), ("maxUnavailable", "maxSurge")] {
        let bounds = &strategy["rollingUpdate"];
        if bounds[other].is_null() && !bounds[given].is_null() && bounds[given] != 0 && bounds[given] != "0%" {
            strategy["rollingUpdate"][other] = json!(0);
        }
    }
    strategy
}

/// These configure the pod that runs OpenShift's own strategies. Tranche has no such pod.
fn account_for_stock_deployer(strategy: &Field, deadline: Option<Period>) {
    for key in ["resources", "labels", "annotations"] {
        strategy.get(key).drop_if_used("is not needed for a deployer pod, since this plan runs none");
    }
    if deadline.is_some() {
        strategy.get("activeDeadlineSeconds").lose("a rollout has no overall deadline, so this bounds each hook only");
    }
}
