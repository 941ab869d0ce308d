//! What the scheduler tells the status service.

use std::time::Duration;

use jiff::Timestamp;
use prost::Message;
use tranche_core::{
    notice::{Notice, Topic},
    progression::Decision,
    waiting::{PlanState, Waiting},
    workload::WorkloadRef,
};
use tranche_proto::{from_timestamp, to_timestamp, v1};
use tranche_runtime::{Batch, Outcome, Packed, Urgency, WorkloadKey};

use super::{Job, Scheduler};
use crate::store::Snapshot;

/// A notice has no plan to be stored with, so it stays on offer for a status service that is restarting.
const NOTICE_LIFETIME: Duration = Duration::from_secs(600);

#[derive(PartialEq)]
pub(crate) enum Report {
    /// With whether the rollout is in a batch.
    Plan(Packed<v1::PlanProgress>, bool),
    /// With its topic, so that it is posted only once.
    Notice(Box<v1::WorkloadNotice>, Topic),
}

impl Report {
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Plan(progress, _) => progress.size(),
            Self::Notice(notice, _) => notice.encoded_len(),
        }
    }

    pub(crate) fn progress(&self) -> Option<v1::PlanProgress> {
        match self {
            Self::Plan(progress, _) => Some(progress.get()),
            Self::Notice(..) => None,
        }
    }

    pub(crate) fn message(batch: Batch<Job, Self>) -> v1::WatchProgressResponse {
        let mut message = v1::WatchProgressResponse { synced: batch.synced, ..Default::default() };
        for report in &batch.changed {
            match report.as_ref() {
                Self::Plan(progress, _) => message.plans.push(progress.get()),
                Self::Notice(notice, _) => message.notices.push(notice.as_ref().clone()),
            }
        }
        for job in batch.removed {
            if let Job::Plan(key) = job {
                message.removed.push(v1::PlanName { namespace: key.namespace, name: key.name });
            }
        }
        message
    }
}

/// The versions that have pods, and the newest rollout's, which soon will.
fn versions(snapshot: &Snapshot) -> Vec<v1::RecordedVersion> {
    let situation = snapshot.situation();
    let with_pods = situation.workloads.iter().flat_map(|seen| &seen.revisions).filter(|each| each.pods.desired > 0);
    let newest = situation.history.newest().into_iter().flat_map(|newest| newest.members.iter());
    let mut versions: Vec<v1::RecordedVersion> = Vec::new();
    for revision in with_pods.map(|each| &each.revision).chain(newest.map(|member| &member.revision)) {
        let entry = situation.history.entries().find(|entry| entry.moves() && entry.revision().is(revision));
        let entry = entry.or_else(|| situation.history.entries().find(|entry| entry.revision().is(revision)));
        versions.extend(entry.map(Into::into).filter(|version| !versions.contains(version)));
    }
    versions
}

/// A member whose `traffic` is being changed has two routings for a while, and the one in use counts.
fn traffic(snapshot: &Snapshot) -> Vec<v1::TrafficStatus> {
    let situation = snapshot.situation();
    let of_member = |member: &WorkloadRef| {
        let own = situation.routings.iter().filter(|routing| routing.steering.workload() == *member);
        let routing = own.max_by_key(|routing| routing.is_steered())?;
        Some(v1::TrafficStatus::new(routing, situation.has_switched(routing)))
    };
    snapshot.named.iter().filter_map(of_member).collect()
}

impl Scheduler {
    pub(crate) fn report(&self, snapshot: &Snapshot, decision: &Decision) {
        let key = &snapshot.key;
        let unrecorded = decision.records().then_some(Waiting::Preparing("recording progress"));
        let waiting = unrecorded.as_ref().or(decision.waiting.as_ref());
        let mut rollouts = snapshot.history().newest_first().map(|rollout| v1::Rollout::new(&key.namespace, rollout));
        let further = snapshot.valid_plan().into_iter().flat_map(|plan| plan.members.iter().skip(1));
        let progress = snapshot.plan.as_ref().map(|plan| &plan.record).map(|record| v1::PlanProgress {
            namespace: key.namespace.clone(),
            name: key.name.clone(),
            uid: record.uid.clone(),
            generation: record.generation,
            labels: record.labels(),
            workload: snapshot.valid_plan().map(|plan| (&plan.members.lead().workload).into()),
            further_workloads: further.map(|part| (&part.workload).into()).collect(),
            source: snapshot.valid_plan().and_then(|plan| plan.pair()).map(|pair| (&pair.source).into()),
            state: v1::PlanState::from(waiting.map_or(PlanState::Ready, Waiting::state)).into(),
            waiting: waiting.map(Into::into),
            warnings: waiting
                .filter(|waiting| waiting.is_warning())
                .into_iter()
                .chain(&decision.warning)
                .map(Into::into)
                .collect(),
            rollout: rollouts.next(),
            previous: rollouts.next(),
            versions: versions(snapshot),
            traffic: traffic(snapshot),
            resolution: snapshot.valid_plan().and_then(|plan| v1::Resolution::new(plan, &snapshot.rules.coverage)),
            freeze: snapshot.rules.freeze.as_ref().map(Into::into),
        });
        let (job, is_in_batch) = (Job::Plan(key.clone()), matches!(waiting, Some(Waiting::BatchInProgress { .. })));
        let report = progress.map(|progress| Report::Plan(Packed::new(&progress), is_in_batch));
        match (self.feed.get(&job).as_deref(), &report) {
            (Some(before), Some(after)) if before == after => {}
            (Some(Report::Plan(_, true)), Some(Report::Plan(_, true))) => {
                self.feed.announce(&job, report, Urgency::Soon)
            }
            // This includes each step of a deleted plan's removal, for whoever waits for that.
            _ => self.feed.announce(&job, report, Urgency::Now),
        }
    }

    pub(crate) fn post_notice(&self, notice: &Notice) {
        let namespace = &notice.namespace;
        let job = Job::Notice((namespace.to_owned(), notice.workload.clone()));
        if let Some(Report::Notice(earlier, topic)) = self.feed.get(&job).as_deref()
            && (&earlier.uid, topic) == (&notice.uid, &notice.topic)
        {
            return;
        }
        let milestone = v1::Milestone {
            sequence: 1,
            time: Some(to_timestamp(Timestamp::now())),
            reason: notice.reason().to_owned(),
            message: notice.message(),
            warning: true,
            user: String::new(),
        };
        let posted = v1::WorkloadNotice {
            namespace: namespace.to_owned(),
            workload: Some((&notice.workload).into()),
            uid: notice.uid.clone(),
            milestone: Some(milestone),
        };
        self.feed.set(&job, Some(Report::Notice(Box::new(posted), notice.topic.clone())));
        self.queue.push(job);
    }

    pub(crate) fn expire_notice(&self, key: &WorkloadKey) -> Outcome {
        let job = Job::Notice(key.clone());
        let posted = match self.feed.get(&job).as_deref() {
            Some(Report::Notice(notice, _)) => notice.milestone.as_ref().and_then(|milestone| milestone.time),
            _ => None,
        };
        let age = posted.and_then(|time| Timestamp::now().duration_since(from_timestamp(time)).try_into().ok());
        if let Some(left) = age.and_then(|age| NOTICE_LIFETIME.checked_sub(age)) {
            return Outcome::After(left);
        }
        self.feed.set(&job, None);
        Outcome::Done
    }
}
