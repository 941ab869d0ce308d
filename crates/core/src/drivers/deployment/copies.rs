//! Having ReplicaSets start their pods from copies of ConfigMaps. That replaces no pod.

use super::{Deployment, Flow, ReplicaSet, Write};
use crate::{
    drivers::write_if,
    goal::{Goal, Intent},
};

pub(super) fn point(deployment: &Deployment, goal: &Goal, intent: &Intent) -> Flow {
    // Unless it is paused, Kubernetes replaces a set whose template is not exactly the Deployment's.
    let must_match = !deployment.paused || matches!(intent, Intent::HandBack(_));
    let astray = |set: &ReplicaSet| {
        let is_own = must_match && deployment.matches_template(set);
        let copies = if is_own { deployment.copies.clone() } else { goal.copies_for(&set.revision) };
        let is_attainable = copies.values().all(|copy| !copy.is_empty());
        (copies != set.copies && is_attainable).then(|| Write::PointSet { name: set.name.clone(), copies })
    };
    write_if(deployment.sets.iter().filter(|_| goal.pointings.is_some()).find_map(astray))
}
