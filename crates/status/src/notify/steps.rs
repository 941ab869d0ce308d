//! The audit feed: a message for the start of each rollout, and then one for each of its milestones.

use serde_json::json;
use tranche_proto::{from_timestamp, v1};

use super::message::{Message, id, subject};

/// Each list is for one target, in the order of sending. A message's id is the mark that it and those before it in
/// its rollout are done, so a rollout costs one mark and not a hundred.
pub(super) fn feeds(progress: &v1::PlanProgress) -> Vec<Vec<Vec<Message>>> {
    let rollouts = || progress.previous.iter().chain(&progress.rollout);
    let targets = rollouts().flat_map(|rollout| &rollout.spec).map(|spec| spec.notify.len()).max().unwrap_or(0);
    (0..targets).map(|target| rollouts().map(|rollout| steps(rollout, target)).collect()).collect()
}

fn steps(rollout: &v1::Rollout, index: usize) -> Vec<Message> {
    let target = rollout.spec.as_ref().and_then(|spec| spec.notify.get(index));
    let Some(target) = target.filter(|it| it.events.contains(&v1::NotifyEvent::Step.into())) else { return Vec::new() };
    let message = |step: &v1::Milestone| {
        let fields = json!({
            "gate": null,
            "sequence": step.sequence,
            "time": step.time.map(from_timestamp),
            "user": Some(&step.user).filter(|user| !user.is_empty()),
            "reason": step.reason,
            "message": step.message,
        });
        // After a crash, another milestone may take the number of one that was never stored.
        let id = id(rollout, index, &format!("step-{}-{}", step.sequence, step.reason));
        Message::new(
            id,
            target,
            rollout,
            v1::NotifyEvent::Step,
            fields,
            &format!("{}: {}", subject(rollout), step.message),
        )
    };
    [&start(rollout)].into_iter().chain(&rollout.milestones).map(message).collect()
}

fn start(rollout: &v1::Rollout) -> v1::Milestone {
    let act = rollout.requested.clone().unwrap_or_default();
    let message = format!("started ({}) {}", rollout.cause().label(), act.credit()).trim_end().to_owned();
    v1::Milestone {
        time: rollout.create_time,
        reason: "Started".to_owned(),
        message,
        user: act.user,
        ..Default::default()
    }
}
