//! How often the statistics are right, on seeded traffic. docs/comparing.md has the table that this prints.

use rand::{RngExt, SeedableRng, rngs::SmallRng};
use rand_distr::{Binomial, Distribution, Poisson};

use super::{CompareSpec, evidence::Evidence};
use crate::sources::{Sides, Tally};

const READINGS: usize = 60;
const PODS: usize = 10;

/// A service of ten pods, and what happens to it.
#[derive(Clone, Copy)]
struct Scene {
    /// In each reading, over both sides.
    requests: f64,
    /// The stable pods' share of bad requests.
    rate: f64,
    /// How many times as bad the new pods are, from the reading `turns_at` on.
    ratio: f64,
    turns_at: usize,
    burst: u64,
    /// The new pods' share of the requests, at each reading.
    share: fn(usize) -> f64,
    /// How many times the usual rate both sides have, from reading 20.5 to reading 30.5.
    outage: f64,
    /// The chance that a pod restarts in a reading, and loses a part of its counts.
    restarts: f64,
}

const USUAL: Scene = Scene {
    requests: 2000.0,
    rate: 0.005,
    ratio: 1.0,
    turns_at: 0,
    burst: 1,
    share: |reading| [0.1, 0.25, 0.5][(reading / 20).min(2)],
    outage: 1.0,
    restarts: 0.0,
};

impl Scene {
    /// `phases` say how long before a reading each pod was last scraped, as a part of the interval.
    fn read(self, reading: usize, phases: &[f64; PODS], rng: &mut SmallRng) -> Sides {
        let share = (self.share)(reading);
        let new_pods = ((share * PODS as f64).round() as usize).clamp(1, PODS - 1);
        let mut sides = Sides::default();
        for (pod, phase) in phases.iter().enumerate() {
            let (side, part, ratio) = match pod < new_pods {
                true => {
                    (&mut sides.new, share / new_pods as f64, if reading >= self.turns_at { self.ratio } else { 1.0 })
                }
                false => (&mut sides.stable, (1.0 - share) / (PODS - new_pods) as f64, 1.0),
            };
            let end = reading as f64 + 1.0 - phase;
            let in_outage = (end.min(30.5) - (end - 1.0).max(20.5)).max(0.0);
            let rate = (self.rate * ratio * (1.0 + in_outage * (self.outage - 1.0))).min(1.0);
            let kept = if rng.random_bool(self.restarts) { rng.random_range(0.01..1.0) } else { 1.0 };
            let requests: f64 = Poisson::new(self.requests * part * kept).unwrap().sample(rng);
            let bursts = Binomial::new(requests as u64, rate / self.burst as f64).unwrap().sample(rng);
            *side = Tally {
                requests: side.requests + requests,
                bad: side.bad + requests.min((bursts * self.burst) as f64),
            };
        }
        sides
    }

    /// The readings at which a check that goes on reading fails, and at which it passes before that.
    fn run(self, seed: u64, readings: usize) -> (Option<usize>, Option<usize>) {
        let (mut rng, standard) = (SmallRng::seed_from_u64(seed), CompareSpec::default().standard());
        let (phases, mut evidence, mut passed) = (rng.random(), Evidence::default(), None);
        for reading in 0..readings {
            let sides = self.read(reading, &phases, &mut rng);
            if sides.new.requests > 0.0 {
                evidence.add(sides, standard);
            }
            if evidence.shows_worse(standard) {
                return (Some(reading + 1), passed);
            }
            passed = passed.or(evidence.shows_good_enough(standard).then_some(reading + 1));
        }
        (None, passed)
    }

    fn measure(self, name: &str) -> Outcomes {
        let runs = std::env::var("TRANCHE_RUNS").map_or(400, |runs| runs.parse().unwrap());
        let (failed, passed): (Vec<_>, Vec<_>) = (0..runs).map(|seed| self.run(seed, READINGS)).unzip();
        let outcomes = Outcomes { fails: Share::of(failed), passes: Share::of(passed) };
        println!("| {name} | {} | {} |", outcomes.fails, outcomes.passes);
        outcomes
    }
}

struct Outcomes {
    fails: Share,
    passes: Share,
}

struct Share {
    percent: f64,
    /// Over all runs, so it is `None` unless most had this outcome.
    median: Option<usize>,
}

impl Share {
    fn of(runs: Vec<Option<usize>>) -> Self {
        let mut readings = Vec::from_iter(runs.iter().flatten().copied());
        readings.sort_unstable();
        Self {
            percent: 100.0 * readings.len() as f64 / runs.len() as f64,
            median: readings.get(runs.len() / 2).copied(),
        }
    }
}

