//! Makes a failing case as small as it can be.

use crate::{case::Case, tally::Tally, world::run};

/// A smaller case changes the order of events, so each gets several.
const ORDERS: u64 = 30;

/// A case that breaks the same rule, and from which nothing more can be taken.
pub fn shrink(case: Case, rule: &str) -> Case {
    smallest(case, |case| run(case, &mut Tally::default(), None).is_err_and(|violation| violation.rule == rule))
}

fn smallest(mut case: Case, fails: impl Fn(&Case) -> bool) -> Case {
    let reordered = |case: Case| (0..ORDERS).map(move |nth| Case { seed: case.seed.wrapping_add(nth), ..case.clone() });
    while let Some(smaller) = simpler(&case).into_iter().flat_map(reordered).find(&fails) {
        case = smaller;
    }
    case
}

fn without_each<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).rev().map(|at| [&items[..at], &items[at + 1..]].concat())
}

fn simpler(case: &Case) -> Vec<Case> {
    let same = || case.clone();
    let mut cases: Vec<Case> = without_each(&case.script).map(|script| Case { script, ..same() }).collect();
    cases.extend(without_each(&case.faults).map(|faults| Case { faults, ..same() }));
    cases.extend(without_each(&case.gates).map(|gates| Case { gates, ..same() }));
    if case.gates.iter().all(|gate| !(1..=case.totals.len()).contains(&gate.batches_before())) {
        cases.extend(without_each(&case.totals).map(|totals| Case { totals, ..same() }));
    }
    cases.extend((1..case.size.min(12)).map(|size| Case { size, ..same() }));
    cases.extend([
        Case { pod_delay: 0, ..same() },
        Case { min_ready: 0, ..same() },
        Case { spare_room: None, ..same() },
        Case { has_disruption_budget: false, ..same() },
        Case { first_install: None, ..same() },
        Case { tolerates: false, ..same() },
        Case { has_deployer: false, ..same() },
        Case { holds_failures: false, ..same() },
        Case { is_test: false, ..same() },
    ]);
    cases.retain(|other| other != case);
    cases
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Action;

    #[test]
    fn only_what_the_failure_needs_is_left() {
        let fails = |case: &Case| case.size >= 3 && case.script.iter().any(|(_, action)| *action == Action::Abort);
        let case = smallest((0..).map(Case::of).find(|case| case.script.len() > 8 && fails(case)).unwrap(), fails);
        assert_eq!((case.size, case.script.len(), case.faults.len(), case.gates.len()), (3, 1, 0, 0));
    }
}
