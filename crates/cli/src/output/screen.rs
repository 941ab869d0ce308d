//! What `tranche status` shows: what runs, what happened, who did it, and what to type next.

use jiff::{SignedDuration, Timestamp};
use tranche_proto::{from_timestamp, v1};

use super::{advice::next_step, counted, planned, policies, steps, text};

/// The changes that are named. `tranche diff` has them all.
const MAX_CHANGES: usize = 3;

fn field(name: &str, value: String) -> String {
    format!("{name:<9}{value}")
}

/// A field of several lines.
fn fields(name: &str, values: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    values.into_iter().enumerate().map(move |(index, value)| field(if index == 0 { name } else { "" }, value))
}

/// With `now`, times are counted down to. Without it the lines do not change by themselves.
pub(crate) fn plan(status: &v1::PlanStatus, changes: &[v1::TemplateChange], now: Option<Timestamp>) -> Vec<String> {
    let mut lines =
        vec![field("Plan:", format!("{}/{}", status.namespace, status.name)), field("State:", text::state(status))];
    lines.extend(status.stale.then(|| field("Stale:", status.stale_reason.clone())));
    lines.extend(status.freeze.iter().map(|freeze| field("Frozen:", policies::freeze(freeze))));
    lines.extend(fields("Policy:", status.resolution.iter().flat_map(policies::summaries)));
    lines.extend(fields("Windows:", status.resolution.iter().flat_map(policies::windows)));
    let has_several = status.targets.len() > 1;
    lines.extend(fields("Running:", status.running.iter().map(|it| running(it, has_several))));
    lines.extend(status.rollout.iter().flat_map(|rollout| heading(rollout, changes)));
    lines.extend(fields("Pods:", pods(status)));
    lines.extend(fields("Traffic:", status.traffic.iter().map(text::traffic)));
    lines.extend(match &status.waiting {
        Some(wait) if status.state() == v1::PlanState::Stalled => Some(field("Problem:", wait.message.clone())),
        Some(wait) => Some(field("Waiting:", waiting(wait, now))),
        None => status.rollout.as_ref().and_then(result),
    });
    lines.extend(fields("Warning:", status.warnings.iter().map(|warning| warning.message.clone())));
    let deadline = status.rollout.as_ref().and_then(|rollout| rollout.deadline).map(from_timestamp).zip(now);
    lines.extend(
        deadline.map(|(end, now)| field("Fails:", format!("in {}, unless it makes progress", time_left(end, now)))),
    );
    lines.extend(status.rollout.iter().filter(|it| !it.is_finished()).filter_map(promotion));
    let news = status.rollout.iter().filter(|it| !it.is_finished()).filter_map(|it| it.milestones.last());
    lines.extend(news.filter(|it| it.warning).map(|it| field("Note:", it.message.clone())));
    lines.extend(status.rollout.iter().flat_map(steps::lines));
    lines.extend(fields("Planned:", planned::next_release(status).iter().map(|line| line.trim_start().to_owned())));
    lines.extend(next_step(status).map(|step| field("Next:", step)));
    lines
}

/// Any one rollout, with all that happened in it.
pub(crate) fn rollout(rollout: &v1::Rollout, changes: &[v1::TemplateChange]) -> Vec<String> {
    let milestone =
        |it: &v1::Milestone| format!("{:.0} {}", it.time.map(from_timestamp).unwrap_or_default(), it.message);
    let mut lines = vec![field("Plan:", format!("{}/{}", rollout.namespace, rollout.plan))];
    let resolution = v1::Resolution { spec: None, policies: rollout.policies.clone() };
    lines.extend(fields("Policy:", policies::summaries(&resolution)));
    lines.extend(heading(rollout, changes).into_iter().chain(result(rollout)).chain(steps::lines(rollout)));
    lines.extend(fields("Log:", rollout.milestones.iter().map(milestone)));
    lines
}

/// A line for each member.
fn pods(status: &v1::PlanStatus) -> Vec<String> {
    let name = |target: &v1::TargetStatus| target.workload.clone().unwrap_or_default().name;
    let width = status.targets.iter().map(|target| name(target).len()).max().unwrap_or_default();
    let line = |target: &v1::TargetStatus| {
        let pods = text::pods(target.pods?);
        let mut recorded = status.rollout.iter().filter(|it| !it.settled).flat_map(|rollout| &rollout.targets);
        let note = if recorded.any(|it| it.idle && it.workload == target.workload) { ", unchanged" } else { "" };
        Some(if status.targets.len() > 1 { format!("{:<width$}  {pods}{note}", name(target)) } else { pods })
    };
    status.targets.iter().filter_map(line).collect()
}

