//! What a seed stands for: a workload, the state of its cluster, and the versions that are shipped.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use tranche_sandbox::REAL_SCHEDULER;

use crate::harness::{
    App,
    Share::{self, Count, Percent},
};

/// How long a good version may make no progress.
pub(super) const DEADLINE_SECONDS: u64 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Rolling,
    Recreate,
    OrderedSet,
    ParallelSet,
    DaemonSet,
    SurgingDaemonSet,
}

/// What limits the pods, and how many more than the size fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Room {
    Plenty,
    Quota(u32),
    Nodes(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trouble {
    None,
    /// This many old pods crash, and so does any old pod made from then on.
    Broken(u32),
    /// This many old pods are unready as the release begins, and recover a little later.
    Blinking(u32),
    DeadNode,
    /// A drain asks for a pod, under a disruption budget of one.
    Eviction,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Versions {
    Good,
    /// Its pods never become ready.
    Bad,
    BadThenGood,
}

#[derive(Debug)]
pub(super) struct Scenario {
    pub(super) seed: u64,
    pub(super) shape: Shape,
    pub(super) size: u32,
    surge: Share,
    unavailable: Share,
    min_ready_seconds: u32,
    stops_slowly: bool,
    has_batches: bool,
    pub(super) room: Room,
    pub(super) trouble: Trouble,
    pub(super) versions: Versions,
    pub(super) controllers_lag: bool,
}

fn pick<T: Copy>(rng: &mut StdRng, choices: &[T]) -> T {
    *choices.choose(rng).unwrap()
}

impl Scenario {
    pub(super) fn of(seed: u64) -> Self {
        use Shape::*;
        let rng = &mut StdRng::seed_from_u64(seed);
        let others = [Recreate, OrderedSet, ParallelSet, ParallelSet, DaemonSet, DaemonSet, SurgingDaemonSet];
        let shape = if rng.random_bool(0.55) { Rolling } else { pick(rng, &others) };
        // A StatefulSet goes one pod at a time, which shows nothing more at this size.
        let is_large = rng.random_bool(0.05) && !matches!(shape, OrderedSet | ParallelSet);
        let size: u32 = if is_large { rng.random_range(101..=125) } else { rng.random_range(1..=10) };
        let shares: &[Share] = if is_large { &[Percent(10), Percent(25)] } else { &[Count(1), Count(2), Percent(25)] };
        let (surge, unavailable) = match (shape, rng.random_range(0..10)) {
            (SurgingDaemonSet, _) => (pick(rng, shares), Count(0)),
            (DaemonSet, _) | (_, 0..2) => (Count(0), pick(rng, shares)),
            (_, 2) => (Percent(100), Count(0)),
            (_, 3..5) => (pick(rng, shares), Count(0)),
            _ => (pick(rng, shares), pick(rng, shares)),
        };
        let versions = pick(rng, &[Versions::Good, Versions::Good, Versions::Bad, Versions::BadThenGood]);
        let some = pick(rng, &[1, size.div_ceil(2), size, size]);
        let troubles = [Trouble::Broken(some), Trouble::Blinking(some), Trouble::Blinking(size), Trouble::DeadNode];
        let trouble = match rng.random_range(0..10) {
            0..4 => Trouble::None,
            4 => Trouble::Eviction,
            _ => pick(rng, &troubles),
        };
        let rooms = [Room::Plenty, Room::Plenty, Room::Quota(0), Room::Quota(1), Room::Nodes(0), Room::Nodes(1)];
        // Old pods that are ready and not yet available. A good version would take too long that way.
        let longest = if versions == Versions::Bad && shape != OrderedSet { 25 } else { 1 };
        // With its only node dead, it would have no pod to release.
        let least = if matches!(shape, DaemonSet | SurgingDaemonSet) && trouble == Trouble::DeadNode { 2 } else { 1 };
        Self {
            seed,
            shape,
            size: size.max(least),
            surge,
            unavailable,
            min_ready_seconds: pick(rng, &[0, 0, 0, longest]),
            stops_slowly: rng.random_bool(0.3),
            has_batches: rng.random_bool(0.5),
            room: pick(rng, &rooms),
            trouble,
            versions,
            controllers_lag: rng.random_bool(0.2),
        }
    }

    pub(super) fn kind(&self) -> &'static str {
        match self.shape {
            Shape::Rolling | Shape::Recreate => "Deployment",
            Shape::OrderedSet | Shape::ParallelSet => "StatefulSet",
            Shape::DaemonSet | Shape::SurgingDaemonSet => "DaemonSet",
        }
    }

    /// Its pods run on the nodes of `pool`.
    pub(super) fn workload(&self, pool: &str, tag: &str) -> Value {
        let mut app = App::new("web", self.size)
            .version(tag)
            .pods("stop-after", if self.stops_slowly { "700ms" } else { "0s" })
            .with(&["kind"], self.kind())
            .with(&["spec", "minReadySeconds"], self.min_ready_seconds)
            .with(&["spec", "template", "spec", "schedulerName"], REAL_SCHEDULER)
            .with(&["spec", "template", "spec", "terminationGracePeriodSeconds"], 2)
            .with(&["spec", "template", "spec", "nodeSelector", "pool"], pool);
        let budget =
            json!({"rollingUpdate": {"maxSurge": self.surge.json(), "maxUnavailable": self.unavailable.json()}});
        let (field, value) = match self.shape {
            Shape::Rolling => ("strategy", budget),
            Shape::Recreate => ("strategy", json!({"type": "Recreate"})),
            Shape::OrderedSet => ("podManagementPolicy", json!("OrderedReady")),
            Shape::ParallelSet => ("podManagementPolicy", json!("Parallel")),
            Shape::DaemonSet | Shape::SurgingDaemonSet => ("updateStrategy", budget),
        };
        let spec = app.0["spec"].as_object_mut().unwrap();
        spec.retain(|name, _| name != "strategy" && (name != "replicas" || self.kind() != "DaemonSet"));
        spec.insert(field.to_owned(), value);
        app.0
    }

    pub(super) fn plan(&self) -> String {
        let batches = if self.has_batches { json!([{"to": 1}, {"to": "50%"}]) } else { json!([]) };
        // With no good version to fail by mistake, there is no need to wait long.
        let seconds = if self.versions == Versions::Bad { 15 } else { DEADLINE_SECONDS };
        json!({"workload": {"kind": self.kind(), "name": "web"}, "batches": batches, "progressDeadline": format!("{seconds}s")})
            .to_string()
    }

    /// How many pods each node takes, and a further one that is added once the first pods run.
    pub(super) fn nodes(&self) -> (Vec<u32>, Option<u32>) {
        let spare = if let Room::Nodes(spare) = self.room { spare } else { 1000 };
        if self.kind() == "DaemonSet" {
            return (vec![1 + spare; self.size as usize], None);
        }
        // The first is the one that may die. With no room to spare yet, it gets as many pods in both twins.
        let first = self.size.div_ceil(3);
        (vec![first, self.size - first], Some(spare))
    }

    /// The fewest serving pods that the workload's own budget allows.
    pub(super) fn floor(&self) -> u32 {
        let unavailable = match self.shape {
            Shape::Rolling => self.unavailable.down(self.size).max((self.surge.up(self.size) == 0).into()),
            Shape::Recreate => self.size,
            Shape::OrderedSet | Shape::ParallelSet => 1,
            Shape::DaemonSet | Shape::SurgingDaemonSet => self.unavailable.up(self.size),
        };
        // Its own controller stops an unready pod once the successor exists, and so races that one's start in both twins.
        let unguarded = match (self.shape, self.trouble) {
            (Shape::SurgingDaemonSet, Trouble::Blinking(count)) => count,
            _ => 0,
        };
        self.size.saturating_sub(unavailable + unguarded)
    }
}
