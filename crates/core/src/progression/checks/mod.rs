//! Running a rollout's gates, its `during` checks and its deployer.

mod chores;
mod metric;
mod pods;
mod sight;
mod webhook;

use std::time::Duration;

pub(super) use self::{
    chores::{earlier_pod, tend},
    pods::is_running,
};
use super::{Situation, clock::later, walk::Turn};
use crate::{
    checks::{Call, Reply, Request, Task, Url, deployer_name, gate_pod_name},
    plan::{Check, Gate, Header, OnPodFailure, Period, Place, PodGateSpec, SecretSource, Variables},
    rollout::{GateRecord, GateState, Outcome, PodFailure, PodPhase, PodRun, Rollout, clipped},
    waiting::Waiting,
    workload::{Observation, Revision},
};

/// Why a rollout must end.
pub(super) struct Failure(pub(super) Outcome, pub(super) String);

enum Verdict {
    Pending(Waiting),
    Passed,
    Failed(String),
    Ignored(String),
}

impl<'a> Turn<'a> {
    /// Runs a gate, and says what it waits for unless it has opened.
    pub(super) fn pass(&mut self, gate: &Gate) -> Result<Option<Waiting>, Failure> {
        let (now, title) = (self.clock.now, gate.title());
        let known = self.progress.gate(&gate.id).cloned();
        let mut record = known.clone().unwrap_or_else(|| GateRecord::new(&gate.id, now));
        let is_skippable = !matches!(gate.check, Check::Pod(_) | Check::Webhook(_));
        if let Some(act) = self.progress.promoted.as_ref().filter(|_| is_skippable) {
            record.user = Some(act.user.clone());
            record.close(GateState::Skipped, now);
            self.note("GateSkipped", format!("gate {title} skipped"));
            self.progress.set_gate(record);
            return Ok(None);
        }
        let verdict = match &gate.check {
            Check::Approval => Verdict::Pending(Waiting::AwaitingApproval { gate: gate.id.clone(), title }),
            Check::Wait(period) => self.wait(gate, *period, &record),
            Check::Pod(spec) => self.run_pod(gate, spec, &mut record),
            Check::Webhook(spec) => self.call_webhook(gate, spec, &mut record),
            Check::Metric(spec) => self.measure(gate, spec, &mut record, true),
        };
        if let (Verdict::Pending(waiting), None) = (&verdict, known) {
            self.note(waiting.reason(), waiting.to_string());
        }
        self.conclude(gate, record, verdict)
    }

    fn conclude(&mut self, gate: &Gate, mut record: GateRecord, verdict: Verdict) -> Result<Option<Waiting>, Failure> {
        let (now, title) = (self.clock.now, gate.title());
        let result = match verdict {
            Verdict::Pending(waiting) => Ok(Some(waiting)),
            Verdict::Passed => {
                record.message = None;
                record.close(GateState::Passed, now);
                self.note("GatePassed", format!("gate {title} passed"));
                Ok(None)
            }
            Verdict::Ignored(cause) => {
                record.close(GateState::Ignored, now);
                self.progress.warn(now, "GateIgnored", format!("gate {title} failed, which is ignored: {cause}"));
                record.message = Some(clipped(cause));
                Ok(None)
            }
            Verdict::Failed(cause) => {
                record.close(GateState::Failed, now);
                record.message = Some(clipped(cause.clone()));
                Err(Failure(Outcome::GateFailed, format!("gate {title} failed: {cause}")))
            }
        };
        self.progress.set_gate(record);
        result
    }

    fn wait(&mut self, gate: &Gate, period: Period, record: &GateRecord) -> Verdict {
        let until = later(record.started_at, period.get());
        if self.clock.has_reached(until) {
            return Verdict::Passed;
        }
        Verdict::Pending(Waiting::AwaitingTime { gate: gate.id.clone(), title: gate.title(), period, until })
    }

    /// Only asks for pods and judges them. [`tend`] creates and follows them.
    fn run_pod(&mut self, gate: &Gate, spec: &PodGateSpec, record: &mut GateRecord) -> Verdict {
        let (now, rollout) = (self.clock.now, self.rollout);
        let pending = |state: String| {
            Verdict::Pending(Waiting::AwaitingPod { gate: gate.id.clone(), title: gate.title(), state })
        };
        let run = record.pod.get_or_insert_with(|| PodRun::new(gate_pod_name(rollout, &gate.id, 0), now));
        let cause = run.message.clone().unwrap_or_default();
        let can_retry = matches!(run.reason, Some(PodFailure::PodFailed | PodFailure::PodVanished));
        match (run.phase, spec.on_failure.unwrap_or_default()) {
            (PodPhase::Succeeded, _) => Verdict::Passed,
            (PodPhase::Pending | PodPhase::Running, _) => pending(pods::describe(self.situation, run)),
            // Nothing goes on beside a pod that was given up on and is still stopping.
            (PodPhase::Failed, OnPodFailure::Ignore | OnPodFailure::Retry) if pods::is_running(self.situation, run) => {
                pending(format!("{cause}, and is being stopped"))
            }
            (PodPhase::Failed, OnPodFailure::Ignore) => Verdict::Ignored(cause),
            (PodPhase::Failed, OnPodFailure::Retry) if can_retry => {
                if self.clock.has_reached(later(record.started_at, spec.timeout().get())) {
                    return Verdict::Failed(format!("no pod succeeded in {}; {cause}", spec.timeout()));
                }
                let due = *record.next_at.get_or_insert_with(|| later(now, pause_after(record.failures)));
                if self.clock.has_reached(due) {
                    (record.failures, record.next_at) = (record.failures + 1, None);
                    record.pod = Some(PodRun::new(gate_pod_name(rollout, &gate.id, record.failures), now));
                }
                pending(format!("{cause}; trying again"))
            }
            (PodPhase::Failed, _) => Verdict::Failed(cause),
        }
    }

