//! How long a plan's members have been left alone.

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;

use super::Observation;

/// No object says when its template changed, so this is kept by whoever watches. A restart only prolongs a wait.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stillness {
    digest: u64,
    pub since: Timestamp,
}

impl Stillness {
    /// `generation` is the plan's, since the same release may change that too.
    pub fn note<'a>(&mut self, generation: i64, members: impl Iterator<Item = &'a Observation>, now: Timestamp) {
        let mut hasher = DefaultHasher::new();
        generation.hash(&mut hasher);
        members.for_each(|seen| (&seen.uid, &seen.template.digest).hash(&mut hasher));
        if hasher.finish() != self.digest {
            *self = Self { digest: hasher.finish(), since: now };
        }
    }
}
