//! The text of a first plan.

use tranche_core::workload::Kind;

use super::Found;

const CANARY_OWNER: &str = "  # If a Vertical Pod Autoscaler or Linkerd's metrics should see the first new pods, add:
  # strategy: {rolling: {canaryOwner: Deployment}}
";

const CONFIG: &str = "  # A change to a ConfigMap is a release too, and stable pods keep the earlier data.
  config:
    configMaps: Versioned
";

/// A canary that someone looks at, and then as many steps as the size makes worth while.
pub(super) fn first_plan(namespace: &str, name: &str, members: &[Found]) -> String {
    let size = members.iter().map(|member| member.size).max().unwrap_or_default();
    let steps = if members.iter().any(|member| member.recreates) {
        // A recreate is down to its new pods, so it must not linger there.
        "  # The old pods all stop first, so the approval comes before that.\n  before:\n    - approval: {}\n"
            .to_owned()
    } else {
        let shares = [("25%", 8), ("50%", 4)].into_iter().filter(|(_, from_size)| size >= *from_size);
        let owner = if members.iter().any(|it| it.workload.kind == Kind::Deployment) { CANARY_OWNER } else { "" };
        let later: String =
            shares.map(|(share, _)| format!("    - to: {share}\n      after:\n        - wait: 2m\n")).collect();
        format!(
            "{owner}  batches:\n    # One pod, until someone runs `tranche approve`.\n    - to: 1\n      after:\n        - approval: {{}}\n{later}    - to: 100%\n"
        )
    };
    let listed =
        |Found { workload, .. }: &Found| format!("    - {{kind: {}, name: {:?}}}\n", workload.kind, workload.name);
    let workloads = match members {
        [Found { workload, .. }] => {
            format!("  workload:\n    kind: {}\n    name: {:?}\n", workload.kind, workload.name)
        }
        _ => {
            let hint = "  # They move in step. One with `wave: 2` waits until the others are done.\n";
            format!("{hint}  workloads:\n{}", String::from_iter(members.iter().map(listed)))
        }
    };
    let config = if members.iter().any(|member| member.has_config_maps) { CONFIG } else { "" };
    let head = "apiVersion: tranche.dev/v1\nkind: RolloutPlan";
    format!("{head}\nmetadata:\n  name: {name:?}\n  namespace: {namespace:?}\nspec:\n{workloads}{config}{steps}")
}

#[cfg(test)]
mod tests {
    use tranche_core::{manifest, plan::CanaryOwner, workload::WorkloadRef};

    use super::*;

    fn text(name: &str, size: u32, recreates: bool) -> String {
        let workload = WorkloadRef::deployment(name);
        first_plan(
            "shop",
            name,
            &[Found { workload, size: size.into(), recreates, has_probe: true, has_config_maps: true }],
        )
    }

    #[test]
    fn the_hint_about_owners_works_once_it_is_uncommented() {
        let text = text("web", 4, false).replace("# strategy", "strategy");
        let strategy = manifest::parse(&text).unwrap().remove(0).plan.spec().strategy.clone().unwrap();
        assert_eq!(strategy.rolling.unwrap().canary_owner, Some(CanaryOwner::Deployment));
    }

    #[test]
    fn a_first_plan_suits_the_size() {
        for (name, size, recreates, goals) in [
            ("1", 1, false, &[1, 1][..]),
            ("no", 3, false, &[1, 3]),
            ("web", 4, false, &[1, 2, 4]),
            ("web", 20, false, &[1, 5, 10, 20]),
            ("web", 20, true, &[20]),
        ] {
            let plan = manifest::parse(&text(name, size, recreates)).unwrap().remove(0).plan;
            let found = plan.for_rollout(size, |_| recreates).unwrap().members.lead().goals(size, true);
            assert_eq!(Vec::from_iter(found.iter().map(|it| it.new)), goals);
        }
    }
}
