//! Statuses and rollouts in words.

use std::collections::BTreeMap;

use tranche_proto::{from_timestamp, v1};

/// For a kind of gate that only a newer server knows.
pub(super) const UNKNOWN_KIND: &str = "unknown";
/// Past this many pods, a mark stands for several.
const MAX_MARKS: u32 = 30;
/// Room for surge pods, so that the counts do not jump about.
const SURGE_MARKS: usize = 4;

pub(crate) fn state(status: &v1::PlanStatus) -> String {
    let label =
        if status.state() == v1::PlanState::Unspecified { "Unknown".to_owned() } else { status.state().label() };
    label + if status.stale { " (stale)" } else { "" }
}

pub(crate) fn phase(rollout: &v1::Rollout) -> String {
    match rollout.outcome() {
        v1::Outcome::Unspecified => rollout.phase().label(),
        outcome => format!("{} ({})", rollout.phase().label(), outcome.label()),
    }
}

pub(crate) fn images(rollout: &v1::Rollout) -> String {
    rollout.images().iter().map(|(key, image)| format!("{key}={image}")).collect::<Vec<_>>().join(", ")
}

pub(super) fn by_container(images: &BTreeMap<String, String>) -> String {
    images.iter().map(|(container, image)| format!("{container}={image}")).collect::<Vec<_>>().join(", ")
}

/// `workload` is empty unless the rollout has several.
pub(crate) fn place_of_change(workload: &str, path: &str) -> String {
    if workload.is_empty() { path.to_owned() } else { format!("{workload}: {path}") }
}

pub(crate) fn waiting(waiting: &v1::Waiting) -> String {
    // A window's message has its opening, in its own time zone.
    match waiting.until.filter(|_| waiting.reason != "OutsideWindow").map(from_timestamp) {
        Some(until) if waiting.is_for_approval() => format!("{}; it fails at {until:.0}", waiting.message),
        Some(until) => format!("{}, until {until:.0}", waiting.message),
        None => waiting.message.clone(),
    }
}

/// Over all of the plan's members.
pub(crate) fn pod_counts(status: &v1::PlanStatus) -> Option<v1::PodCounts> {
    status.targets.iter().filter_map(|target| target.pods).reduce(|sum, more| v1::PodCounts {
        size: sum.size.saturating_add(more.size),
        upgraded: sum.upgraded.saturating_add(more.upgraded),
        upgraded_ready: sum.upgraded_ready.saturating_add(more.upgraded_ready),
        old: sum.old.saturating_add(more.old),
        old_ready: sum.old_ready.saturating_add(more.old_ready),
    })
}

/// The pods drawn and counted, as in `●●◌○○○  new 2/3, old 3/3 ready`.
pub(crate) fn pods(pods: v1::PodCounts) -> String {
    let v1::PodCounts { upgraded, upgraded_ready, old, old_ready, .. } = pods;
    let unready = upgraded.saturating_sub(upgraded_ready).saturating_add(old.saturating_sub(old_ready));
    let per_mark = pods.size.max(upgraded.saturating_add(old)).div_ceil(MAX_MARKS).max(1);
    // Pods that were told to stop stay available for a moment, and are left out.
    let (new_ready, old_ready) = (upgraded_ready.min(upgraded), old_ready.min(old));
    let groups = [("●", new_ready), ("◌", unready), ("○", old_ready)];
    let marks: String = groups.iter().map(|(mark, count)| mark.repeat(count.div_ceil(per_mark) as usize)).collect();
    let width = pods.size.div_ceil(per_mark) as usize + SURGE_MARKS;
    format!("{marks:<width$} new {new_ready}/{upgraded}, old {old_ready}/{old} ready")
}

pub(crate) fn gate(id: &str, gate: &v1::Gate) -> String {
    let name = if gate.name.is_empty() { String::new() } else { format!(" ({})", gate.name) };
    let when = if gate.when() == v1::When::ImageChanged { ", if an image changed" } else { "" };
    format!(
        "gate {id}{name}: {}{when}",
        gate.check().map_or_else(|| UNKNOWN_KIND.to_owned(), |check| check.to_string())
    )
}

/// As in ", required by policy production", or nothing.
pub(super) fn origin(policy: &str, is_required: bool) -> String {
    match (policy, is_required) {
        ("", _) => String::new(),
        (_, true) => format!(", required by policy {policy}"),
        (_, false) => format!(", from policy {policy}"),
    }
}

/// What a promotion has done about what is enforced, where anything is.
pub(crate) fn left_after_promotion(rollout: &v1::Rollout) -> Option<&'static str> {
    let is_enforced = rollout.policies.iter().any(|policy| policy.enforced);
    let overridden = rollout.overridden.as_ref().map(|_| "it is an override, which also skips what is enforced");
    overridden.or(is_enforced.then_some("what is enforced still holds, since skipping that takes the verb override"))
}

/// A hash is cut as Git shows it. A branch or a tag is left whole.
pub(crate) fn short_commit(commit: &str) -> String {
    let is_hash = commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hash { commit[..12].to_owned() } else { commit.to_owned() }
}

pub(crate) fn finding(label: &str, finding: &v1::Finding) -> [String; 2] {
    [format!("{label}: {} ({})", finding.message, finding.reason), format!("  {}", finding.advice)]
}

pub(crate) fn switch(service: &str) -> String {
    format!("Service {service} switches to the new pods")
}

pub(crate) fn traffic(traffic: &v1::TrafficStatus) -> String {
    let v1::TrafficStatus { summary, preview_service, preview_hash, service_hash, .. } = traffic;
    if preview_hash.is_empty() || preview_hash == service_hash {
        return summary.clone();
    }
    format!("{summary}; Service {preview_service} reaches the new pods alone")
}

#[test]
fn a_lone_canary_is_drawn_among_many_pods() {
    let drawn = pods(v1::PodCounts { size: 3000, upgraded: 1, upgraded_ready: 1, old: 2999, old_ready: 2999 });
    assert_eq!(drawn, format!("●{}    new 1/1, old 2999/2999 ready", "○".repeat(30)));
}