    /// Asks for the deployer's pod, and says what it is doing.
    pub(super) fn await_deployer(&mut self) -> Waiting {
        let run =
            self.progress.deployer.get_or_insert_with(|| PodRun::new(deployer_name(self.rollout), self.clock.now));
        Waiting::AwaitingDeployer(pods::describe(self.situation, run))
    }

    /// Looks at what runs beside the steps: the deployer, and the `during` checks that have begun.
    pub(super) fn supervise(&mut self) -> Result<(), Failure> {
        match self.progress.deployer.clone() {
            Some(PodRun { phase: PodPhase::Failed, reason, message, .. }) => {
                let is_late = reason == Some(PodFailure::RolloutTimeout);
                let outcome = if is_late { Outcome::RolloutTimeout } else { Outcome::DeployerFailed };
                return Err(Failure(outcome, format!("the deployer failed: {}", message.unwrap_or_default())));
            }
            Some(PodRun { phase: PodPhase::Running | PodPhase::Succeeded, .. }) => self.progress.begin(self.clock.now),
            _ => {}
        }
        let (done, sight) = (self.progress.batches_done as usize, self.sight());
        for gate in self.rollout.during().filter(|gate| gate.batches_before <= done) {
            let known = self.progress.gate(&gate.id).cloned();
            let mut record = known.unwrap_or_else(|| GateRecord::new(&gate.id, self.clock.now));
            match &gate.check {
                _ if record.state != GateState::Waiting => {}
                Check::Metric(spec) if self.progress.promoted.is_none() => {
                    let verdict = self.measure(&gate, spec, &mut record, false);
                    self.conclude(&gate, record, verdict)?;
                }
                _ => drop(self.pass(&gate)?),
            }
        }
        self.excuse_blindness(sight);
        Ok(())
    }

    /// Asks for a call, and gives its reply once there is one. `purpose` tells it from the rollout's other calls.
    fn call(&mut self, purpose: &str, task: Task) -> Option<&'a Reply> {
        let id = format!("{}/{purpose}", self.rollout.id.uid);
        let reply = self.situation.replies.get(&id);
        self.calls.push(Call { id, task });
        reply
    }

    fn request(
        &self,
        url: (&Option<String>, &Option<SecretSource>),
        headers: &[Header],
        ca: &Option<SecretSource>,
        timeout: Period,
    ) -> Request {
        let variables = variables(self.situation, self.rollout);
        let header = |header: &Header| Header {
            value: header.value.as_ref().map(|value| variables.expand(value, Place::Text)),
            ..header.clone()
        };
        let url = match url {
            (_, Some(secret)) => Url::Secret(secret.clone()),
            (url, None) => Url::Plain(variables.expand(url.as_deref().unwrap_or_default(), Place::Url)),
        };
        Request { url, headers: headers.iter().map(header).collect(), ca: ca.clone(), timeout: timeout.get() }
    }
}

/// The pause before another pod or webhook call: 1 s, doubling to 64 s.
fn pause_after(failures: u32) -> Duration {
    Duration::from_secs(1 << failures.min(6))
}

fn variables(situation: &Situation, rollout: &Rollout) -> Variables {
    let workload = rollout.plan.workload();
    let seen = situation.observation(&workload);
    // Kubernetes may have given the pods another hash than the one that the rollout recorded.
    let hash = |revision: &Revision| {
        let mut running = seen.into_iter().flat_map(|seen| &seen.revisions).map(|pods| &pods.revision);
        running.find(|running| running.is(revision)).unwrap_or(revision).hash.clone()
    };
    let source = rollout.plan.source().and_then(|source| situation.observation(&source));
    let stable = source.map(|source: &Observation| source.template.hash.clone());
    let new = seen.into_iter().flat_map(|seen| &seen.revisions).filter(|pods| pods.revision.is(rollout.revision()));
    let names: Vec<String> = new.flat_map(|pods| &pods.names).map(|name| name.replace('.', "[.]")).collect();
    let new_hash = hash(rollout.revision());
    Variables {
        namespace: situation.namespace.to_owned(),
        rollout: rollout.id.name.clone(),
        new_pods: if names.is_empty() {
            pod_pattern(&workload.name, &new_hash)
        } else {
            format!("({})", names.join("|"))
        },
        stable_hash: stable.or_else(|| rollout.target.replaces.as_ref().map(hash)).unwrap_or_default(),
        workload: workload.name,
        new_hash,
    }
}

/// Kubernetes cuts the prefix of a generated name to 58 characters, and adds five.
fn pod_pattern(workload: &str, hash: &str) -> String {
    let prefix: String = format!("{workload}-{hash}-").chars().take(58).collect();
    format!("{}[a-z0-9]{{5}}", prefix.replace('.', "[.]"))
}
