//! Statuses and rollouts in words.

use jiff::{SignedDuration, Timestamp};
use tranche_core::gates::Check;
use tranche_proto::{from_timestamp, v1};

use super::{advice::next_step, counted};

/// Past this many pods, a mark stands for several.
pub(super) const UNKNOWN_KIND: &str = "unknown";
const MAX_MARKS: u32 = 30;
/// Room for surge pods, so that the counts do not jump about.
const SURGE_MARKS: usize = 4;

/// With `now`, times are counted down to. Without it the lines do not change by themselves.
pub(crate) fn status(status: &v1::PlanStatus, now: Option<Timestamp>) -> Vec<String> {
    let field = |name: &str, value: String| format!("{name:<9}{value}");
    let mut lines =
        vec![field("Plan:", format!("{}/{}", status.namespace, status.name)), field("State:", state(status))];
    lines.extend(status.stale.then(|| field("Stale:", status.stale_reason.clone())));
    if let Some(rollout) = &status.rollout {
        lines.push(field("Rollout:", format!("{}, {}", rollout.name, phase(rollout))));
        lines.push(field("Images:", images(rollout)));
    }
    lines.extend(pod_counts(status).map(|counts| field("Pods:", pods(counts))));
    let until = status.waiting.as_ref().and_then(|wait| wait.until).map(from_timestamp).zip(now);
    lines.extend(status.waiting.as_ref().map(|wait| match until {
        Some((until, now)) => field("Waiting:", format!("{}, {} left", wait.message, time_left(until, now))),
        None => field("Waiting:", waiting(wait)),
    }));
    let deadline = status.rollout.as_ref().and_then(|rollout| rollout.deadline).map(from_timestamp).zip(now);
    lines.extend(
        deadline.map(|(deadline, now)| {
            field("Fails:", format!("in {}, unless it makes progress", time_left(deadline, now)))
        }),
    );
    let news = status.rollout.iter().filter(|it| !it.is_finished()).filter_map(|it| it.milestones.last());
    lines.extend(news.filter(|it| it.warning).map(|it| field("Note:", it.message.clone())));
    lines.extend(status.rollout.iter().flat_map(steps));
    lines.extend(next_step(status).map(|step| field("Next:", step)));
    lines
}

fn time_left(until: Timestamp, now: Timestamp) -> String {
    format!("{:#}", SignedDuration::from_secs(now.duration_until(until).as_secs().max(0)))
}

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
    let images = rollout.targets.iter().flat_map(|target| &target.images);
    images.map(|(container, image)| format!("{container}={image}")).collect::<Vec<_>>().join(", ")
}

pub(crate) fn waiting(waiting: &v1::Waiting) -> String {
    match waiting.until.map(from_timestamp) {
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
    // Pods that were told to stop stay available for a moment, and are not drawn.
    let groups = [("●", upgraded_ready.min(upgraded)), ("◌", unready), ("○", old_ready.min(old))];
    let marks: String = groups.iter().map(|(mark, count)| mark.repeat(count.div_ceil(per_mark) as usize)).collect();
    let width = pods.size.div_ceil(per_mark) as usize + SURGE_MARKS;
    format!("{marks:<width$} new {upgraded_ready}/{upgraded}, old {old_ready}/{old} ready")
}

/// The batches with the gates between them.
fn steps(rollout: &v1::Rollout) -> Vec<String> {
    let line = |state: &str, step: String| format!("  {:<8} {step}", state.to_lowercase());
    let gates_after = |batches: u32| {
        rollout.gates.iter().filter(move |gate| gate.batches_before == batches).map(move |gate| {
            let step = self::gate(&gate.id, gate_name(gate), gate_check(gate).as_ref()) + &finding(gate);
            let is_cut_short = gate.state() == v1::GateState::Waiting && rollout.is_finished();
            line(&if is_cut_short { "stopped".to_owned() } else { gate.state().label() }, step)
        })
    };
    let mut lines: Vec<String> = gates_after(0).collect();
    lines.extend(rollout.deployer.iter().map(|pod| line(&pod.phase().label(), format!("deployer {}", pod.name))));
    let current = rollout.batches.iter().find(|batch| !batch.done).map(|batch| batch.number);
    for batch in &rollout.batches {
        let step = format!("batch {}: {}", batch.number, counted(batch.goal as usize, "new pod"));
        lines.push(line(
            if batch.done {
                "done"
            } else if rollout.deadline.is_some() && current == Some(batch.number) {
                "running"
            } else {
                "pending"
            },
            step,
        ));
        lines.extend(gates_after(batch.number));
    }
    lines
}

pub(crate) fn gate(id: &str, name: &str, check: Option<&Check>) -> String {
    let name = if name.is_empty() { String::new() } else { format!(" ({name})") };
    format!("gate {id}{name}: {}", check.map_or_else(|| UNKNOWN_KIND.to_owned(), Check::to_string))
}

/// Who opened a gate, or what it last found.
fn finding(gate: &v1::GateStatus) -> String {
    match gate.readings.last().and_then(|reading| reading.value) {
        _ if !gate.user.is_empty() => format!(", by {}", gate.user),
        _ if !gate.message.is_empty() => format!("; {}", gate.message),
        Some(value) => format!("; last read {value}"),
        None => String::new(),
    }
}

pub(super) fn gate_name(status: &v1::GateStatus) -> &str {
    status.gate.as_ref().map_or("", |gate| &gate.name)
}

/// `None` for a kind of gate that only a newer server knows.
pub(super) fn gate_check(status: &v1::GateStatus) -> Option<Check> {
    status.gate.as_ref()?.check()
}

#[test]
fn a_lone_canary_is_drawn_among_many_pods() {
    let drawn = pods(v1::PodCounts { size: 3000, upgraded: 1, upgraded_ready: 1, old: 2999, old_ready: 2999 });
    assert_eq!(drawn, format!("●{}    new 1/1, old 2999/2999 ready", "○".repeat(30)));
}

#[test]
fn a_terminal_counts_down_and_a_pipe_gets_the_time() {
    let until = Some(tranche_proto::to_timestamp(Timestamp::from_second(200).unwrap()));
    let waiting = Some(v1::Waiting { message: "it waits 5m".to_owned(), until, ..Default::default() });
    let line = |now| status(&v1::PlanStatus { waiting: waiting.clone(), ..Default::default() }, now).remove(2);
    assert_eq!(line(Some(Timestamp::UNIX_EPOCH)), "Waiting: it waits 5m, 3m 20s left");
    assert_eq!(line(None), "Waiting: it waits 5m, until 1970-01-01T00:03:20Z");
}
