//! Keeps the log of a new pod that crashes, since taking the version back deletes the pod.

use crate::{
    checks::{Reply, Task},
    progression::{Draft, Situation, turn::Turn},
    rollout::{Crash, Rollout},
};

/// It asks from the first sight of the crash, so that a failure never has to wait for the log.
pub(super) fn keep_log(situation: &Situation) -> Option<Draft> {
    let has_log = |it: &Rollout| it.progress.crash.as_ref().is_some_and(|crash| !crash.log_tail.is_empty());
    let is_wanted = |it: &&Rollout| it.is_gated() && !it.progress.is_settled() && !has_log(it);
    let rollout = situation.history.newest().filter(is_wanted)?;
    let pod = rollout.members.iter().filter(|member| member.idle.is_none()).find_map(|member| {
        let mut revisions = situation.observation(&member.workload)?.revisions.iter();
        revisions.find(|each| each.revision.is(&member.revision))?.pods.crashing_pod.clone()
    })?;
    let mut turn = Turn::new(situation, rollout);
    let reply = turn.scope().call(&format!("crash/{pod}"), Task::ReadCrashLog(pod.clone())).cloned();
    if let Some(Reply::Crash { container, log_tail }) = reply {
        turn.progress.crash = Some(Crash { pod, container, log_tail });
    }
    Some(turn.into_draft())
}
