//! A plan on virtual time. It stores what decisions record, as the scheduler would.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    checks::{CheckPod, DeployerDefaults, Reply},
    goal::{Afterwards, Change, Intent},
    plan::Plan,
    policy::Rules,
    progression::{Action, Draft, Entrant, Situation, Start, Stored, draft},
    rollout::{Act, Command, History, Progress, Refusal, Rollout},
    workload::{Hold, ObjectId, Observation, Pods, RevisionPods, Stillness, Template, WorkloadRef},
};

pub(super) struct Bench {
    pub(super) plan: Plan,
    pub(super) rules: Rules,
    pub(super) is_plan_deleted: bool,
    pub(super) rollouts: Vec<Arc<Rollout>>,
    pub(super) seen: Observation,
    /// Any other workloads.
    pub(super) others: Vec<Observation>,
    pub(super) hold_installed: bool,
    pub(super) observed_since: Timestamp,
    pub(super) stillness: Stillness,
    pub(super) now: Timestamp,
    pub(super) pods: Vec<Arc<CheckPod>>,
    pub(super) replies: BTreeMap<String, Reply>,
}

/// A row's change to the bench.
pub(super) type Edit = fn(&mut Bench);

/// A second word in the tag changes a setting, and not the image.
pub(super) fn template(tag: &str) -> Template {
    Template::new(match tag.split_once(' ') {
        Some((image, "marked")) => {
            let env = json!([{"name": "STAKATER_DB_SECRET", "value": "5f2"}]);
            json!({"spec": {"containers": [{"name": "app", "image": image, "env": env}]}})
        }
        Some((image, setting)) => json!({"spec": {"containers": [{"name": "app", "image": image, "args": [setting]}]}}),
        None => json!({"spec": {"containers": [{"name": "app", "image": tag}]}}),
    })
}

/// Each revision's tag, its pods, and those of them that are available.
pub(super) fn revisions(pods: &[(&str, u32, u32)]) -> Vec<RevisionPods> {
    let each = |(tag, desired, available): &(&str, u32, u32)| RevisionPods {
        revision: template(tag).revision(),
        pods: Pods { desired: *desired, available: *available, ..Pods::default() },
        ..RevisionPods::default()
    };
    pods.iter().map(each).collect()
}

/// A Deployment with every pod on `tag`.
pub(super) fn deployment(name: &str, tag: &str, size: u32) -> Observation {
    Observation {
        workload: WorkloadRef::deployment(name),
        uid: name.to_owned(),
        size,
        max_surge: 2,
        current: true,
        template: template(tag).revision(),
        revisions: revisions(&[(tag, size, size)]),
        ..Observation::default()
    }
}

fn in_short(change: Change) -> String {
    let (workload, intent) = match change {
        Change::Workload(workload, intent) => (workload, intent),
        Change::Config(workload, chore) => return format!("{}: {chore:?}", workload.name),
        Change::Traffic(steering, steer) => return format!("{}: {steer:?}", steering.traffic.service),
    };
    let intent = match intent {
        Intent::Split(split) if split.new.start() == split.new.end() => {
            format!("{} old, {} new", split.old, split.new.end())
        }
        Intent::Split(split) => format!("{} old, {:?} new", split.old, split.new),
        Intent::Transfer(transfer) => format!("{} old, {} new", transfer.old, transfer.new),
        Intent::HandBack(it) if it.afterwards == Afterwards::Stay => "hand back".to_owned(),
        Intent::HandBack(_) => "hand back and leave".to_owned(),
        Intent::Point => "point".to_owned(),
        Intent::Manage => "manage".to_owned(),
        Intent::Restore { .. } => "restore".to_owned(),
        Intent::Detach { .. } => "detach".to_owned(),
        Intent::Abandon { .. } => "abandon".to_owned(),
        Intent::Claim { .. } => "claim".to_owned(),
        Intent::Unclaim => "unclaim".to_owned(),
        Intent::ClearTop { .. } => "clear the top".to_owned(),
    };
    format!("{}: {intent}", workload.name)
}

/// A plan that stops for an approval at two pods.
pub(super) fn with_approval(mut spec: Value) -> Value {
    spec["batches"] = json!([{"to": 2, "after": [{"approval": {}}]}]);
    spec
}

impl Bench {
    /// Ten pods of v1, adopted.
    pub(super) fn new(spec: Value) -> Self {
        let mut bench = Self::unadopted(spec);
        bench.settle();
        bench
    }

    /// Ten pods of v1, with the plan's label and no rollout.
    pub(super) fn unadopted(mut spec: Value) -> Self {
        if spec["workloads"].is_null() {
            spec["workload"] = json!({"name": "web"});
        }
        Self {
            plan: Plan::from_json(&spec).unwrap(),
            rules: Rules::default(),
            is_plan_deleted: false,
            rollouts: Vec::new(),
            seen: Observation { plan: Some("web".to_owned()), ..deployment("web", "v1", 10) },
            others: Vec::new(),
            hold_installed: true,
            observed_since: Timestamp::UNIX_EPOCH,
            stillness: Stillness::LONG,
            now: Timestamp::UNIX_EPOCH,
            pods: Vec::new(),
            replies: BTreeMap::new(),
        }
    }

