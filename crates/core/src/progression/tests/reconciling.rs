//! The order of a decision's effects.

use std::sync::Arc;

use futures::FutureExt;
use serde_json::json;

use super::bench::{Bench, Edit, template, with_approval};
use crate::{
    checks::Call,
    drivers::Next,
    goal::Goal,
    notice::Notice,
    reconcile::{
        Port, Reconciler,
        Then::{self, DecideAgain, Rest},
        View,
    },
    rollout::{Keep, Progress, Rollout, RolloutSpec},
    waiting::Waiting,
    workload::{Revision, Version, WorkloadRef},
};

/// Notes each effect, and answers every goal alike.
struct Log(Vec<&'static str>, Next<()>);

impl Log {
    fn note<T>(&mut self, effect: &'static str, result: T) -> Result<T, ()> {
        self.0.push(effect);
        Ok(result)
    }
}

impl Port for Log {
    type Error = ();

    async fn reread(&mut self) -> Result<(), ()> {
        self.note("reread", ())
    }

    async fn has_plan(&mut self, _: &str) -> Result<bool, ()> {
        self.note("look", false)
    }

    async fn record(&mut self, _: &Rollout, _: &Progress) -> Result<(), ()> {
        self.note("record", ())
    }

    fn defer(&mut self, _: &Rollout, _: &Progress) {
        self.0.push("defer");
    }

    fn keep_calls(&mut self, _: &[Call]) {
        self.0.push("calls");
    }

    fn post(&mut self, _: &Notice) {
        self.0.push("post");
    }

    async fn step(&mut self, _: &Goal) -> Result<Next<()>, ()> {
        self.note("step", self.1.clone())
    }

    async fn read_version(&mut self, _: &WorkloadRef, revision: &Revision) -> Result<Version, ()> {
        self.note("read", Version { revision: revision.clone(), template: Some(template("v2")) })
    }

    async fn create(&mut self, _: RolloutSpec) -> Result<(), ()> {
        self.note("create", ())
    }

    async fn prune(&mut self, _: &str) -> Result<(), ()> {
        self.note("prune", ())
    }
}

fn act(reconciler: &mut Reconciler, view: &View, answer: Next<()>) -> (String, Then) {
    let mut log = Log(Vec::new(), answer);
    let then = reconciler.act(&mut log, view, &view.decide()).now_or_never().unwrap().unwrap();
    (log.0.join(" "), then)
}

const AT_GATE: Edit = |it| _ = it.canary();
const BATCH_DONE: Edit = |it| {
    it.ship("v2").settle();
    it.pods(&[("v1", 8, 8), ("v2", 2, 2)]);
};
const DELETED: Edit = |it| it.is_plan_deleted = true;
const DELETED_UNSEEN: Edit = |it| Arc::make_mut(&mut it.canary().rollouts[1]).progress.commands.keep = Some(Keep::New);

#[test]
fn a_record_comes_alone_and_nothing_follows_a_goal_that_is_not_reached() {
    for (arrange, answer, effects, then) in [
        (BATCH_DONE, Next::Arrived, "record", DecideAgain),
        (AT_GATE, Next::Write(()), "calls step", DecideAgain),
        (AT_GATE, Next::Arrived, "calls step", Rest),
        (DELETED_UNSEEN, Next::Arrived, "look", DecideAgain),
        (DELETED, Next::Write(()), "calls step", DecideAgain),
        (DELETED, Next::Wait, "calls step", Rest),
        (DELETED, Next::Arrived, "calls step prune", DecideAgain),
    ] {
        let mut bench = Bench::new(with_approval(json!({})));
        arrange(&mut bench);
        let done = bench.with(|situation| {
            act(&mut Reconciler::default(), &View { situation: *situation, outage: None, may_be_behind: false }, answer)
        });
        assert_eq!(done, (effects.to_owned(), then));
    }
}

#[test]
fn a_view_that_may_be_behind_is_read_afresh_unless_the_plan_is_at_rest_or_blind() {
    let (blind, at_rest): (_, Edit) = (Some(&Waiting::ExecutorUnavailable), |_| {});
    for (arrange, outage, effects) in [
        (at_rest, None, "calls"),
        (AT_GATE, None, "reread"),
        (BATCH_DONE, None, "reread"),
        (DELETED, None, "reread"),
        (AT_GATE, blind, ""),
    ] {
        let mut bench = Bench::new(with_approval(json!({})));
        arrange(&mut bench);
        let (done, _) = bench.with(|situation| {
            act(&mut Reconciler::default(), &View { situation: *situation, outage, may_be_behind: true }, Next::Arrived)
        });
        assert_eq!(done, effects);
    }
}

#[test]
fn a_rollout_is_created_only_if_it_is_still_wanted_once_its_template_has_been_read() {
    for (tags, effects) in [
        (["v2", "v2"], ["calls read", "calls create"]),
        (["v2", "v3"], ["calls read", "calls read"]),
        (["v2", "v1"], ["calls read", "calls step"]),
    ] {
        let (mut bench, mut reconciler) = (Bench::new(json!({})), Reconciler::default());
        let done = tags.map(|tag| {
            bench.ship(tag).with(|situation| {
                act(&mut reconciler, &View { situation: *situation, outage: None, may_be_behind: false }, Next::Arrived)
                    .0
            })
        });
        assert_eq!(done, effects, "{tags:?}");
    }
}
