//! Takes a StatefulSet or a DaemonSet down: its pods first, then the workload, and then its revisions.

use std::{cmp::Reverse, collections::VecDeque};

use super::{Awaited, Step};
use crate::{
    drivers::pod_set::{Member, PodSet},
    workload::{Kind, ObjectId},
};

#[derive(Clone, Debug, PartialEq)]
pub enum PodSetAction {
    /// Empties a StatefulSet.
    ScaleToZero,
    /// Empties a DaemonSet.
    SelectNoNode,
    DeletePod(ObjectId),
    DeleteWorkload,
    DeleteRevision(ObjectId),
}

enum Stage {
    Running,
    Emptied,
    DeletingPods {
        left: VecDeque<ObjectId>,
        awaited: Option<ObjectId>,
    },
    /// The revisions are noted beforehand, since the deletion orphans them.
    Deleted {
        revisions: VecDeque<ObjectId>,
    },
}

pub struct PodSetReaper {
    is_stateful: bool,
    uid: String,
    stage: Stage,
}

impl PodSetReaper {
    pub fn new(kind: Kind, uid: &str) -> Self {
        Self { is_stateful: kind == Kind::StatefulSet, uid: uid.to_owned(), stage: Stage::Running }
    }

    /// `seen` is whichever workload has the name now, and `revisions` are those that ours owns.
    pub fn next(&mut self, seen: Option<&PodSet>, revisions: &[ObjectId]) -> Step<PodSetAction> {
        let own = seen.filter(|set| set.uid == self.uid);
        let pods = own.map(|set| set.pods.as_slice()).unwrap_or_default();
        match &mut self.stage {
            Stage::Running => {
                self.stage = Stage::Emptied;
                Step::Do(if self.is_stateful { PodSetAction::ScaleToZero } else { PodSetAction::SelectNoNode })
            }
            Stage::Emptied if own.is_none() => Step::Done,
            Stage::Emptied if own.is_some_and(|set| !set.observed) => Step::Wait(Awaited::EmptyingObserved),
            Stage::Emptied => {
                self.stage = Stage::DeletingPods { left: last_first(pods), awaited: None };
                self.next(seen, revisions)
            }
            Stage::DeletingPods { awaited: Some(pod), .. } if pods.iter().any(|other| other.id == *pod) => {
                Step::Wait(Awaited::PodGone(pod.name.clone()))
            }
            Stage::DeletingPods { left, awaited } => match left.pop_front() {
                Some(pod) => {
                    // A StatefulSet's go one at a time. Its own controller would stop at a broken one.
                    *awaited = self.is_stateful.then(|| pod.clone());
                    Step::Do(PodSetAction::DeletePod(pod))
                }
                None if !pods.is_empty() => Step::Wait(Awaited::PodsGone),
                None => {
                    self.stage = Stage::Deleted { revisions: revisions.iter().cloned().collect() };
                    Step::Do(PodSetAction::DeleteWorkload)
                }
            },
            Stage::Deleted { .. } if own.is_some() => Step::Wait(Awaited::WorkloadGone),
            Stage::Deleted { revisions } => {
                revisions.pop_front().map_or(Step::Done, |revision| Step::Do(PodSetAction::DeleteRevision(revision)))
            }
        }
    }
}

fn last_first(pods: &[Member]) -> VecDeque<ObjectId> {
    let mut pods: Vec<&Member> = pods.iter().collect();
    pods.sort_by_key(|pod| Reverse(pod.index));
    pods.into_iter().map(|pod| pod.id.clone()).collect()
}