    pub(super) fn pods(&mut self, pods: &[(&str, u32, u32)]) -> &mut Self {
        self.seen.revisions = revisions(pods);
        self
    }

    pub(super) fn ship(&mut self, tag: &str) -> &mut Self {
        (self.seen.template, self.seen.hold, self.seen.paused) = (template(tag).revision(), Some(Hold::Tranche), true);
        self
    }

    /// What the driver does once a goal says to hand the workload back.
    pub(super) fn hand_back(&mut self) -> &mut Self {
        (self.seen.hold, self.seen.paused) = (None, false);
        self
    }

    pub(super) fn after(&mut self, seconds: u64) -> &mut Self {
        self.now += Duration::from_secs(seconds);
        self
    }

    pub(super) fn try_steer(&mut self, command: &Command) -> Result<(), Refusal> {
        let act = Act { user: "tester".to_owned(), time: self.now, reason: None };
        let newest = Arc::make_mut(self.rollouts.last_mut().unwrap());
        newest.steer(command, act, self.plan.is_paused).map(|progress| newest.progress = progress)
    }

    pub(super) fn steer(&mut self, command: &Command) -> &mut Self {
        self.try_steer(command).unwrap();
        self
    }

    pub(super) fn with<T>(&self, read: impl FnOnce(&Situation) -> T) -> T {
        let workloads: Vec<_> = [&self.seen].into_iter().chain(&self.others).cloned().map(Arc::new).collect();
        read(&Situation {
            namespace: "shop",
            pods: &self.pods,
            replies: &self.replies,
            deployers: &DeployerDefaults::default(),
            name: "web",
            stored: (!self.is_plan_deleted).then_some(Stored { uid: "plan", plan: Ok(&self.plan), origin: None }),
            rules: &self.rules,
            history: History(&self.rollouts),
            workloads: &workloads,
            routings: &[],
            rival: None,
            hold_installed: self.hold_installed,
            observed_since: self.observed_since,
            stillness: self.stillness,
            now: self.now,
        })
    }

    pub(super) fn create(&mut self, mut start: Start) -> &mut Self {
        for Entrant { version, .. } in start.unread() {
            let known = ["v1", "v2", "v3", "v1 tuned", "v2 tuned", "v1 marked"].map(template);
            version.template = known.into_iter().find(|it| it.revision() == version.revision);
        }
        let rollout = Rollout::new(String::new(), self.now, start.spec(None).unwrap(), Progress::default());
        self.rollouts.push(rollout.unwrap().into());
        self
    }

    pub(super) fn settle(&mut self) -> Draft {
        for _ in 0..20 {
            match self.with(draft) {
                Draft { record: Some((number, progress)), .. } => {
                    assert_eq!(serde_json::from_value::<Progress>(json!(progress)).unwrap(), progress);
                    Arc::make_mut(&mut self.rollouts[number as usize - 1]).progress = progress;
                }
                Draft { then: Some(Action::Start(start)), .. } => drop(self.create(*start)),
                draft => return draft,
            }
        }
        panic!("decisions do not settle");
    }

    pub(super) fn reason(&mut self) -> &'static str {
        self.settle().waiting.map_or("Ready", |waiting| waiting.reason())
    }

    /// Answers the calls that are being made.
    pub(super) fn read(&mut self, reply: &Reply) -> &mut Self {
        let calls = self.settle().calls;
        assert!(!calls.is_empty(), "no call is being made");
        self.replies = calls.into_iter().map(|call| (call.id, reply.clone())).collect();
        self.settle();
        self
    }

    /// What the goals ask for, in short.
    pub(super) fn asks(&mut self) -> String {
        let changes = self.settle().goals.into_iter().flat_map(|goal| goal.changes);
        changes.map(in_short).collect::<Vec<_>>().join("; ")
    }

    /// Ships v2, and has two of its pods ready beside eight old ones.
    pub(super) fn canary(&mut self) -> &mut Self {
        self.ship("v2").pods(&[("v1", 8, 8), ("v2", 2, 2)]).settle();
        self
    }

    /// Ships a version, and takes it through a plan that has no gates.
    pub(super) fn release(&mut self, tag: &str) -> &mut Self {
        self.ship(tag).pods(&[(tag, 10, 10)]).settle();
        assert_eq!(self.hand_back().reason(), "Ready");
        self
    }

    /// Has the pod that a gate asks for appear, and be recorded.
    pub(super) fn create_pod(&mut self, name: &str) -> &mut Self {
        let (id, rollout_uid) = (ObjectId { name: name.to_owned(), uid: "pod".to_owned() }, Some(String::new()));
        self.pods = vec![CheckPod { id, rollout_uid, gated: true, alive: true, ..CheckPod::default() }.into()];
        self.settle();
        self
    }

    pub(super) fn rollout(&self) -> &Rollout {
        self.rollouts.last().unwrap()
    }

    pub(super) fn newest(&self) -> &Progress {
        &self.rollout().progress
    }
}
