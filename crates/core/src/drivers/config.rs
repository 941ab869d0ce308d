//! Whether a chore for a workload's configuration is still to be done. Each is one write, which the chore describes.

use super::Next;
use crate::{
    goal::Chore,
    workload::{ConfigRef, Observation, copy_name},
};

pub fn next(seen: &Observation, chore: &Chore) -> Next<()> {
    let config = seen.config();
    let digest_of = |original: &str| config.content(&ConfigRef::config_map(original)).digest();
    let (is_done, is_possible) = match chore {
        Chore::Follow(further) => (
            config.further().eq(further.iter().filter(|object| !config.needs.contains_key(object))),
            seen.plan.is_some(),
        ),
        Chore::Mark(mark) => (false, seen.template.is(&mark.template)),
        Chore::Copy { original, digest } => {
            (config.copies.contains(&copy_name(&seen.workload, original, digest)), digest_of(original) == Some(digest))
        }
        // Until its controllers have seen the latest change, they may still start a pod that names the copy.
        Chore::DeleteCopy(copy) => (!config.copies.contains(copy), seen.current && !config.is_in_use(copy)),
        Chore::RestoreOriginal { original, copy } => (
            digest_of(original).is_some_and(|digest| copy_name(&seen.workload, original, digest) == *copy),
            config.copies.contains(copy) && digest_of(original).is_some(),
        ),
    };
    match (is_done, is_possible && !seen.deleting) {
        (true, _) => Next::Arrived,
        (false, true) => Next::Write(()),
        (false, false) => Next::Wait,
    }
}
