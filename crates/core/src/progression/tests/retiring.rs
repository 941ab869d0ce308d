//! Letting go of a workload whose plan is gone.

use std::sync::Arc;

use serde_json::json;

use super::bench::{Bench, Edit, deployment, with_approval};
use crate::{
    notice::Topic,
    progression::{check_keep, sweep, uninstall},
    rollout::{Command, Keep, Refusal},
    workload::{Hold, Observation},
};

const AT_REST: Edit = |_| {};
const AT_GATE: Edit = |it| _ = it.canary();
const FAILED: Edit = |it| _ = it.canary().steer(&Command::Abort).pods(&[("v1", 10, 10)]).settle();

#[test]
fn a_deleted_plan_spreads_a_version_only_if_told_to_keep_it() {
    for (row, (arrange, keep, asks)) in [
        (AT_REST, None, "web: hand back and leave"),
        (AT_GATE, None, "web: detach"),
        (AT_GATE, Some(Keep::New), "web: hand back and leave"),
        (AT_GATE, Some(Keep::Stable), "web: restore"),
        (FAILED, None, "web: detach"),
        (FAILED, Some(Keep::Stable), "web: restore"),
    ]
    .into_iter()
    .enumerate()
    {
        let mut bench = Bench::new(with_approval(json!({})));
        arrange(&mut bench);
        Arc::make_mut(bench.rollouts.last_mut().unwrap()).progress.commands.keep = keep;
        bench.is_plan_deleted = true;
        assert_eq!(bench.asks(), asks, "row {row}");
    }
}

#[test]
fn a_deletion_between_two_versions_has_to_say_which_to_keep() {
    for (arrange, wanted) in
        [(AT_REST, Ok(None)), (AT_GATE, Err(Refusal::KeepWhich)), (FAILED, Err(Refusal::KeepWhich))]
    {
        let mut bench = Bench::new(with_approval(json!({})));
        arrange(&mut bench);
        assert_eq!(bench.with(|situation| check_keep(situation, None)), wanted);
        assert_eq!(bench.with(|situation| check_keep(situation, Some(Keep::Stable))), Ok(Some(Keep::Stable)));
    }
}

#[test]
fn a_choice_is_forgotten_if_the_deletion_did_not_happen() {
    let mut bench = Bench::new(with_approval(json!({})));
    Arc::make_mut(&mut bench.canary().rollouts[1]).progress.commands.keep = Some(Keep::New);
    assert_eq!((bench.reason(), bench.newest().commands.keep), ("AwaitingApproval", None));
}

#[test]
fn marks_that_nothing_stands_behind_are_swept_and_a_pause_is_reported() {
    let plain = || deployment("web", "v1", 10);
    let labelled = || Observation { plan: Some("web".to_owned()), ..plain() };
    let held = || Observation { hold: Some(Hold::Tranche), ..labelled() };
    let claimed = || Observation { claim: Some("plan".to_owned()), ..plain() };
    let awaiting = || Some(Topic::AwaitingPlan("web".to_owned()));
    // The workload, whether its marks are in use, whether it is swept, and the notice.
    for (row, (seen, is_in_use, is_swept, topic)) in [
        (plain(), false, false, None),
        (labelled(), false, true, None),
        (claimed(), false, true, None),
        (claimed(), true, false, None),
        (held(), true, false, None),
        (held(), false, true, Some(Topic::LeftPaused)),
        (Observation { plan_label_foreign: true, ..held() }, false, false, awaiting()),
        (Observation { from_backup: true, ..held() }, false, false, awaiting()),
    ]
    .into_iter()
    .enumerate()
    {
        let swept = sweep(&seen, is_in_use, is_in_use);
        assert_eq!((swept.goal.is_some(), swept.notice.map(|it| it.topic)), (is_swept, topic), "row {row}");
        assert_eq!(uninstall(&seen).goal.is_some(), row > 0, "row {row}");
    }
}
