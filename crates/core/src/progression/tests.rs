use std::time::Duration;

use serde_json::json;

use super::*;
use crate::{
    checks::Task,
    rollout::{Command, Phase},
    workload::{Hold, Pods, RevisionPods},
};

/// A plan on virtual time. It stores what decisions record, as the scheduler would.
struct Bench {
    plan: Plan,
    rollouts: Vec<Arc<Rollout>>,
    seen: Observation,
    observed_since: Timestamp,
    now: Timestamp,
    pods: Vec<Arc<CheckPod>>,
    replies: BTreeMap<String, Reply>,
}

fn template(tag: &str) -> Template {
    Template::new(json!({"spec": {"containers": [{"name": "app", "image": tag}]}}))
}

impl Bench {
    /// Ten pods of v1, adopted.
    fn new(mut spec: serde_json::Value) -> Self {
        spec["workload"] = json!({"name": "web"});
        let seen = Observation {
            workload: WorkloadRef::deployment("web"),
            size: 10,
            max_surge: 2,
            current: true,
            plan: Some("web".to_owned()),
            template: template("v1").revision(),
            ..Observation::default()
        };
        let (plan, now) = (Plan::from_json(&spec).unwrap(), Timestamp::UNIX_EPOCH);
        let mut bench = Self {
            plan,
            rollouts: Vec::new(),
            seen,
            observed_since: now,
            now,
            pods: Vec::new(),
            replies: BTreeMap::new(),
        };
        bench.pods(&[("v1", 10, 10)]).settle();
        bench
    }

    fn pods(&mut self, pods: &[(&str, u32, u32)]) -> &mut Self {
        let each = |(tag, desired, available): &(&str, u32, u32)| RevisionPods {
            revision: template(tag).revision(),
            pods: Pods { desired: *desired, available: *available, ..Pods::default() },
            ..RevisionPods::default()
        };
        self.seen.revisions = pods.iter().map(each).collect();
        self
    }

    fn ship(&mut self, tag: &str) -> &mut Self {
        (self.seen.template, self.seen.hold, self.seen.paused) = (template(tag).revision(), Some(Hold::Tranche), true);
        self
    }

    fn after(&mut self, seconds: u64) -> &mut Self {
        self.now += Duration::from_secs(seconds);
        self
    }

    fn steer(&mut self, command: &Command) -> &mut Self {
        let act = Act { user: "tester".to_owned(), time: self.now, reason: None };
        let newest = Arc::make_mut(self.rollouts.last_mut().unwrap());
        newest.progress = newest.steer(command, act, false).unwrap();
        self
    }

    fn with<T>(&self, read: impl FnOnce(&Situation) -> T) -> T {
        read(&Situation {
            namespace: "shop",
            pods: &self.pods,
            replies: &self.replies,
            deployers: &DeployerDefaults::default(),
            name: "web",
            stored: Some(Stored { uid: "plan", plan: Ok(&self.plan) }),
            history: History(&self.rollouts),
            workloads: &[Arc::new(self.seen.clone())],
            rival: None,
            hold_installed: true,
            observed_since: self.observed_since,
            now: self.now,
        })
    }

    fn settle(&mut self) -> Decision {
        for _ in 0..20 {
            match self.with(decide) {
                Decision { record: Some((number, progress)), .. } => {
                    Arc::make_mut(&mut self.rollouts[number as usize - 1]).progress = progress;
                }
                Decision { then: Some(Action::Start(start)), .. } => {
                    let wanted =
                        ["v1", "v2", "v3"].map(template).into_iter().find(|it| it.revision() == start.revision);
                    let spec = start.into_spec(wanted.unwrap(), None);
                    self.rollouts
                        .push(Rollout::new(String::new(), self.now, spec, Progress::default()).unwrap().into());
                }
                decision => return decision,
            }
        }
        panic!("decisions do not settle");
    }

    fn reason(&mut self) -> &'static str {
        self.settle().waiting.map_or("Ready", |waiting| waiting.reason())
    }

    fn newest(&self) -> &Progress {
        &self.rollouts.last().unwrap().progress
    }
}

#[test]
fn a_six_hour_wait_wakes_at_its_end_and_no_deadline_runs_meanwhile() {
    let mut bench = Bench::new(json!({"batches": [{"to": 2, "after": [{"wait": "6h"}]}]}));
    let waiting = bench.ship("v2").pods(&[("v1", 10, 10), ("v2", 2, 2)]).settle();
    assert_eq!(waiting.wake, Some(bench.now + Duration::from_secs(6 * 3600)));
    assert_eq!(bench.after(6 * 3600 - 1).reason(), "AwaitingTime");
    assert_eq!(bench.after(1).reason(), "BatchInProgress");
}

#[test]
fn the_deadline_starts_afresh_at_progress_and_on_resume_but_not_on_scaling() {
    let mut bench = Bench::new(json!({"progressDeadline": "10s"}));
    bench.ship("v2").pods(&[("v1", 10, 10), ("v2", 2, 0)]).settle();
    assert_eq!(bench.after(9).pods(&[("v1", 10, 10), ("v2", 2, 1)]).reason(), "BatchInProgress");
    assert_eq!(bench.after(9).steer(&Command::Pause).reason(), "Paused");
    assert_eq!(bench.after(60).steer(&Command::Resume).reason(), "BatchInProgress");
    bench.after(9).seen.size = 11;
    assert_eq!(bench.reason(), "BatchInProgress");
    bench.after(1).settle();
    assert_eq!(bench.newest().reason, Some(Outcome::ProgressDeadlineExceeded));
}

