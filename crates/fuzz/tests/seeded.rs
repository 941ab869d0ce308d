//! Every target on its seeds, and on seeded mutations of them.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::{fs, panic::catch_unwind, path::Path};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

const MUTATIONS: usize = 1000;

/// Replaces a few bytes with a few from any seed.
fn mutate(seeds: &[Vec<u8>], rng: &mut StdRng) -> Vec<u8> {
    let mut input = seeds.choose(rng).unwrap().clone();
    for _ in 0..rng.random_range(1..=2) {
        let donor = seeds.choose(rng).unwrap();
        let [cut, graft] = [input.len(), donor.len()].map(|length| {
            let start = rng.random_range(0..=length);
            start..length.min(start + rng.random_range(0..6))
        });
        input.splice(cut, donor[graft].iter().copied());
    }
    input
}

#[test]
fn no_mutation_of_a_seed_is_mishandled() {
    for (name, target) in tranche_fuzz::TARGETS {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(name);
        let mut seeds: Vec<Vec<u8>> =
            fs::read_dir(directory).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect();
        seeds.sort();
        let mut rng = StdRng::seed_from_u64(1);
        let inputs = (0..MUTATIONS).map(|_| mutate(&seeds, &mut rng)).chain(seeds.clone());
        let is_accepted = |input: &Vec<u8>| {
            let verdict = catch_unwind(|| target(input));
            assert!(verdict.is_ok(), "{name} mishandles {:?}", String::from_utf8_lossy(input));
            verdict.unwrap()
        };
        let accepted = inputs.filter(is_accepted).count();
        assert!((20..MUTATIONS).contains(&accepted), "{name} accepted {accepted}, so one of its paths is hardly tried");
    }
}
