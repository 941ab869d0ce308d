//! What one run is about: a workload, a plan, the faults, and what people do.

mod members;
mod policy;

use rand::{RngExt, SeedableRng, rngs::SmallRng};
use serde_json::{Value, json};
use tranche_core::{fields::Amount, plan::Order, rollout::Keep, workload::Kind};

pub(crate) use self::{
    members::{Company, MAX_MEMBERS},
    policy::POLICY,
};
use crate::model::{Millis, Shape, Tag};

pub(crate) const WAIT: Millis = 5000;
pub(crate) const POLLED_URL: &str = "http://changes.example";
pub(crate) const GOOD_READINGS: u32 = 2;
pub(crate) const READ_EVERY: Millis = 20_000;

pub(crate) const CANARY_HEADER: &str = "X-Canary";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Method {
    Rolling,
    Canary,
    BlueGreen,
    Recreate,
    IncreaseFirst,
    DecreaseFirst,
    StatefulSet,
    DaemonSet,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub method: Method,
    /// Seeds the order in which things happen.
    pub(crate) seed: u64,
    pub(crate) shape: Shape,
    pub(crate) size: u32,
    pub(crate) pod_delay: Millis,
    pub(crate) min_ready: Millis,
    /// How many pods a quota allows beyond the size.
    pub(crate) spare_room: Option<u32>,
    pub(crate) has_disruption_budget: bool,
    /// The workload is held from its creation, with this template.
    pub(crate) first_install: Option<Tag>,
    /// The running totals before the last batch. With a deployer, what it asks for.
    pub(crate) totals: Vec<Amount>,
    pub(crate) tolerates: bool,
    pub(crate) traffic: Option<Traffic>,
    pub(crate) gates: Vec<Gate>,
    /// Every gate says `when: ImageChanged`.
    pub(crate) gates_only_images: bool,
    pub(crate) has_deployer: bool,
    pub(crate) holds_failures: bool,
    pub(crate) is_test: bool,
    pub(crate) company: Company,
    /// Each release is an edit of a ConfigMap, of which the plan keeps copies.
    pub has_config: bool,
    pub has_policy: bool,
    pub(crate) faults: Vec<Fault>,
    /// Each action follows the one before by so many steps.
    pub(crate) script: Vec<(u32, Action)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Traffic {
    /// How many of the first batches run on top. It may be more than there are.
    pub(crate) on_top: usize,
    /// The weight that each batch adds, in tenths of a percent. The first may ask for a header too.
    pub(crate) step: u32,
    pub(crate) has_headers: bool,
    pub(crate) has_route: bool,
    pub(crate) settle: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gate {
    pub(crate) place: Place,
    pub(crate) check: Check,
    /// The wave that runs it, and whether that is in its id. `None` in a case's own list, and for one that runs once.
    pub(crate) wave: Option<(u32, bool)>,
    /// It is the policy's, and not the plan's.
    pub(crate) is_required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Place {
    Before,
    Between,
    AfterBatch(usize),
    During,
    After,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Check {
    Approval,
    Wait,
    Pod,
    RetriedPod,
    Webhook,
    PolledWebhook,
    Metric,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    /// A service dies just after one of its writes.
    Crash,
    /// A write lands, and its caller gets an error.
    LostReply,
    Refusal,
    /// Some watches and controllers get few turns, so they lag and skip states.
    Lag,
    /// Checks fail, or give no answer.
    BadCheck,
    /// Most writes of a ReplicaSet's status fail.
    StaleStatus,
    /// An executor that dies is followed by one that was already running, and whose watches lag.
    WarmFailover,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    /// What is done to a workload from here on is done to this member.
    TurnTo(usize),
    Release(Tag),
    /// Applies the template of the last success again.
    Revert,
    /// Applies the last released template again, as a GitOps tool would.
    Reapply,
    Scale(u32),
    KillPod(usize),
    FlapPod(usize),
    /// Every pod is unready for a while.
    FlapAll,
    /// It stays unready until it is replaced.
    BreakPod(usize),
    FreezeControllers,
    /// The source of metrics gives no answer for a while.
    BlindMetrics,
    /// A later action creates it again.
    DeleteWorkload {
        is_orphaning: bool,
    },
    /// With the plan's label in its manifest, it is held.
    CreateWorkload {
        is_labelled: bool,
    },
    /// Everything is lost, and then restored from a backup in a random order.
    Restore {
        has_statuses: bool,
    },
    KillCheckPod,
    /// Approves the gate last seen, by an operator who may not have noticed a newer rollout.
    Approve,
    Pause,
    Resume,
    Promote,
    Override,
    Freeze(bool),
    /// Other plans take every turn that the cap allows, or give them back.
    Crowd(bool),
    Abort,
    Retry,
    Undo,
    Restart,
    PausePlan(bool),
    PauseWorkload(bool),
    /// With no choice, it is `kubectl delete`.
    DeletePlan(Option<Keep>),
    KillScheduler,
    KillExecutor,
    /// Another scheduler takes the Lease, and the first goes on for a while.
    Depose,
}

fn pick<T: Copy>(rng: &mut SmallRng, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())]
}

impl Case {
    pub fn of(seed: u64) -> Self {
        use {Amount::*, Method::*};
        let rng = &mut SmallRng::seed_from_u64(seed);
        let method = pick(
            rng,
            &[Rolling, Rolling, Rolling, Rolling, Recreate, IncreaseFirst, DecreaseFirst, StatefulSet, DaemonSet],
        );
        let method = if seed % 7 == 4 { pick(rng, &[Canary, Canary, BlueGreen]) } else { method };
        let surge = pick(rng, &[Count(0), Count(1), Count(1), Count(2), Count(4), Percent(25), Percent(50)]);
        let shape = Shape {
            kind: match method {
                StatefulSet => Kind::StatefulSet,
                DaemonSet => Kind::DaemonSet,
                _ => Kind::Deployment,
            },
            surge,
            unavailable: pick(rng, &[Count(0), Count(0), Count(0), Count(1), Count(2), Percent(25)]),
            recreates: method == Recreate,
            keeps_sets: rng.random_bool(0.75),
            is_ordered: rng.random_bool(0.5),
        };
        let totals = [Count(1), Percent(rng.random_range(10..50)), Percent(rng.random_range(50..100))];
        let faults = [
            Fault::Crash,
            Fault::LostReply,
            Fault::Refusal,
            Fault::Lag,
            Fault::BadCheck,
            Fault::StaleStatus,
            Fault::WarmFailover,
        ];
        let (is_deployment, is_pair) = (
            matches!(method, Rolling | Recreate | Canary | BlueGreen),
            matches!(method, IncreaseFirst | DecreaseFirst),
        );
        let mut case = Self {
            method,
            seed,
            shape,
            size: match rng.random_range(0..500) {
                0 => rng.random_range(101..=120),
                1..10 => rng.random_range(11..=40),
                _ => rng.random_range(1..=10),
            },
            min_ready: pick(rng, &[0, 0, 0, 0, 1500, 20_000]),
            spare_room: pick(rng, &[None, None, None, Some(0), Some(1)]).filter(|_| !is_pair),
            has_disruption_budget: rng.random_bool(0.25),
            first_install: Some(pick(rng, &[Tag(0), Tag(0), Tag(Tag::BROKEN)]))
                .filter(|_| is_deployment && rng.random_bool(0.06)),
            pod_delay: pick(rng, &[0, 0, 200, 3000]),
            totals: totals.into_iter().filter(|_| rng.random_bool(0.5)).collect(),
            tolerates: rng.random_bool(0.15),
            traffic: None,
            gates: Vec::new(),
            gates_only_images: rng.random_bool(0.2),
            has_deployer: rng.random_bool(0.08),
            holds_failures: rng.random_bool(0.2),
            is_test: rng.random_bool(0.05),
            company: Company::default(),
            has_config: false,
            has_policy: false,
            faults: faults.into_iter().filter(|_| rng.random_bool(0.5)).collect(),
            script: Vec::new(),
        };
        if matches!(method, Canary | BlueGreen) {
            case.add_traffic(rng);
        }
        case.add_gates(rng);
        case.add_script(rng);
        if seed % 11 == 2 && !is_pair {
            case.add_members(rng);
        }
        if seed % 13 == 5 && !is_pair {
            case.add_config();
        }
        if seed % 17 == 3 {
            case.add_policy(rng);
        }
        case
    }

    fn add_config(&mut self) {
        (self.has_config, self.first_install, self.gates_only_images) = (true, None, false);
        self.company.others.iter_mut().for_each(|other| other.is_new = false);
        // Each edit may take one of the few tags that stand for markers.
        let mut edits = 0;
        self.script.retain(|(_, action)| {
            let is_edit = matches!(action, Action::Release(_) | Action::Revert | Action::Reapply);
            edits += usize::from(is_edit);
            !is_edit || edits < Tag::CONFIGURED.len() - 4
        });
    }

    /// The version that runs before any release.
    pub(crate) fn first_tag(&self) -> Tag {
        Tag(if self.has_config { Tag::CONFIGURED.start } else { 0 })
    }

    fn add_traffic(&mut self, rng: &mut SmallRng) {
        let is_canary = self.method == Method::Canary;
        self.has_deployer = false;
        // With less room than that, nothing could run on top.
        self.spare_room = self.spare_room.map(|spare| pick(rng, &[spare, self.size]));
        self.traffic = Some(Traffic {
            on_top: if is_canary { pick(rng, &[1, 1, 2, 4]) } else { usize::MAX },
            step: if is_canary { pick(rng, &[0, 1, 100, 250]) } else { 0 },
            has_headers: is_canary && rng.random_bool(0.3),
            has_route: is_canary || rng.random_bool(0.5),
            settle: pick(rng, &[200, 5000, 30_000]),
        });
    }

    fn add_gates(&mut self, rng: &mut SmallRng) {
        use Check::*;
        let after_batches =
            (1..=self.totals.len()).filter(|_| !self.has_deployer).map(|it| (Place::AfterBatch(it), 0.5));
        let between = (Place::Between, if self.shape.recreates { 0.5 } else { 0.0 });
        for (place, chance) in [(Place::Before, 0.2), between, (Place::After, 0.25)].into_iter().chain(after_batches) {
            let check =
                pick(rng, &[Approval, Approval, Approval, Wait, Pod, RetriedPod, Webhook, PolledWebhook, Metric]);
            self.gates.extend(rng.random_bool(chance).then_some(Gate { place, check, wave: None, is_required: false }));
        }
        self.gates.extend(rng.random_bool(0.15).then_some(Gate {
            place: Place::During,
            check: Metric,
            wave: None,
            is_required: false,
        }));
    }

    fn add_script(&mut self, rng: &mut SmallRng) {
        use Action::*;
        for number in 1..=rng.random_range(2..=16) {
            let tag = Tag(number + pick(rng, &[0, 0, 0, 0, 0, 0, Tag::BROKEN, Tag::CRASHING]));
            let action = match rng.random_range(0..24) {
                _ if number == 1 => Release(tag),
                0..5 if self.order().is_none() => Release(tag),
                5..8 if self.order().is_none() => Scale(rng.random_range(0..=self.size.max(10))),
                8..11 => Approve,
                11 => Abort,
                12 => KillPod(rng.random_range(0..20)),
                13 => pick(rng, &[KillCheckPod, FlapPod(0), FlapPod(7)]),
                14 => pick(rng, &[KillScheduler, KillExecutor, Depose, Depose]),
                15 => pick(rng, &[Pause, Resume, Promote]),
                16 => pick(rng, &[Revert, Reapply, Undo]),
                17 => pick(rng, &[PausePlan(true), PausePlan(false), PauseWorkload(true), PauseWorkload(false)]),
                18 => pick(rng, &[FlapAll, FlapAll, BreakPod(0), BreakPod(5)]),
                19 => pick(rng, &[FreezeControllers, BlindMetrics]),
                20..22 => Restart,
                _ => pick(rng, &[Retry, Abort, Undo, Approve]),
            };
            let longest = pick(rng, &[5, 40, 150, 400]);
            self.script.push((rng.random_range(0..longest), action));
        }
        let (at, gap) = (rng.random_range(1..=self.script.len()), rng.random_range(0..150));
        match rng.random_range(0..100) {
            0..10 if self.order().is_none() => {
                self.script.insert(at, (gap, Restore { has_statuses: rng.random_bool(0.3) }))
            }
            10..16 if self.order().is_none() && !self.shape.kind.owns_pods() => {
                let again = (rng.random_range(0..60), CreateWorkload { is_labelled: rng.random_bool(0.5) });
                self.script.splice(at..at, [(gap, DeleteWorkload { is_orphaning: rng.random_bool(0.5) }), again]);
            }
            _ => {}
        }
        if rng.random_bool(0.25) {
            let keep = pick(rng, &[None, None, Some(Keep::Stable), Some(Keep::New)]);
            self.script.push((rng.random_range(0..100), DeletePlan(keep)));
        }
    }

    /// `None` unless it is a pair.
    pub(crate) fn order(&self) -> Option<Order> {
        match self.method {
            Method::IncreaseFirst => Some(Order::IncreaseFirst),
            Method::DecreaseFirst => Some(Order::DecreaseFirst),
            _ => None,
        }
    }

    fn gate_specs(&self, place: Place, are_required: bool) -> Vec<Value> {
        let chosen = self.gates.iter().filter(|gate| gate.place == place && gate.is_required == are_required);
        // Behind a weight of 0%, a comparison would begin at a later batch than the checker's metric.
        let has_requests = self.method != Method::Canary || self.traffic.is_some_and(|traffic| traffic.step > 0);
        let follows_pods = !matches!(place, Place::Before | Place::Between);
        let compares = self.seed.is_multiple_of(3) && !self.has_members() && has_requests && follows_pods;
        let spec = |gate: &Gate| if gate.check == Check::Metric && compares { comparison() } else { gate.check.spec() };
        let mut specs: Vec<Value> = chosen.map(spec).collect();
        if self.gates_only_images && place != Place::During {
            specs.iter_mut().for_each(|spec| spec["when"] = json!("ImageChanged"));
        }
        specs
    }

    pub(crate) fn plan(&self, is_paused: bool) -> Value {
        let gates = |place: Place| self.gate_specs(place, false);
        let batch = |(index, to): (usize, &Amount)| json!({"to": to, "tolerate": u32::from(self.tolerates), "after": gates(Place::AfterBatch(index + 1))});
        let mut plan = json!({
            "workload": {"kind": self.shape.kind.to_string(), "name": "web"},
            "before": gates(Place::Before), "during": gates(Place::During), "after": gates(Place::After),
            "onFailure": if self.holds_failures && !self.is_test { "Hold" } else { "Revert" },
            "progressDeadline": "2m", "historyLimit": 2, "paused": is_paused, "test": self.is_test,
        });
        if self.has_deployer {
            plan["deployer"] = json!({"image": "deployer"});
        } else {
            plan["batches"] = self.totals.iter().enumerate().map(batch).chain([json!({"to": "100%"})]).collect();
        }
        if let Some(traffic) = self.traffic {
            self.add_traffic_to(&mut plan, traffic);
        }
        match self.order() {
            Some(order) => plan["strategy"] = json!({"pair": {"source": "old", "order": order}}),
            None if self.shape.recreates => plan["strategy"] = json!({"recreate": {"between": gates(Place::Between)}}),
            None => {}
        }
        if self.has_config {
            plan["config"] = json!({"configMaps": "Versioned"});
        }
        self.company.add_to(&mut plan);
        plan
    }

    fn add_traffic_to(&self, plan: &mut Value, Traffic { on_top, step, has_headers, has_route, settle }: Traffic) {
        let routes = Vec::from_iter(has_route.then(|| json!({"name": "web"})));
        plan["traffic"] = json!({"service": "web", "routes": routes, "settle": format!("{settle}ms")});
        if self.method == Method::BlueGreen {
            plan["strategy"] = json!({"blueGreen": {"keepOld": "1m"}});
            return;
        }
        for (number, batch) in (1..).zip(plan["batches"].as_array_mut().into_iter().flatten()).take(on_top) {
            let headers =
                Vec::from_iter((has_headers && number == 1).then(|| json!({"name": CANARY_HEADER, "value": "yes"})));
            batch["traffic"] = json!({"weight": format!("{}%", f64::from(step * number) / 10.0), "headers": headers});
        }
    }

    /// The new pods once this many batches are done, worked out apart from the product's arithmetic.
    pub(crate) fn goal(&self, done: usize, size: u32) -> u32 {
        let Some(totals) = self.totals.get(..done) else { return size };
        let can_surge = self.order().map_or(self.shape.budget(size).0 > 0, |order| order == Order::IncreaseFirst);
        let is_on_top = self.traffic.is_some_and(|traffic| done <= traffic.on_top);
        let most = if is_on_top || size == 1 && can_surge { size } else { size.saturating_sub(1) };
        totals.iter().map(|total| total.of(size)).max().unwrap_or(0).min(most)
    }
}

/// To the checker it is a metric: it may pass only on good readings, and nothing goes on while it is blind.
fn comparison() -> Value {
    json!({"compare": {
        "address": "http://metrics.example", "bad": r#"errors{pod=~"${pods}"}"#, "total": r#"requests{pod=~"${pods}"}"#,
        "every": format!("{READ_EVERY}ms"), "initialDelay": "0s", "lag": "0s", "timeout": "4m",
    }})
}

impl Check {
    fn spec(self) -> Value {
        match self {
            Self::Approval => json!({"approval": {}}),
            Self::Wait => json!({"wait": format!("{WAIT}ms")}),
            Self::Pod => json!({"pod": {}}),
            Self::RetriedPod => json!({"pod": {"onFailure": "Retry"}}),
            Self::Webhook => json!({"webhook": {"url": "http://ci.example", "retries": 2}}),
            Self::PolledWebhook => json!({"webhook": {"url": POLLED_URL, "poll": {"failStatus": [400]}}}),
            Self::Metric => json!({"metric": {
                "address": "http://metrics.example", "query": "errors", "max": 1, "count": GOOD_READINGS, "every": format!("{READ_EVERY}ms"),
            }}),
        }
    }
}

impl Gate {
    pub(crate) fn id(self) -> String {
        let own = self.id_in_its_list();
        if self.is_required { format!("policy-{POLICY}-{own}") } else { own }
    }

    fn id_in_its_list(self) -> String {
        match self.place {
            Place::Before => "before-1".to_owned(),
            Place::Between => "between-1".to_owned(),
            Place::AfterBatch(number) if let Some((wave, true)) = self.wave => {
                format!("wave-{wave}-batch-{number}-after-1")
            }
            Place::AfterBatch(number) => format!("batch-{number}-after-1"),
            Place::During => "during-1".to_owned(),
            Place::After => "after-1".to_owned(),
        }
    }

    pub(crate) fn batches_before(self) -> usize {
        match self.place {
            Place::Before | Place::Between => 0,
            Place::AfterBatch(number) => number,
            Place::During => 1,
            Place::After => usize::MAX,
        }
    }
}