#[test]
fn our_own_outage_does_not_count_toward_the_deadline() {
    let mut bench = Bench::new(json!({"progressDeadline": "10s"}));
    bench.ship("v2").settle();
    bench.observed_since = bench.after(3600).now;
    assert_eq!(bench.reason(), "BatchInProgress");
}

#[test]
fn a_selector_that_matches_everything_is_refused_with_a_warning() {
    let mut bench = Bench::new(json!({}));
    bench.ship("v2").seen.selects_all = true;
    let Decision { waiting, goal, then, .. } = bench.settle();
    let waiting = waiting.unwrap();
    assert_eq!((waiting.reason(), waiting.is_warning(), goal, then), ("SelectingAll", true, None, None));
}

#[test]
fn a_rollout_past_its_last_gate_is_complete_even_if_the_template_moves_on() {
    let mut bench = Bench::new(json!({}));
    assert_eq!(bench.ship("v2").pods(&[("v2", 10, 10)]).reason(), "Preparing");
    bench.ship("v3").settle();
    assert_eq!(bench.rollouts[1].progress.phase, Phase::Complete);
    assert_eq!(bench.rollouts[2].target.replaces, Some(template("v2").revision()));
}

#[test]
fn counts_that_are_not_current_pass_no_batch() {
    let mut bench = Bench::new(json!({}));
    bench.ship("v2").pods(&[("v2", 10, 10)]).seen.current = false;
    assert_eq!(bench.reason(), "BatchInProgress");
}

#[test]
fn an_earlier_success_is_not_taken_for_a_release_that_is_on_its_way() {
    let mut bench = Bench::new(json!({}));
    let found = |bench: &Bench, tag: &str| {
        bench.with(|situation| match find_release(situation, None, &[("app".to_owned(), tag.to_owned())].into()) {
            Release::Found(rollout) => Some(rollout.number),
            Release::NotYet | Release::Never(_) => None,
        })
    };
    assert_eq!((found(&bench, "v1"), found(&bench, "v2")), (Some(1), None));
    bench.ship("v2").settle();
    assert_eq!((found(&bench, "v1"), found(&bench, "v2")), (None, Some(2)));
    bench.ship("v3").settle();
    assert_eq!((found(&bench, "v2"), found(&bench, "v3")), (Some(2), Some(3)));
}

#[test]
fn a_pod_that_keeps_being_refused_is_reported_twice_and_still_tried() {
    let mut bench = Bench::new(json!({"before": [{"pod": {}}]}));
    let id = bench.ship("v2").settle().calls.remove(0).id;
    let mut refuse = |failures: u32| {
        bench.replies = [(id.clone(), Reply::Struggling { cause: "exceeded quota".to_owned(), failures })].into();
        assert_eq!(bench.settle().calls[0].id, id);
        bench.newest().milestones.iter().filter(|it| it.warning).map(|it| it.reason.clone()).collect::<Vec<_>>()
    };
    assert_eq!((refuse(1), refuse(14)), (vec!["FailedCreate".to_owned()], vec!["FailedCreate".to_owned()]));
    assert_eq!((refuse(15), refuse(16).len()), (vec!["FailedCreate".to_owned(), "FailedRetry".to_owned()], 2));
    assert_eq!(bench.after(599).reason(), "AwaitingPod");
    bench.after(1).settle();
    assert_eq!(bench.newest().reason, Some(Outcome::GateFailed));
}

#[test]
fn a_pod_starts_only_once_recorded_and_a_lagging_watch_does_not_fail_it() {
    let mut bench = Bench::new(json!({"before": [{"pod": {}}]}));
    bench.ship("v2").settle();
    let id = ObjectId { name: "web-2-before-1".to_owned(), uid: "pod".to_owned() };
    let pod =
        CheckPod { id: id.clone(), rollout_uid: Some(String::new()), gated: true, alive: true, ..CheckPod::default() };
    bench.pods = vec![pod.into()];
    let first = bench.with(decide);
    assert!(first.record.is_some() && first.calls.is_empty());
    assert_eq!(bench.settle().calls[0].task, Task::StartPod(id.clone()));

    bench.pods.clear();
    let call = bench.settle().calls.remove(0);
    assert_eq!((call.task, bench.reason()), (Task::FindPod(id), "AwaitingPod"));
    bench.replies = [(call.id, Reply::Missing)].into();
    bench.settle();
    assert_eq!(bench.newest().reason, Some(Outcome::GateFailed));
}

#[test]
fn a_webhook_that_answers_during_a_pause_is_not_called_again() {
    let mut bench = Bench::new(json!({"before": [{"webhook": {"url": "http://ci.example"}}]}));
    let calls = bench.ship("v2").settle().calls;
    assert_eq!((calls.len(), bench.steer(&Command::Pause).settle().calls), (1, calls.clone()));
    bench.replies = [(calls[0].id.clone(), Reply::Status(200))].into();
    assert_eq!(bench.steer(&Command::Resume).reason(), "BatchInProgress");
}

#[test]
fn only_progress_between_ungated_batches_may_be_stored_late() {
    let mut bench = Bench::new(json!({"batches": [{"to": 2}, {"to": 4, "after": [{"wait": "0s"}]}, {"to": 6}]}));
    bench.ship("v2").settle();
    let mut may_wait = |new: u32| {
        let (_, progress) = bench.pods(&[("v1", 10 - new, 10 - new), ("v2", new, new)]).with(decide).record.unwrap();
        let can_defer = bench.rollouts[1].can_defer(&progress);
        bench.settle();
        can_defer
    };
    assert_eq!([2, 4, 6, 10].map(&mut may_wait), [true, false, true, false]);
}
