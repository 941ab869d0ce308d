//! `tranche-simulation`.

use std::{collections::BTreeMap, process::ExitCode};

use clap::Parser;
use tranche_simulation::{Case, Method, Story, Tally, run, shrink};

/// Runs simulated releases, and shows the first one that breaks a rule, shrunk
#[derive(Parser)]
struct Args {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Go on to further seeds until this many releases have started
    #[arg(long, default_value_t = 1)]
    releases: u64,
    /// Count the violations of each rule, with a few of their seeds, and show none
    #[arg(long)]
    keep_going: bool,
    /// Show a case that fails as it is. Shrinking one can take minutes
    #[arg(long)]
    whole: bool,
    /// Pass over the seeds that give any other method. May be repeated
    #[arg(long)]
    method: Vec<Method>,
    /// Pass over the seeds whose plan has only one workload
    #[arg(long)]
    members: bool,
    /// Pass over the seeds that have no ConfigMap
    #[arg(long)]
    config: bool,
    /// Pass over the seeds that have no policy
    #[arg(long)]
    policy: bool,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let (mut tally, mut failures) = (Tally::default(), BTreeMap::<_, Vec<u64>>::new());
    let mut seed = args.seed;
    while tally.count("releases") < args.releases {
        let case = Case::of(seed);
        let is_wanted = (args.method.is_empty() || args.method.contains(&case.method))
            && (!args.members || case.has_members())
            && (!args.config || case.has_config)
            && (!args.policy || case.has_policy);
        match if is_wanted { run(&case, &mut tally, None) } else { Ok(()) } {
            Ok(()) => {}
            Err(violation) if args.keep_going => failures.entry((violation.rule, case.method)).or_default().push(seed),
            Err(violation) => {
                let (case, mut story) =
                    (if args.whole { case } else { shrink(case, violation.rule) }, Story::default());
                let violation = run(&case, &mut tally, Some(&mut story)).err().unwrap_or(violation);
                println!("{case:?}\n{}\nseed {seed}: {violation}", story.lines.join("\n"));
                return ExitCode::FAILURE;
            }
        }
        seed += 1;
    }
    print!("seeds {}..{seed}\n{tally}", args.seed);
    for ((rule, method), seeds) in &failures {
        println!("{rule}, {method:?}: {} violations, as in {:?}", seeds.len(), &seeds[..seeds.len().min(20)]);
    }
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
