//! A slice of the simulation. docs/faults.md has the command for a long run.

use tranche_simulation::{Case, Promise, Story, Tally, run};

#[test]
fn the_first_seeds_keep_every_rule_and_reach_every_ending() {
    let mut tally = Tally::default();
    // These restart in mid-revert, keep a marked template, and prune under a held failure.
    let rare = [14_260, 18_886, 528_303];
    // These revert a template or run out of room just after a switch, and delete the plan on the way back.
    // The last retries after a restore that left three sets.
    let rare_with_traffic = [414_369, 447_199, 167_423, 92_691, 413_606, 366_650, 336_116, 170_475, 387_349];
    // These change a member beside a held failure, and delete the plan beside a new member or a recreate.
    // The last undoes a member's first rollout while that is being handed back.
    let rare_with_members = [165_288, 266_312, 114_545, 240_286, 44_695, 18_372, 164_001, 311_016];
    // These edit a ConfigMap while traffic goes back and just after a restart, and retry a restore with a bare member.
    // The last retries an undo whose pods run on a copy.
    let rare_with_config = [339_539, 264_607, 174_814, 432_320];
    for seed in (0..1500).chain(rare).chain(rare_with_config).chain(rare_with_traffic).chain(rare_with_members) {
        if let Err(violation) = run(&Case::of(seed), &mut tally, None) {
            panic!("{violation}\nfor its story: cargo run -p tranche-simulation -- --seed {seed}");
        }
    }
    let faults = ["crashes", "lost replies", "refused requests", "conflicts"];
    let events = [
        "first installs",
        "restores",
        "deleted workloads",
        "failovers to a warm executor",
        "changes of traffic",
        "releases of several members",
    ];
    let successes = ["Released", "RolledBack", "Restarted", "Tested"];
    let failures = ["Aborted", "Superseded", "GateFailed", "PodsFailing", "ProgressDeadlineExceeded", "PlanDeleted"];
    for what in faults.into_iter().chain(events).chain(successes).chain(failures) {
        assert!(tally.count(what) > 0, "no {what} in\n{tally}");
    }
    for promise in Promise::ALL {
        let (all, excused) = tally.checks_of(promise);
        // These are checked in few seeds, and only of pods that start at a delicate moment.
        let is_rare = matches!(promise, Promise::Lockstep | Promise::Config | Promise::Restraint);
        let (fewest, most_percent) = if is_rare { (200, 20) } else { (1000, 5) };
        assert!(
            all > fewest && excused * 100 <= all * most_percent,
            "too much of {promise:?} goes unchecked:\n{tally}"
        );
    }
}

#[test]
fn a_seed_replays_exactly() {
    let story = |seed: u64| {
        let mut story = Story::default();
        run(&Case::of(seed), &mut Tally::default(), Some(&mut story)).unwrap();
        story
    };
    assert_eq!(story(7), story(7));
    assert_ne!(story(7), story(8));
}
