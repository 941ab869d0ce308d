//! When a rollout starts, and with what cause.

use serde_json::{Value, json};

use super::bench::{Bench, Edit, template, with_approval};
use crate::{
    progression::{Undo, retry, undo},
    rollout::{
        Cause::{self, Adoption, Install, Retry, Revert, Update},
        Command, Refusal,
    },
    workload::Hold,
};

fn causes(bench: &Bench) -> Vec<Cause> {
    bench.rollouts.iter().map(|rollout| rollout.cause).collect()
}

fn fail(bench: &mut Bench) -> &mut Bench {
    bench.canary().steer(&Command::Abort).pods(&[("v1", 10, 10)]).settle();
    bench
}

#[test]
fn a_new_plan_adopts_installs_or_waits() {
    let table: [(Edit, &str, &[Cause]); 9] = [
        (|_| {}, "Ready", &[Adoption]),
        (|it| it.seen.plan = None, "Preparing", &[]),
        (|it| (it.seen.plan, it.hold_installed) = (None, false), "HoldMissing", &[]),
        (|it| it.seen.plan = Some("other".to_owned()), "VerifyFailed", &[]),
        (|it| it.seen.workload.name = "other".to_owned(), "WorkloadMissing", &[]),
        (|it| it.seen.deleting = true, "WorkloadDeleting", &[]),
        (|it| _ = it.pods(&[("v1", 5, 5), ("v2", 5, 5)]), "WorkloadRolling", &[]),
        (|it| _ = it.ship("v2"), "BatchInProgress", &[Adoption, Update]),
        (|it| _ = it.ship("v1").pods(&[]), "BatchInProgress", &[Install]),
    ];
    for (row, (arrange, reason, started)) in table.into_iter().enumerate() {
        let mut bench = Bench::unadopted(json!({}));
        arrange(&mut bench);
        assert_eq!((bench.reason(), causes(&bench).as_slice()), (reason, started), "row {row}");
    }
}

#[test]
fn a_changed_template_starts_a_rollout_unless_something_bars_it() {
    let table: [(Value, Edit, &str, &[Cause]); 9] = [
        (json!({}), |_| {}, "BatchInProgress", &[Update]),
        (json!({"paused": true}), |_| {}, "Paused", &[Update]),
        (json!({}), |it| it.seen.hold = Some(Hold::User), "WorkloadPaused", &[Update]),
        (json!({"release": "7"}), |it| it.seen.release_token = Some("7".to_owned()), "BatchInProgress", &[Update]),
        (json!({"release": "7"}), |it| it.seen.release_token = Some("8".to_owned()), "ReleaseMismatch", &[]),
        (json!({}), |it| it.seen.overlaps = vec!["api".to_owned()], "SelectorOverlap", &[]),
        (json!({"onOverlap": "Warn"}), |it| it.seen.overlaps = vec!["api".to_owned()], "BatchInProgress", &[Update]),
        (json!({"strategy": {"rolling": {}}}), |it| it.seen.recreates = true, "VerifyFailed", &[]),
        (json!({}), |it| it.seen.altered_set = Some("web-abc".to_owned()), "VerifyFailed", &[]),
    ];
    for (row, (spec, arrange, reason, started)) in table.into_iter().enumerate() {
        let mut bench = Bench::new(spec);
        arrange(bench.ship("v2"));
        assert_eq!((bench.reason(), &causes(&bench)[1..]), (reason, started), "row {row}");
    }
}

#[test]
fn a_failed_template_does_not_start_again_by_itself() {
    let table: [(&[&str], &str, &[Cause]); 4] = [
        (&["v2"], "Reverted", &[]),
        (&["v3"], "BatchInProgress", &[Update]),
        (&["v1"], "RollingBack", &[Revert]),
        (&["v3", "v2"], "RevisionBarred", &[Update]),
    ];
    for (tags, reason, started) in table {
        let mut bench = Bench::new(with_approval(json!({})));
        fail(&mut bench);
        tags.iter().for_each(|tag| _ = bench.ship(tag).settle());
        assert_eq!((bench.reason(), &causes(&bench)[2..]), (reason, started), "{tags:?}");
    }
}

#[test]
fn a_retry_needs_a_failure_and_is_admitted_like_any_rollout() {
    let table: [(Edit, &str); 5] = [
        (|it| _ = fail(it), ""),
        (|_| {}, "nothing to retry"),
        (|it| _ = it.canary(), "web-2 is under way"),
        (|it| fail(it).plan.release_token = Some("7".to_owned()), "the plan is for release"),
        (|it| fail(it).seen.altered_set = Some("web-abc".to_owned()), "admission changed the pod template"),
    ];
    for (arrange, refusal) in table {
        let mut bench = Bench::new(with_approval(json!({})));
        arrange(&mut bench);
        match bench.with(|situation| retry(situation, situation.history.newest())) {
            Ok(start) => assert_eq!((bench.create(start).rollout().cause, refusal), (Retry, "")),
            Err(said) => assert!(!refusal.is_empty() && said.to_string().contains(refusal), "{said}"),
        }
    }
}

#[test]
fn an_undo_leads_to_a_revision_that_has_succeeded() {
    let table: [(Edit, _, _); 7] = [
        (|_| {}, None, Err(Refusal::NothingToUndo)),
        (|it| _ = it.release("v2").release("v3"), None, Ok(Some("v2"))),
        (|it| _ = it.release("v2").release("v3"), Some(1), Ok(Some("v1"))),
        (|it| _ = it.release("v2"), Some(2), Ok(None)),
        (|it| _ = it.release("v2"), Some(9), Err(Refusal::NoSuchRevision(9))),
        (|it| _ = fail(it), None, Ok(Some("v1"))),
        (|it| _ = fail(it), Some(2), Err(Refusal::NeverSucceeded("web-2".to_owned()))),
    ];
    for (row, (arrange, number, wanted)) in table.into_iter().enumerate() {
        let mut bench = Bench::new(json!({}));
        arrange(&mut bench);
        let led_to = bench.with(|situation| undo(situation, number)).map(|undo| match undo {
            Undo::Unchanged => None,
            Undo::Start(start) => Some(bench.create(*start).rollout().members.lead().template.clone()),
        });
        assert_eq!(led_to, wanted.map(|tag| tag.map(template)), "row {row}");
    }
}