fn running(running: &v1::RunningVersion, has_several: bool) -> String {
    let pods = counted(running.pods as usize, "pod");
    match (&running.version, &running.workload) {
        (Some(version), Some(workload)) if has_several => {
            format!("{} on {pods} of {}, from {}", text::by_container(&version.images), workload.name, version.rollout)
        }
        (Some(version), _) => format!("{} on {pods}, from {}", text::by_container(&version.images), version.rollout),
        (None, Some(workload)) => format!("{pods} of {} {}, which no rollout records", workload.kind, workload.name),
        (None, None) => pods,
    }
}

fn heading(rollout: &v1::Rollout, changes: &[v1::TemplateChange]) -> Vec<String> {
    let mut lines = vec![field("Rollout:", format!("{}, {}", rollout.name, text::phase(rollout)))];
    let mut named: Vec<String> = changes.iter().take(MAX_CHANGES).map(change).collect();
    if changes.len() > MAX_CHANGES {
        named.push(format!("and {} more, which `tranche diff` shows", changes.len() - MAX_CHANGES));
    } else if !changes.iter().all(|change| is_of_image(change) || is_of_config(change)) {
        named.push("`tranche diff` shows the values".to_owned());
    }
    if named.is_empty() {
        named.push(format!("to {}", text::images(rollout)));
    }
    lines.extend(fields("Change:", named).filter(|_| rollout.cause() != v1::Cause::Adoption || !changes.is_empty()));
    let act = rollout.requested.clone().unwrap_or_default();
    let time = rollout.create_time.map(from_timestamp).unwrap_or_default();
    lines.extend((!act.user.is_empty()).then(|| field("By:", format!("{}, at {time:.0}", act.user))));
    lines.extend((!act.reason.is_empty()).then(|| field("Reason:", act.reason)));
    lines.extend((!rollout.commit.is_empty()).then(|| field("Commit:", text::short_commit(&rollout.commit))));
    lines
}

fn is_of_image(change: &v1::TemplateChange) -> bool {
    change.path.ends_with("].image")
}

fn is_of_config(change: &v1::TemplateChange) -> bool {
    ["ConfigMap ", "Secret "].iter().any(|kind| change.path.starts_with(kind))
}

/// Only images have their values shown, since any other may be long.
fn change(change: &v1::TemplateChange) -> String {
    let v1::TemplateChange { path, before, after, workload } = change;
    let place = text::place_of_change(workload, path.strip_prefix("spec.").unwrap_or(path));
    match (before, after) {
        (Some(before), Some(after)) if is_of_image(change) => format!("{place}, from {before} to {after}"),
        (None, _) => format!("{place}, added"),
        (_, None) => format!("{place}, removed"),
        _ => format!("{place}, changed"),
    }
}

fn promotion(rollout: &v1::Rollout) -> Option<String> {
    let act = rollout.overridden.as_ref().or(rollout.promoted.as_ref())?;
    let left = text::left_after_promotion(rollout).unwrap_or("only pod gates and webhooks still run");
    Some(field("Note:", format!("promoted {}; {left}", act.credit())))
}

fn result(rollout: &v1::Rollout) -> Option<String> {
    rollout.is_finished().then(|| field("Result:", rollout.message.clone()))
}

fn waiting(wait: &v1::Waiting, now: Option<Timestamp>) -> String {
    match wait.until.map(from_timestamp).zip(now) {
        Some((until, now)) => format!("{}, {} left", wait.message, time_left(until, now)),
        None => text::waiting(wait),
    }
}

fn time_left(until: Timestamp, now: Timestamp) -> String {
    format!("{:#}", SignedDuration::from_secs(now.duration_until(until).as_secs().max(0)))
}

#[test]
fn a_terminal_counts_down_and_a_pipe_gets_the_time() {
    let until = Some(tranche_proto::to_timestamp(Timestamp::from_second(200).unwrap()));
    let waiting = Some(v1::Waiting { message: "it waits 5m".to_owned(), until, ..Default::default() });
    let line = |now| plan(&v1::PlanStatus { waiting: waiting.clone(), ..Default::default() }, &[], now).remove(2);
    assert_eq!(line(Some(Timestamp::UNIX_EPOCH)), "Waiting: it waits 5m, 3m 20s left");
    assert_eq!(line(None), "Waiting: it waits 5m, until 1970-01-01T00:03:20Z");
}
