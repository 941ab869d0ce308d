//! Each table is one run: what the reaper sees each time that it is asked, and what it answers.

use std::time::Duration;

use super::{Awaited::*, Step::*, *};
use crate::{
    drivers::{
        deployment::{Deployment, ReplicaSet},
        pod_set::{Member, PodSet},
    },
    workload::{Kind, ObjectId, Pods},
};

const OURS: &str = "ours";
const REMADE: &str = "remade";

/// It has the set `web-v1` with `alive` pods, beside one that never empties.
fn deployment(uid: &str, observed: bool, alive: u32) -> Deployment {
    let set = |name: &str, observed, alive| ReplicaSet {
        name: name.to_owned(),
        observed,
        pods: Pods { alive, ..Pods::default() },
        ..ReplicaSet::default()
    };
    let sets = vec![set("web-stuck", false, 1), set("web-v1", observed, alive)];
    Deployment { uid: uid.to_owned(), observed, sets, ..Deployment::default() }
}

fn id(name: &str) -> ObjectId {
    ObjectId { name: name.to_owned(), uid: name.to_owned() }
}

/// Each pod is named for its ordinal.
fn pod_set(uid: &str, observed: bool, ordinals: &[u32]) -> PodSet {
    let pod = |index: &u32| Member { id: id(&index.to_string()), index: *index, ..Member::default() };
    PodSet { uid: uid.to_owned(), observed, pods: ordinals.iter().map(pod).collect(), ..PodSet::default() }
}

#[test]
fn a_deployments_sets_go_once_its_controller_has_seen_the_pause() {
    let mut reaper = DeploymentReaper::new(OURS);
    for (observed, expected) in [
        (true, Do(DeploymentAction::Stop)),
        (false, Wait(PauseObserved)),
        (true, Do(DeploymentAction::ReapSets)),
        (false, Do(DeploymentAction::Delete)),
        (false, Done),
    ] {
        assert_eq!(reaper.next(Some(&deployment(OURS, observed, 1))), expected);
    }
}

#[test]
fn a_set_goes_after_its_pods() {
    let (mut reaper, name) = (SetReaper::new(OURS, "web-v1", None), || "web-v1".to_owned());
    for (observed, alive, expected) in [
        (true, 2, Do(SetAction::ScaleToZero)),
        (false, 0, Wait(SetObserved(name()))),
        (true, 2, Wait(SetPodsGone(name()))),
        (false, 1, Wait(SetPodsGone(name()))),
        (false, 0, Do(SetAction::Delete)),
        (false, 0, Done),
    ] {
        assert_eq!(reaper.next(Some(&deployment(OURS, observed, alive))), expected);
    }
}

#[test]
fn a_grace_period_is_given_once_the_set_would_replace_no_pod() {
    let grace = Duration::from_secs(3);
    let mut reaper = SetReaper::new(OURS, "web-v1", Some(grace));
    for (observed, expected) in [
        (true, Do(SetAction::ScaleToZero)),
        (false, Wait(SetObserved("web-v1".to_owned()))),
        (true, Do(SetAction::DeletePods { grace })),
        (true, Wait(SetPodsGone("web-v1".to_owned()))),
    ] {
        assert_eq!(reaper.next(Some(&deployment(OURS, observed, 2))), expected);
    }
}

#[test]
fn a_workload_that_is_gone_or_remade_is_not_waited_for() {
    for seen in [None, Some(&deployment(REMADE, false, 2))] {
        let (mut whole, mut set) = (DeploymentReaper::new(OURS), SetReaper::new(OURS, "web-v1", None));
        assert_eq!([whole.next(seen), whole.next(seen)], [DeploymentAction::Stop, DeploymentAction::ReapSets].map(Do));
        assert_eq!([set.next(seen), set.next(seen)], [SetAction::ScaleToZero, SetAction::Delete].map(Do));
    }
    for seen in [None, Some(&pod_set(REMADE, true, &[0]))] {
        let mut reaper = PodSetReaper::new(Kind::StatefulSet, OURS);
        assert_eq!([reaper.next(seen, &[]), reaper.next(seen, &[])], [Do(PodSetAction::ScaleToZero), Done]);
    }
}

#[test]
fn a_stateful_sets_pods_go_one_at_a_time_from_the_last() {
    let mut reaper = PodSetReaper::new(Kind::StatefulSet, OURS);
    for (observed, pods, expected) in [
        (true, &[0, 1][..], Do(PodSetAction::ScaleToZero)),
        (false, &[0, 1], Wait(EmptyingObserved)),
        (true, &[0, 1], Do(PodSetAction::DeletePod(id("1")))),
        (true, &[0, 1], Wait(PodGone("1".to_owned()))),
        (true, &[0], Do(PodSetAction::DeletePod(id("0")))),
        (true, &[0], Wait(PodGone("0".to_owned()))),
        (true, &[], Do(PodSetAction::DeleteWorkload)),
    ] {
        assert_eq!(reaper.next(Some(&pod_set(OURS, observed, pods)), &[]), expected);
    }
}

#[test]
fn a_daemon_sets_pods_go_together_and_its_revisions_last() {
    let mut reaper = PodSetReaper::new(Kind::DaemonSet, OURS);
    let (owned, orphaned) = (&[id("a"), id("b")][..], &[][..]);
    for (pods, revisions, expected) in [
        (Some(&[0, 1][..]), &owned[..1], Do(PodSetAction::SelectNoNode)),
        (Some(&[0, 1]), owned, Do(PodSetAction::DeletePod(id("1")))),
        (Some(&[0, 1]), owned, Do(PodSetAction::DeletePod(id("0")))),
        (Some(&[1]), owned, Wait(PodsGone)),
        (Some(&[]), owned, Do(PodSetAction::DeleteWorkload)),
        (Some(&[]), orphaned, Wait(WorkloadGone)),
        (None, orphaned, Do(PodSetAction::DeleteRevision(id("a")))),
        (None, orphaned, Do(PodSetAction::DeleteRevision(id("b")))),
        (None, orphaned, Done),
    ] {
        assert_eq!(reaper.next(pods.map(|pods| pod_set(OURS, true, pods)).as_ref(), revisions), expected);
    }
}
