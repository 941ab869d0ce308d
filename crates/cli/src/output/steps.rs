//! A rollout's batches, with the gates between them.

use tranche_core::gates::Check;
use tranche_proto::v1;

use super::{counted, text};

pub(super) fn lines(rollout: &v1::Rollout) -> Vec<String> {
    let line = |state: &str, step: String| format!("  {:<8} {step}", state.to_lowercase());
    let gate_line = |gate: &v1::GateStatus| {
        let spec = gate.gate.clone().unwrap_or_default();
        line(
            &gate_state(rollout, gate),
            text::gate(&gate.id, &spec) + &text::origin(&gate.policy, gate.required) + &result(gate, spec.check()),
        )
    };
    let gates_after = |batches: u32, after_switch: bool| {
        let is_there =
            move |gate: &&v1::GateStatus| gate.batches_before == batches && gate.after_switch == after_switch;
        rollout.gates.iter().filter(is_there).map(gate_line)
    };
    let mut lines: Vec<String> = gates_after(0, false).collect();
    lines.extend(rollout.deployer.iter().map(|pod| line(&pod.phase().label(), format!("deployer {}", pod.name))));
    for batch in &rollout.batches {
        let requests =
            batch.traffic.iter().flat_map(|shift| shift.read("")).map(|shift| format!(" on top, for {shift}"));
        let title = match batch.wave {
            0 => format!("batch {}", batch.number),
            wave => format!("wave {wave}, batch {}", batch.number_in_wave),
        };
        let step = format!("{title}: {}{}", counted(batch.goal as usize, "new pod"), String::from_iter(requests));
        lines.push(line(batch_state(rollout, batch), step));
        lines.extend(gates_after(batch.number, false));
        let switches = rollout.switches.iter().filter(|it| it.batches_before == batch.number);
        lines.extend(switches.map(|it| line(switch_state(rollout, it), text::switch(&it.service))));
        lines.extend(gates_after(batch.number, true));
    }
    lines
}

fn gate_state(rollout: &v1::Rollout, gate: &v1::GateStatus) -> String {
    match gate.state() {
        v1::GateState::Waiting if rollout.is_finished() => "stopped".to_owned(),
        v1::GateState::Pending if rollout.is_finished() => "not run".to_owned(),
        state => state.label().to_lowercase(),
    }
}

pub(super) fn batch_state(rollout: &v1::Rollout, batch: &v1::BatchStatus) -> &'static str {
    step_state(rollout, batch.number, batch.done)
}

pub(super) fn switch_state(rollout: &v1::Rollout, switch: &v1::SwitchStatus) -> &'static str {
    step_state(rollout, switch.batches_before + 1, switch.done)
}

/// Of a step that follows the batches before this number, and their gates.
fn step_state(rollout: &v1::Rollout, number: u32, is_done: bool) -> &'static str {
    let is_past = |gate: &v1::GateStatus| {
        matches!(gate.state(), v1::GateState::Passed | v1::GateState::Skipped | v1::GateState::Ignored)
    };
    let is_before = |gate: &&v1::GateStatus| gate.batches_before < number && !gate.during && !gate.after_switch;
    let is_reached = rollout.batches.iter().filter(|other| other.number < number).all(|other| other.done)
        && rollout.gates.iter().filter(is_before).all(is_past);
    let is_to_blame = matches!(rollout.outcome(), v1::Outcome::PodsFailing | v1::Outcome::ProgressDeadlineExceeded);
    match (is_reached, rollout.is_finished()) {
        _ if is_done => "done",
        (true, true) if is_to_blame => "failed",
        (true, true) => "stopped",
        (false, true) => "not run",
        (true, false) if rollout.deadline.is_some() => "running",
        (_, false) => "pending",
    }
}

/// Who opened a gate and why, or what it last found.
fn result(gate: &v1::GateStatus, check: Option<Check>) -> String {
    let act = v1::Act { user: gate.user.clone(), reason: gate.reason.clone(), time: None };
    let found = match (gate.readings.last().and_then(|reading| reading.value), check) {
        _ if gate.state() == v1::GateState::Skipped && !gate.user.is_empty() => {
            format!("promoted past {}", act.credit())
        }
        _ if !gate.approvals.is_empty() => {
            format!("approved {}", Vec::from_iter(gate.approvals.iter().map(v1::Act::credit)).join(", and "))
        }
        _ if !gate.user.is_empty() => format!("approved {}", act.credit()),
        _ if !gate.reason.is_empty() => gate.reason.clone(),
        _ if !gate.message.is_empty() => gate.message.clone(),
        (Some(value), Some(Check::Metric(metric))) => format!("last read {}", metric.show(value)),
        _ => gate.answer.clone(),
    };
    if found.is_empty() { found } else { format!("; {found}") }
}
