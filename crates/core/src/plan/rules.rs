//! The checks of `validate`, as far as CEL can make them, for plans that arrive by kubectl.

use serde_json::{Value, json};

use super::{
    members::{self, OWN_BUDGET, ROLLING_ONLY},
    traffic,
};
use crate::{
    fields::{
        cel::{self, field_rule, rule},
        limits::{MAX_BATCHES, MAX_GATES, MAX_HISTORY, MAX_PLAN_NAME},
    },
    workload::Kind,
};

pub(super) const WORKLOAD_NAME: &str = "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$";

/// The rule for the whole `RolloutPlan`, the only place from which CEL sees its name.
pub fn name_rule() -> Value {
    cel::name_rule(MAX_PLAN_NAME)
}

pub(super) fn only(value: &str) -> Value {
    json!([rule(format!("self == '{value}'"), format!("only {value} is supported"))])
}

pub(super) fn kinds() -> Value {
    let kinds = Kind::ALL.map(|kind| kind.to_string());
    json!([rule(format!("self in {kinds:?}"), format!("must be one of: {}", kinds.join(", ")))])
}

/// A CEL list of the numbers in one field of the batches, for one unit.
fn numbers(batches: &str, field: &str, percent: bool) -> String {
    let value = format!("b.{field}");
    // Before Kubernetes 1.34, the cost of `replace` on an int-or-string is estimated as if it were megabytes long.
    let digit = |place: usize| format!("int({value}.charAt({place}))");
    let digits =
        format!("size({value}) == 2 ? {} : size({value}) == 3 ? {} * 10 + {} : 100", digit(0), digit(0), digit(1));
    let (not, number) = if percent { ("", digits) } else { ("!", format!("int({value})")) };
    format!("{batches}.map(b, has({value}) && {not}(type({value}) == string && {value}.endsWith('%')), {number})")
}

pub(super) const FOLLOWS_FIRST: &str = "`follows` applies only in the top-level `before`";

/// For an object with `before` and `after`.
pub(crate) fn follows_only_before(has_batches: bool) -> Value {
    let none_in = |list: &str| format!("(!has({list}) || {list}.all(g, !has(g.follows)))");
    let in_batches =
        format!("(!has(self.batches) || self.batches.all(b, {} && {}))", none_in("b.before"), none_in("b.after"));
    rule(
        if has_batches { format!("{} && {in_batches}", none_in("self.after")) } else { none_in("self.after") },
        FOLLOWS_FIRST,
    )
}

pub(crate) fn batches() -> Value {
    let last = format!("self[{}].to", MAX_BATCHES - 1);
    json!([
        rule(
            format!("size(self) < {MAX_BATCHES} || !has({last}) || type({last}) == string && {last} == '100%'"),
            format!("with {MAX_BATCHES} batches, the last `to` must be 100%"),
        ),
        rule("self.all(b, has(b.to)) || self.all(b, has(b.add))", "a plan uses `to` or `add`, not both",),
        rule(
            format!("{}.isSorted() && {}.isSorted()", numbers("self", "to", false), numbers("self", "to", true)),
            "`to` is a running total, so it cannot fall",
        ),
        rule(format!("{}.sum() <= 100", numbers("self", "add", true)), "the percentages add up to more than 100%",),
    ])
}

pub(super) fn plan() -> Value {
    let pair = "has(self.strategy) && has(self.strategy.pair)";
    let gates = "size(self.?before.orValue([])) + size(self.?after.orValue([])) + size(self.?during.orValue([])) \
        + size(self.?strategy.?recreate.?between.orValue([])) \
        + (has(self.batches) ? self.batches.map(b, size(b.?before.orValue([])) + size(b.?after.orValue([]))).sum() : 0)";
    let is_deployment = "self.workload.?kind.orValue('Deployment') == 'Deployment'";
    let of_workload = |rule: String| format!("!has(self.workload) || ({rule})");
    let counts = numbers("self.batches", "add", false);
    let own = [
        field_rule(
            ".strategy.pair.source",
            of_workload(format!("!({pair}) || self.strategy.pair.source != self.workload.name")),
            "a pair's source cannot be its workload",
        ),
        field_rule(
            ".batches",
            format!(
                "!({pair} && has(self.strategy.pair.replicas) && has(self.batches) && size(self.batches) > 0) \
                 || size({counts}) < size(self.batches) || {counts}.sum() == int(self.strategy.pair.replicas)"
            ),
            "the batches must add up to the pair's replicas",
        ),
        field_rule(
            ".batches",
            "!has(self.deployer) || !has(self.batches) || size(self.batches) == 0",
            "a deployer sets the pace, so a plan with one has no batches",
        ),
        field_rule(
            ".strategy",
            of_workload(format!("{is_deployment} || !has(self.strategy) || has(self.strategy.rolling)")),
            ROLLING_ONLY,
        ),
        field_rule(".budget", of_workload(format!("!({is_deployment} && has(self.budget))")), OWN_BUDGET),
        field_rule(
            ".progressDeadline",
            "!has(self.progressDeadline) || duration(self.progressDeadline) >= duration('1s')",
            "must be at least 1s",
        ),
        field_rule(
            ".historyLimit",
            format!("!has(self.historyLimit) || int(self.historyLimit) <= {MAX_HISTORY}"),
            format!("must be at most {MAX_HISTORY}"),
        ),
        follows_only_before(true),
        field_rule(
            ".strategy",
            "!has(self.strategy) || !has(self.strategy.recreate) || !has(self.strategy.recreate.between) \
             || self.strategy.recreate.between.all(g, !has(g.follows))",
            FOLLOWS_FIRST,
        ),
        rule(format!("{gates} <= {MAX_GATES}"), format!("a plan may have at most {MAX_GATES} gates")),
    ];
    own.into_iter().chain(members::rules()).chain(traffic::rules()).collect()
}