impl std::fmt::Display for Share {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.1}%", self.percent)?;
        self.median.map_or(Ok(()), |median| write!(f, ", at {median}"))
    }
}

#[test]
fn an_equal_version_is_seldom_failed_and_mostly_passed() {
    for (name, scene, least_passed) in [
        ("is the same, with steady errors and a share of 10%", Scene { share: |_| 0.1, ..USUAL }, 85.0),
        ("is the same, and its share goes from 10% to 25% to 50%", USUAL, 95.0),
        (
            "is the same, and its share swings between 5% and 60%",
            Scene { share: |it| [0.05, 0.6][it % 2], ..USUAL },
            95.0,
        ),
        ("is the same, and errors come in bursts of 10", Scene { burst: 10, ..USUAL }, 15.0),
        ("is the same, and both suffer a 50-fold outage", Scene { outage: 50.0, ..USUAL }, 95.0),
        ("is the same, and a pod restarts in most readings", Scene { restarts: 0.1, ..USUAL }, 95.0),
        ("is the same, with 1% of 100 times the traffic", Scene { requests: 2e5, share: |_| 0.01, ..USUAL }, 95.0),
        ("has 10% more errors, with 1,000 times the traffic", Scene { requests: 2e6, ratio: 1.1, ..USUAL }, 99.0),
        ("has no errors, like the stable one", Scene { rate: 0.0, ..USUAL }, 100.0),
        ("has mended the stable one's errors", Scene { ratio: 0.0, ..USUAL }, 100.0),
    ] {
        let Outcomes { fails, passes } = scene.measure(name);
        assert!(fails.percent <= 5.0 && passes.percent >= least_passed, "{name}: fails {fails} and passes {passes}");
    }
}

#[test]
fn a_worse_version_is_failed_and_seldom_passed() {
    for (name, scene, least_failed, latest) in [
        ("has twice the errors", Scene { ratio: 2.0, ..USUAL }, 95.0, READINGS),
        ("has twice the errors, and stays at 10%", Scene { ratio: 2.0, share: |_| 0.1, ..USUAL }, 80.0, READINGS),
        ("has twice the errors, in bursts of 10", Scene { ratio: 2.0, burst: 10, ..USUAL }, 0.0, 0),
        ("has 5 times the errors", Scene { ratio: 5.0, ..USUAL }, 100.0, 8),
        ("has 20 times the errors", Scene { ratio: 20.0, ..USUAL }, 100.0, 4),
    ] {
        let Outcomes { fails, passes } = scene.measure(name);
        let is_in_time = least_failed == 0.0 || fails.median.is_some_and(|median| median <= latest);
        assert!(fails.percent >= least_failed && is_in_time, "{name}: fails {fails}");
        assert!(passes.percent <= 5.0, "{name}: passes {passes}");
    }
}

#[test]
fn a_long_good_run_does_not_hide_a_turn_for_the_worse() {
    let scene = Scene { ratio: 20.0, turns_at: 1000, share: |_| 0.1, ..USUAL };
    let failed = Vec::from_iter((0..20).map(|seed| scene.run(seed, 1015).0));
    assert!(failed.iter().all(Option::is_some), "{failed:?}");
    assert!(failed.iter().flatten().filter(|reading| **reading <= 1000).count() <= 2, "{failed:?}");
}

#[test]
fn one_shared_blip_does_not_keep_a_service_with_no_errors_from_passing() {
    let (mut evidence, standard) = (Evidence::default(), CompareSpec::default().standard());
    let sides = |rate: f64| {
        let [new, stable] = [1000.0, 9000.0].map(|requests| Tally { requests, bad: requests * rate });
        Sides { new, stable }
    };
    [0.0, 0.5].into_iter().chain([0.0; 10]).for_each(|rate| evidence.add(sides(rate), standard));
    assert!(evidence.shows_good_enough(standard), "{evidence:?}");
}

proptest::proptest! {
    #[test]
    fn any_counts_leave_evidence_that_is_stored_as_it_is(
        readings in proptest::collection::vec([(-3.0..300.0, 0.0..=1.0), (-3.0..300.0, 0.0..=1.0)], 1..8),
    ) {
        let (mut evidence, standard) = (Evidence::default(), CompareSpec::default().standard());
        for reading in readings {
            let [new, stable] = reading.map(|(digits, rate): (f64, f64)| {
                let requests = 10f64.powf(digits * rate);
                Tally { requests, bad: requests * rate }
            });
            evidence.add(Sides { new, stable }, standard);
            assert_eq!(serde_json::from_str::<Evidence>(&serde_json::to_string(&evidence).unwrap()).unwrap(), evidence);
        }
    }
}
