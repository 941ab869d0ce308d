//! What checks act on: their pods, a webhook, Prometheus, and a deployer's script.

use rand::RngExt;
use serde_json::Value;
use tranche_core::{
    checks::{Call, CheckPod, DEPLOYER_SUFFIX, PodPhase, ROLLOUT_LABEL, ROLLOUT_UID_ANNOTATION, Reply, Task},
    requests::Url,
    rollout::Command,
    sources::{Query, Sides, Tally},
    workload::ObjectId,
};

use super::{Failed, Service, World};
use crate::{
    case::{Fault, POLLED_URL},
    model::Millis,
    views::timestamp,
};

/// A gate's or a deployer's pod. One that is gone stays in the list until the executor has been told.
pub(crate) struct Run {
    pub(crate) pod: CheckPod,
    /// When it next moves on by itself.
    pub(crate) timer: Option<Millis>,
    /// How many requests a deployer has made.
    asks: usize,
}

impl World<'_> {
    /// Carries out one of the leader's calls.
    pub(crate) fn call(&mut self) -> bool {
        if self.leader.calls.is_empty() {
            return false;
        }
        let at = self.rng.random_range(0..self.leader.calls.len());
        let Call { id, task } = self.leader.calls[at].clone();
        self.tell(format_args!("call {id}"));
        match self.write(Service::Executor, |world| Ok(world.perform(&id, task))) {
            Ok(reply) => {
                self.leader.calls.remove(at);
                self.leader.replies.insert(id, reply);
                self.leader.is_due = true;
                self.watch_check_pods();
                self.stream();
            }
            Err(_) => self.at_each(|world| world.checker.on_forgotten_replies()),
        }
        true
    }

    fn perform(&mut self, call: &str, task: Task) -> Reply {
        let (is_bad, is_silent) = (self.strikes(Fault::BadCheck), self.strikes(Fault::BadCheck));
        let position = |id: &ObjectId| self.check_pods.iter().position(|run| run.pod.id == *id && !run.pod.gone);
        match task {
            Task::CreatePod(manifest) => return self.create_check_pod(&manifest["metadata"]),
            Task::FindPod(id) if position(&id).is_none() => return Reply::Missing,
            Task::StartPod(id) => {
                if let Some(at) = position(&id).filter(|at| self.check_pods[*at].pod.gated) {
                    self.check_pods[at].pod.gated = false;
                    self.check_pods[at].timer = Some(self.cluster.soon());
                }
            }
            Task::DeletePod(id) => self.stop_check_pods(|pod| pod.id == id),
            Task::ReadCrashLog(_) => return Reply::Crash { container: "app".to_owned(), log_tail: String::new() },
            Task::ReadLogTail(_) => return Reply::Log(String::new()),
            Task::Query { .. } if self.cluster.now < self.operator.metrics_down_until => {
                return Reply::Unanswered("the query got status 503".to_owned());
            }
            Task::Post { .. } | Task::Query { .. } if is_silent => return Reply::Unanswered("timed out".to_owned()),
            Task::Post { request, .. } if request.url == Url::Plain(POLLED_URL.into()) && self.rng.random() => {
                return Reply::Status(202, "not yet".to_owned());
            }
            Task::Post { idempotency_key, .. } => {
                self.at_each(|world| world.checker.on_post(call, &idempotency_key, !is_bad));
                return Reply::Status(if is_bad { 400 } else { 200 }, String::new());
            }
            Task::Query { query, .. } => {
                self.at_each(|world| world.checker.on_reading(call, !is_bad, world.cluster.now));
                let stable = Tally { requests: 9000.0, bad: 0.0 };
                let new = Tally { requests: 1000.0, bad: if is_bad { 500.0 } else { 0.0 } };
                return match query {
                    Query::Counts(_) => Reply::Counts(Sides { new, stable }),
                    _ => Reply::Sample(if is_bad { 2.0 } else { 0.0 }),
                };
            }
            Task::FindPod(_) | Task::AdoptPod { .. } | Task::Inquire(_) => {}
        }
        Reply::Done
    }

    fn create_check_pod(&mut self, metadata: &Value) -> Reply {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (name, owner) = (text(&metadata["name"]), text(&metadata["annotations"][ROLLOUT_UID_ANNOTATION]));
        if let Some(Run { pod, .. }) = self.check_pods.iter().find(|run| run.pod.id.name == name && !run.pod.gone) {
            return if pod.owners == [owner] || pod.deleting { Reply::Done } else { Reply::Taken };
        }
        let pod = CheckPod {
            id: ObjectId { name, uid: self.cluster.next_number().to_string() },
            rollout: text(&metadata["labels"][ROLLOUT_LABEL]),
            rollout_uid: Some(owner.clone()),
            labelled: true,
            owners: vec![owner],
            gated: true,
            alive: true,
            created: self.now(),
            ..CheckPod::default()
        };
        self.check_pods.push(Run { pod, timer: None, asks: 0 });
        Reply::Done
    }

    pub(crate) fn stop_check_pods(&mut self, is_doomed: impl Fn(&CheckPod) -> bool) {
        for run in self.check_pods.iter_mut().filter(|run| !run.pod.deleting && is_doomed(&run.pod)) {
            (run.pod.deleting, run.timer) = (true, Some(self.cluster.soon()));
        }
    }

    /// Moves on one pod whose time has come.
    pub(crate) fn run_check_pods(&mut self) -> bool {
        let now = self.cluster.now;
        let Some(at) = self.check_pods.iter().position(|run| run.timer.is_some_and(|time| time <= now)) else {
            return false;
        };
        let others_running = self.check_pods.iter().filter(|run| run.pod.phase == PodPhase::Running && !run.pod.gone);
        let others_running: Vec<CheckPod> = others_running.map(|run| run.pod.clone()).collect();
        let (is_bad, is_pacing) = (self.strikes(Fault::BadCheck), self.pace(at));
        let Run { pod, timer, .. } = &mut self.check_pods[at];
        *timer = None;
        match pod.phase {
            _ if pod.deleting => (pod.gone, pod.alive) = (true, false),
            PodPhase::Pending => {
                (pod.phase, pod.started, *timer) = (PodPhase::Running, Some(timestamp(now)), Some(self.cluster.soon()));
                self.checker.on_pod_start(pod, &others_running, &self.rollouts);
            }
            PodPhase::Running if is_pacing => *timer = Some(now + 10_000),
            _ => {
                pod.phase = if is_bad { PodPhase::Failed } else { PodPhase::Succeeded };
                (pod.exit_code, pod.alive, pod.completed) = (Some(is_bad.into()), false, Some(timestamp(now)));
                let pod = pod.clone();
                self.at_each(|world| world.checker.on_pod_exit(&pod));
            }
        }
        let CheckPod { id: ObjectId { name, .. }, phase, gone, .. } = self.check_pods[at].pod.clone();
        self.tell(format_args!("pod {name}: {phase:?}, gone {gone}"));
        true
    }

    /// Plays a deployer's script, and says whether it has more to do.
    fn pace(&mut self, at: usize) -> bool {
        let Run { pod, asks, .. } = &self.check_pods[at];
        let is_deployer = pod.id.name.ends_with(DEPLOYER_SUFFIX) && pod.phase == PodPhase::Running && !pod.deleting;
        let rollout = self.leader.rollouts.iter().find(|rollout| pod.owners.contains(&rollout.id.uid) && is_deployer);
        let Some(rollout) = rollout.cloned() else { return false };
        if !rollout.has_paced(rollout.progress.asked.len()) {
            return true;
        }
        let Some(until) = self.case.totals.get(*asks) else { return false };
        if self.steer(rollout.number, &Command::Deploy(*until)) != Err(Failed::Unanswered) {
            self.check_pods[at].asks += 1;
        }
        true
    }

    /// A watch that lists afresh misses how a deleted pod ended, or that it ever existed.
    pub(crate) fn watch_check_pods(&mut self) -> bool {
        let is_known = |pod: &CheckPod| self.executor.check_pods.contains(pod);
        if self.check_pods.iter().all(|run| is_known(&run.pod)) {
            return false;
        }
        let is_relist = self.strikes(Fault::Lag);
        let seen = &mut self.executor.check_pods;
        for Run { pod, .. } in &self.check_pods {
            match (seen.iter_mut().find(|known| known.id == pod.id), pod.gone && is_relist) {
                (Some(known), true) => (known.gone, known.alive) = (true, false),
                (Some(known), false) => known.clone_from(pod),
                (None, true) => {}
                (None, false) => seen.push(pod.clone()),
            }
        }
        self.check_pods.retain(|run| !run.pod.gone);
        self.executor.has_news = true;
        true
    }
}
