//! Policies, windows and freezes in words.

use tranche_core::windows::WindowsSpec;
use tranche_proto::{from_timestamp, v1};

use super::counted;

/// As in "production, enforced: gives batches; requires 1 gate".
pub(crate) fn summaries(resolution: &v1::Resolution) -> Vec<String> {
    let summary = |policy: &v1::AppliedPolicy| {
        let required = policy.before.len() + policy.during.len() + policy.after.len();
        let parts = [
            (!policy.defaults.is_empty()).then(|| format!("gives {}", policy.defaults.join(", "))),
            (required > 0).then(|| format!("requires {}", counted(required, "gate"))),
            (policy.max_concurrent > 0).then(|| format!("allows {} at once", policy.max_concurrent)),
        ];
        let what = Vec::from_iter(parts.into_iter().flatten()).join("; ");
        format!(
            "{}{}{}{what}",
            policy.name,
            if policy.enforced { ", enforced" } else { "" },
            if what.is_empty() { "" } else { ": " }
        )
    };
    resolution.policies.iter().map(summary).collect()
}

/// The plan's own, and then its policies'.
pub(crate) fn windows(resolution: &v1::Resolution) -> Vec<String> {
    let own = resolution.spec.iter().filter_map(|spec| Some((spec.windows.clone()?, String::new())));
    let given =
        resolution.policies.iter().filter_map(|it| Some((it.windows.clone()?, format!(", from policy {}", it.name))));
    own.chain(given)
        .filter_map(|(windows, origin)| Some(format!("{}{origin}", WindowsSpec::try_from(windows).ok()?)))
        .collect()
}

/// As in "namespace shop, since 2026-01-01T00:00:00Z, by alice: incident 7".
pub(crate) fn freeze(freeze: &v1::Freeze) -> String {
    let act = freeze.act.clone().unwrap_or_default();
    format!("{}, since {:.0}, {}", freeze.subject(), act.time.map(from_timestamp).unwrap_or_default(), act.credit())
}
