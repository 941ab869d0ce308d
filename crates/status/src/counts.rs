//! The live counts of a plan's pods, which go on after its rollout has settled.

use std::cmp::Reverse;

use tranche_core::workload::{Observation, Pods, Revision, RevisionPods, WorkloadRef};
use tranche_proto::v1;

/// One for each of the plan's members that exists. `seen` has those, and a pair's source.
pub(crate) fn targets(progress: &v1::PlanProgress, seen: &[&Observation]) -> Vec<v1::TargetStatus> {
    let find = |wanted: &v1::WorkloadRef| {
        let wanted: WorkloadRef = v1::WorkloadRef::read("", Some(wanted.clone())).ok()?;
        seen.iter().copied().find(|seen| seen.workload == wanted)
    };
    let target = |workload: &v1::WorkloadRef| {
        let member = find(workload)?;
        let pods = match &progress.source {
            None => in_place(progress, workload, member),
            Some(source) => of_pair(progress, workload, member, find(source)),
        };
        Some(v1::TargetStatus { workload: Some(workload.clone()), pods: Some(pods) })
    };
    progress.workload.iter().chain(&progress.further_workloads).filter_map(target).collect()
}

/// The versions that have pods, the one with the most first.
pub(crate) fn running(progress: &v1::PlanProgress, seen: &[&Observation]) -> Vec<v1::RunningVersion> {
    let version = |seen: &Observation, each: &RevisionPods| {
        let is_it =
            |known: &&v1::RecordedVersion| known.revision.clone().is_some_and(|it| each.revision.is(&it.into()));
        v1::RunningVersion {
            workload: Some((&seen.workload).into()),
            version: progress.versions.iter().find(is_it).cloned(),
            pods: each.pods.desired,
            ready: each.pods.available.min(each.pods.desired),
        }
    };
    let all = seen.iter().flat_map(|seen| seen.revisions.iter().map(|each| version(seen, each)));
    let mut running: Vec<v1::RunningVersion> = all.filter(|version| version.pods > 0).collect();
    running.sort_by_key(|version| Reverse(version.pods));
    running
}

/// The member's part in the newest rollout.
fn recorded<'a>(progress: &'a v1::PlanProgress, workload: &v1::WorkloadRef) -> Option<&'a v1::RolloutTarget> {
    progress.rollout.as_ref()?.targets.iter().find(|target| target.workload.as_ref() == Some(workload))
}

fn in_place(progress: &v1::PlanProgress, workload: &v1::WorkloadRef, seen: &Observation) -> v1::PodCounts {
    // Once the stable template has been put back after a failure, its pods are the old ones.
    let is_put_back = progress.rollout.as_ref().is_some_and(|rollout| {
        rollout.phase() == v1::Phase::Failed && (seen.hold.is_none() || seen.restored_by.as_ref() == Some(&rollout.uid))
    });
    let failed = recorded(progress, workload)
        .filter(|target| is_put_back && !target.idle)
        .and_then(|target| target.revision.clone());
    let new = failed.map_or_else(|| seen.template.clone(), Revision::from);
    counts(seen.size, &seen.pods_of(&new), &seen.pods_besides(&new))
}

fn of_pair(
    progress: &v1::PlanProgress,
    workload: &v1::WorkloadRef,
    target: &Observation,
    source: Option<&Observation>,
) -> v1::PodCounts {
    let planned = recorded(progress, workload).and_then(|target| target.pods).map(|pods| pods.size);
    let size = planned.unwrap_or(source.unwrap_or(target).size);
    counts(size, &target.pods(), &source.map(Observation::pods).unwrap_or_default())
}

fn counts(size: u32, new: &Pods, old: &Pods) -> v1::PodCounts {
    v1::PodCounts {
        size,
        upgraded: new.desired,
        upgraded_ready: new.available,
        old: old.desired,
        old_ready: old.available,
    }
}
