//! Plans and policies, and the values that they are written with.

use jiff::Timestamp;
use serde_json::{Value, json};
use tranche_core::{
    fields::{Amount, Count, Period},
    manifest,
    plan::Plan,
    policy::{Coverage, Policy, Rules},
    rollout::Commands,
    waiting::Waiting,
};

/// A plan that is accepted can be stored, and so can a rollout's copy of it. A refusal has a cause.
pub(crate) fn plan(bytes: &[u8]) -> bool {
    let Ok(text) = manifest::text_of(bytes) else { return false };
    let plans = match manifest::parse(&text) {
        Ok(plans) => plans,
        Err(violations) => {
            assert!(!violations.is_empty() && violations.iter().all(|violation| !violation.cause.is_empty()));
            return false;
        }
    };
    for plan in plans.iter().map(|named| &named.plan) {
        assert_eq!(Plan::from_json(&json!(plan.spec())).as_ref(), Ok(plan));
        for size in [0, 1, 10, 1_000_000].into_iter().filter(|size| plan.misfit(*size).is_none()) {
            let copy = plan.for_rollout(size, |_| false).unwrap();
            assert_eq!(Plan::from_json(&json!(copy.spec())).unwrap().spec(), copy.spec());
            let totals: Vec<u32> = copy.members.lead().goals(size, true).iter().map(|goal| goal.new).collect();
            assert!(totals.is_sorted() && totals.last() == Some(&size), "{totals:?}");
        }
    }
    true
}

pub(crate) fn duration(bytes: &[u8]) -> bool {
    let Ok(period) = String::from_utf8_lossy(bytes).parse::<Period>() else { return false };
    assert_eq!(period.to_string().parse(), Ok(period));
    assert!(period.get().as_secs() <= 30 * 24 * 3600);
    // The CRD's limit on a duration's length.
    assert!(period.to_string().len() <= 32);
    true
}

pub(crate) fn amount(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let Ok(amount) = text.parse::<Amount>() else {
        assert!(text.parse::<Count>().is_err());
        return false;
    };
    assert_eq!(amount.to_string().trim_start_matches('0'), text.trim_start_matches('0'));
    assert_eq!(serde_json::from_value::<Amount>(json!(amount)).unwrap(), amount);
    assert!(matches!(amount, Amount::Count(..=1_000_000)) || amount.of(u32::MAX / 2) <= u32::MAX / 2);
    true
}

/// A plan takes a text exactly when each `${` in it is escaped, or begins a known variable.
pub(crate) fn variables(bytes: &[u8]) -> bool {
    const KNOWN: [&str; 6] = ["namespace}", "workload}", "rollout}", "newHash}", "stableHash}", "newPods}"];
    let text = String::from_utf8_lossy(bytes);
    let is_sound = text
        .match_indices("${")
        .all(|(at, _)| text[..at].ends_with('$') || KNOWN.iter().any(|name| text[at + 2..].starts_with(name)));
    let gate = json!({"pod": {"env": [{"name": "TEXT", "value": text}]}});
    let read = Plan::from_json(&json!({"workload": {"name": "web"}, "before": [gate]}));
    assert_eq!(read.is_ok(), is_sound, "{read:?}");
    is_sound
}

/// A policy that is accepted can be stored, and so can a rollout under it. A window is open when it was said to open.
pub(crate) fn policy(bytes: &[u8]) -> bool {
    let Ok(spec) = serde_saphyr::from_slice::<Value>(bytes) else { return false };
    let policy = Policy::read("production", &spec);
    let Ok(terms) = &policy.terms else { return false };
    assert_eq!(Policy::read("production", &json!(terms.spec)).terms, policy.terms);

    let mut coverage = Coverage { policies: vec![policy.into()], fault: None };
    let plan = coverage.resolve(&Plan::from_json(&json!({"workload": {"name": "web"}})).unwrap());
    assert_eq!(plan.is_none(), coverage.fault.is_some());
    if let Some(plan) = plan.as_ref().filter(|plan| plan.misfit(10).is_none()) {
        plan.for_rollout(10, |_| false).unwrap();
    }
    let rules = Rules { coverage, ..Rules::default() };
    let closure = |time: Timestamp| rules.closure(plan.as_ref(), &Commands::default(), time);
    let now: Timestamp = "2027-03-27T12:00:00Z".parse().unwrap();
    if let Some(Waiting::OutsideWindow { opens: Some(opens), .. }) = closure(now) {
        assert!(opens > now && closure(opens).is_none(), "{opens}");
    }
    true
}
