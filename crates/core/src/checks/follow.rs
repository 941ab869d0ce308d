//! Following one pod of a gate or a deployer, from asking for it to the end of its log.

use jiff::Timestamp;
use serde_json::Value;

use super::{Need, PodFailure, PodPhase, PodRun, Reply, Scope, Task};
use crate::{fields::Period, milestones::clipped, workload::ObjectId};

pub(crate) const TIME_TO_START: Period = Period::from_secs(600);
pub(crate) const TIME_TO_RUN: Period = Period::from_secs(6 * 3600);

/// After this many failures to create a pod, a second event says that it is still being tried.
const PERSISTENT: u32 = 15;

/// What a pod is held to.
pub(crate) struct Terms<'a> {
    /// Makes its manifest. `None` if something else creates it.
    pub(crate) manifest: Option<&'a dyn Fn() -> Result<Value, String>>,
    pub(crate) to_start: Period,
    /// How long it may take to finish, and from when.
    pub(crate) to_finish: (Period, Timestamp),
    /// A gate's pod is let finish once it runs, though its rollout has been overtaken.
    pub(crate) outlives_rollout: bool,
}

impl Scope<'_> {
    pub(crate) fn follow(&mut self, run: &mut PodRun, terms: &Terms) {
        if !run.phase.is_finished()
            && let Err((reason, cause)) = self.advance(run, terms)
        {
            let message = clipped(format!("pod {} {cause}", run.name));
            self.milestones.warn(self.clock.now, reason.into(), message.clone());
            (run.phase, run.reason, run.message) = (PodPhase::Failed, Some(reason), Some(message));
            run.completed_at.get_or_insert(self.clock.now);
        }
        if run.phase.is_finished() && run.log_tail.is_none() {
            run.log_tail = self.log_tail(run);
        }
    }

    fn advance(&mut self, run: &mut PodRun, terms: &Terms) -> Result<(), (PodFailure, String)> {
        let is_wanted = self.need == Need::Wanted;
        if run.uid.is_some() {
            self.watch(run, is_wanted)?;
        } else {
            self.create(run, terms, is_wanted)?;
        }
        let (limit, since) = terms.to_finish;
        // A cancelled pod is followed until it has gone, since a deployer may yet turn out to have succeeded.
        let may_go_on = is_wanted || self.need == Need::Cancelling && run.uid.is_some();
        match run.phase {
            PodPhase::Succeeded | PodPhase::Failed => Ok(()),
            phase if !(may_go_on || terms.outlives_rollout && phase == PodPhase::Running) => {
                Err((PodFailure::PodCancelled, "is no longer wanted".to_owned()))
            }
            PodPhase::Pending if self.clock.has_lasted(run.requested_at, terms.to_start.get()) => {
                let state = run.describe(self.pods);
                Err((PodFailure::RolloutTimeout, format!("did not start in {}: {state}", terms.to_start)))
            }
            _ if self.clock.has_lasted(since, limit.get()) => {
                Err((PodFailure::RolloutTimeout, format!("did not finish in {limit}")))
            }
            _ => Ok(()),
        }
    }

    fn create(&mut self, run: &mut PodRun, terms: &Terms, is_wanted: bool) -> Result<(), (PodFailure, String)> {
        let taken = || (PodFailure::PodConflict, "exists, and is not this rollout's".to_owned());
        let named = self.pods.iter().filter(|pod| pod.id.name == run.name);
        if let Some(pod) = named.clone().find(|pod| pod.rollout_uid.as_ref() == Some(&self.subject.rollout.uid)) {
            (run.uid, run.created_at, run.message) = (Some(pod.id.uid.clone()), Some(pod.created), None);
            return self.watch(run, false);
        }
        // One that is on its way out may be of an earlier plan with the same name.
        match named.clone().find(|pod| !pod.gone) {
            Some(pod) if pod.deleting => return Ok(()),
            Some(_) => return Err(taken()),
            None => {}
        }
        let Some(manifest) = terms.manifest.filter(|_| is_wanted) else { return Ok(()) };
        let refused = |cause: &str| (PodFailure::FailedCreate, format!("cannot be created: {cause}"));
        let manifest = manifest().map_err(|cause| refused(&cause))?;
        let purpose = format!("{}/create", run.name);
        match self.call(&purpose, Task::CreatePod(manifest)) {
            Some(Reply::Taken) => return Err(taken()),
            Some(Reply::Refused(cause)) => return Err(refused(cause)),
            Some(Reply::Struggling { cause, failures }) => {
                let message = clipped(format!("pod {} cannot be created: {cause}", run.name));
                let reason = if *failures < PERSISTENT { "FailedCreate" } else { "FailedRetry" };
                self.milestones.push_once(self.clock.now, reason, message.clone(), true);
                run.message = Some(message);
            }
            _ => {}
        }
        Ok(())
    }

    fn watch(&mut self, run: &mut PodRun, may_start: bool) -> Result<(), (PodFailure, String)> {
        let id = ObjectId { name: run.name.clone(), uid: run.uid.clone().unwrap_or_default() };
        let vanished = if self.need == Need::Cancelling {
            (PodFailure::PodCancelled, "was cancelled".to_owned())
        } else {
            (PodFailure::PodVanished, "was deleted before it finished".to_owned())
        };
        let Some(pod) = run.observed(self.pods) else {
            // The watch may only be behind.
            let reply = self.call(&format!("{}/find", id.uid), Task::FindPod(id));
            return if reply == Some(&Reply::Missing) { Err(vanished) } else { Ok(()) };
        };
        run.started_at = run.started_at.or(pod.started);
        (run.completed_at, run.exit_code) = (pod.completed, pod.exit_code);
        match pod.phase {
            PodPhase::Failed if pod.deleting && self.need == Need::Cancelling => return Err(vanished),
            PodPhase::Failed => {
                return Err((PodFailure::PodFailed, pod.trouble.clone().unwrap_or("failed".to_owned())));
            }
            PodPhase::Succeeded => run.completed_at = pod.completed.or(Some(self.clock.now)),
            _ if pod.gone => return Err(vanished),
            _ if pod.gated && may_start => drop(self.call(&format!("{}/start", id.uid), Task::StartPod(id))),
            _ => {}
        }
        run.phase = run.phase.max(pod.phase);
        Ok(())
    }

    /// `None` while it is being read. It is empty if there is none to be had.
    fn log_tail(&mut self, run: &PodRun) -> Option<String> {
        let Some(pod) = run.observed(self.pods).filter(|pod| !pod.gone && pod.started.is_some()) else {
            return Some(String::new());
        };
        self.call(&format!("{}/log", pod.id.uid), Task::ReadLogTail(pod.id.clone())).map(|reply| match reply {
            Reply::Log(tail) => tail.clone(),
            _ => String::new(),
        })
    }
}
