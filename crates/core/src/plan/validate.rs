//! Everything that can be wrong with a plan that has the right shape. Each kind of gate checks its own fields.

use std::collections::BTreeSet;

use super::{
    AppliedPolicy, BatchSpec, DuringSpec, MemberSpec, PlanSpec, batches::misfit, members, resolve,
    rules::FOLLOWS_FIRST, traffic,
};
use crate::{
    fields::{
        Amount, Violation, Violations, check_object_name, check_text,
        limits::{
            MAX_BATCHES, MAX_GATES, MAX_GATES_IN_LIST, MAX_HISTORY, MAX_HISTORY_DAYS, MAX_NOTIFY, MAX_RELEASE,
            MAX_SPEC_BYTES,
        },
    },
    gates::GateSpec,
    windows::Windows,
};

/// Apart from the other checks, since a rollout's copy grows by its defaults.
pub(super) fn check_size(spec: &PlanSpec, policies: &[AppliedPolicy]) -> Result<(), Violation> {
    let required = policies.iter().map(serde_json::to_vec);
    match required.chain([serde_json::to_vec(spec)]).flatten().map(|json| json.len()).sum() {
        bytes @ MAX_SPEC_BYTES.. => {
            Err(Violation::new("spec", format!("is {bytes} bytes as JSON, and must be under {MAX_SPEC_BYTES}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn findings(spec: &PlanSpec, policies: &[AppliedPolicy]) -> Violations {
    review(spec, policies, false)
}

/// For a stand-in plan whose gates are all a policy's.
pub(crate) fn findings_in_policy(spec: &PlanSpec) -> Vec<Violation> {
    review(spec, &[], true).into_violations()
}

fn review(spec: &PlanSpec, policies: &[AppliedPolicy], is_of_policy: bool) -> Violations {
    let listed = spec.members();
    let mut found =
        Violations::of_members(listed.iter().map(|member| (member.name.as_str(), member.traffic.is_some())));
    found.is_of_policy = is_of_policy;
    let mut review = Review { found, gates: 0 };
    members::validate(spec, &mut review.found);
    review.strategy(spec);
    review.opening_gates("spec.before", &spec.before);
    review.batches(&spec.batches);
    // Each wave runs all but the `before` gates again.
    let later_waves = listed.iter().map(MemberSpec::wave).collect::<BTreeSet<u32>>().len().saturating_sub(1);
    review.gates += later_waves * (review.gates - spec.before.len());
    review.gates("spec.after", &spec.after);
    review.during("spec.during", &spec.during);
    for AppliedPolicy { name, require, .. } in policies {
        review.opening_gates(&format!("policy {name}: spec.require.before"), &require.before);
        review.during(&format!("policy {name}: spec.require.during"), &require.during);
        review.gates(&format!("policy {name}: spec.require.after"), &require.after);
    }
    review.settings(spec);
    traffic::validate(spec, &mut review.found);
    review.found
}

struct Review {
    found: Violations,
    gates: usize,
}

impl Review {
    fn strategy(&mut self, spec: &PlanSpec) {
        let Some(strategy) = &spec.strategy else { return };
        self.found.check(resolve::strategy(strategy).map(drop));
        if let Some(recreate) = &strategy.recreate {
            self.gates("spec.strategy.recreate.between", &recreate.between);
            self.without_comparisons("spec.strategy.recreate.between", &recreate.between);
        }
        let Some(pair) = &strategy.pair else { return };
        self.found.check(check_object_name("spec.strategy.pair.source", &pair.source));
        if spec.workload.as_ref().is_some_and(|workload| workload.name == pair.source) {
            self.found.add("spec.strategy.pair.source", "a pair's source cannot be its workload");
        }
        if let Some(cause) = pair.replicas.and_then(|size| misfit(&spec.batches, size.0)) {
            self.found.add("spec.batches", cause);
        }
    }

    fn batches(&mut self, batches: &[BatchSpec]) {
        if batches.len() > MAX_BATCHES {
            let cause = format!("has {} batches, and the limit is {MAX_BATCHES}", batches.len());
            return self.found.add("spec.batches", cause);
        }
        // A rollout's copy has the appended batch too, and is held to the same limit.
        if batches.get(MAX_BATCHES - 1).and_then(|last| last.to).is_some_and(|total| total != Amount::ALL) {
            let cause = format!("must be 100%, since the limit of {MAX_BATCHES} batches leaves no room for another");
            self.found.add(format!("spec.batches[{}].to", MAX_BATCHES - 1), cause);
        }
        for (index, batch) in batches.iter().enumerate() {
            let path = format!("spec.batches[{index}]");
            let earlier = &batches[..index];
            match (batch.to, batch.add) {
                (Some(_), None) if earlier.iter().any(|batch| batch.add.is_some()) => {
                    self.found.add(format!("{path}.to"), "a plan uses `to` or `add`, not both");
                }
                (None, Some(_)) if earlier.iter().any(|batch| batch.to.is_some()) => {
                    self.found.add(format!("{path}.add"), "a plan uses `to` or `add`, not both");
                }
                (Some(total), None) => self.running_total(&path, total, earlier),
                (None, Some(Amount::Percent(1..))) => self.percentages(&path, &batches[..=index]),
                (None, Some(_)) => {}
                _ => self.found.add(&path, "needs exactly one of `to` and `add`"),
            }
            self.gates(&format!("{path}.before"), &batch.before);
            if earlier.is_empty() {
                self.without_comparisons(&format!("{path}.before"), &batch.before);
            }
            self.gates(&format!("{path}.after"), &batch.after);
        }
    }

    fn running_total(&mut self, path: &str, total: Amount, earlier: &[BatchSpec]) {
        let exceeds = |before: &Amount| match (*before, total) {
            (Amount::Count(a), Amount::Count(b)) | (Amount::Percent(a), Amount::Percent(b)) => a > b,
            (before, _) => before == Amount::ALL,
        };
        if let Some(before) = earlier.iter().filter_map(|batch| batch.to).find(exceeds) {
            let cause = format!("`to` is a running total, so it cannot fall from {before} to {total}");
            self.found.add(format!("{path}.to"), cause);
        }
    }

    fn percentages(&mut self, path: &str, so_far: &[BatchSpec]) {
        let percent = |batch: &BatchSpec| match batch.add {
            Some(Amount::Percent(percent)) => percent,
            _ => 0,
        };
        let sum: u32 = so_far.iter().map(percent).sum();
        if sum > 100 {
            self.found
                .add(format!("{path}.add"), format!("the batches add up to {sum}% here, which is more than 100%"));
        }
    }

    fn gates(&mut self, path: &str, gates: &[GateSpec]) {
        self.any_gates(path, gates);
        for (index, _) in gates.iter().enumerate().filter(|(_, gate)| gate.follows.is_some()) {
            self.found.add(format!("{path}[{index}].follows"), FOLLOWS_FIRST);
        }
    }

    fn opening_gates(&mut self, path: &str, gates: &[GateSpec]) {
        self.any_gates(path, gates);
        self.without_comparisons(path, gates);
    }

    fn any_gates(&mut self, path: &str, gates: &[GateSpec]) {
        self.gates += gates.len();
        if gates.len() > MAX_GATES_IN_LIST {
            return self.found.add(path, format!("has {} gates, and the limit is {MAX_GATES_IN_LIST}", gates.len()));
        }
        for (index, gate) in gates.iter().enumerate() {
            let path = format!("{path}[{index}]");
            gate.validate(&path, &mut self.found);
            if let (Some(_), Some(check)) = (gate.first_batch(), gate.check()) {
                self.found.add(format!("{path}.{}.fromBatch", check.kind()), "applies only in `during`");
            }
        }
    }

    /// For gates that come before any new pod.
    fn without_comparisons(&mut self, path: &str, gates: &[GateSpec]) {
        for (index, _) in gates.iter().enumerate().filter(|(_, gate)| gate.compare.is_some()) {
            let cause = "has no new pods to judge here; put it after a batch, or in `during`";
            self.found.add(format!("{path}[{index}].compare"), cause);
        }
    }

    fn during(&mut self, path: &str, checks: &[DuringSpec]) {
        self.gates += checks.len();
        if checks.len() > MAX_GATES_IN_LIST {
            return self.found.add(path, format!("has {} checks, and the limit is {MAX_GATES_IN_LIST}", checks.len()));
        }
        for (index, check) in checks.iter().enumerate() {
            let (path, gate) = (format!("{path}[{index}]"), check.to_gate());
            match gate.check() {
                Some(_) => gate.validate(&path, &mut self.found),
                None => self.found.add(path, "needs exactly one of: metric, compare"),
            }
        }
    }

    fn settings(&mut self, spec: &PlanSpec) {
        if self.gates > MAX_GATES {
            let scope = if spec.workloads.iter().any(|it| it.wave() > 1) { "over all its waves" } else { "in all" };
            self.found.add("spec", format!("has {} gates {scope}, and the limit is {MAX_GATES}", self.gates));
        }
        let windows = spec.windows.iter().filter_map(|windows| Windows::new("spec.windows", windows).err());
        windows.flatten().for_each(|violation| self.found.check(Err(violation)));
        self.found.at_least_a_second("spec.progressDeadline", spec.progress_deadline);
        if spec.notify.len() > MAX_NOTIFY || spec.notify.iter().any(|target| target.events.len() > MAX_NOTIFY) {
            self.found.add(
                "spec.notify",
                format!("may have at most {MAX_NOTIFY} targets, with at most {MAX_NOTIFY} events each"),
            );
        }
        for (index, target) in spec.notify.iter().enumerate() {
            target.url_from.validate(&format!("spec.notify[{index}].urlFrom"), &mut self.found);
        }
        if let Some(deployer) = &spec.deployer {
            deployer.validate("spec.deployer", &mut self.found);
            if !spec.batches.is_empty() {
                self.found.add("spec.batches", "a deployer sets the pace, so a plan with one has no batches");
            }
        }
        if spec.history_limit.is_some_and(|limit| limit.0 > MAX_HISTORY) {
            self.found.add("spec.historyLimit", format!("must be at most {MAX_HISTORY}"));
        }
        if spec.history_days.is_some_and(|days| days.0 > MAX_HISTORY_DAYS) {
            self.found.add("spec.historyDays", format!("must be at most {MAX_HISTORY_DAYS}"));
        }
        if let Some(release) = &spec.release {
            self.found.check(check_text("spec.release", &release.0, MAX_RELEASE));
        }
    }
}
