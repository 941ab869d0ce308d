//! What other objects have to say about a plan's next release: policies, freezes, and the plans that it follows.

use jiff::Timestamp;

use super::Finding;
use crate::{gates::Check, plan::Plan, policy::Rules, rollout::Commands};

/// What a release that began now would meet.
pub fn under_rules(rules: &Rules, plan: Option<&Plan>, now: Timestamp) -> Vec<Finding> {
    let fault = rules.coverage.fault.clone().map(Finding::Stopped);
    let commands = Commands::default();
    let warnings = [rules.frozen(&commands), rules.closure(plan, &commands, now), rules.not_enforced()];
    fault.into_iter().chain(warnings.into_iter().flatten().map(Finding::Governed)).collect()
}

/// For the gates that follow a plan of this cluster. `may_exist` is asked by namespace and name.
pub fn missing_followed(
    plan: &Plan,
    namespace: &str,
    name: &str,
    may_exist: impl Fn(&str, &str) -> bool,
) -> Vec<Finding> {
    let missing = plan.gates().filter_map(|gate| {
        let Check::Follows(spec) = &gate.check else { return None };
        let (namespace, name) = spec.followed(namespace, name);
        (spec.server.is_none() && !may_exist(namespace, name)).then(|| Finding::FollowedPlanMissing {
            check: format!("gate {}", gate.title()),
            plan: format!("{namespace}/{name}"),
        })
    });
    missing.collect()
}
