//! How long a plan's members have been left alone.

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;

use super::{ConfigKind, Observation};

/// No object says when its template changed, so this is kept by whoever watches. A restart only prolongs a wait.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stillness {
    digest: u64,
    generation: Option<i64>,
    /// Since when neither the plan, nor any member's template or configuration, has changed.
    pub since: Timestamp,
    /// When the plan was last seen to change.
    pub plan_edited: Option<Timestamp>,
}

impl Stillness {
    /// For when nothing more is to be waited for.
    pub const LONG: Self = Self { digest: 0, generation: None, since: Timestamp::MIN, plan_edited: None };

    /// `generation` is the plan's, since the same release may change that too. `follows` is its `config`.
    pub fn note<'a>(
        &mut self,
        generation: i64,
        follows: impl Fn(ConfigKind) -> bool,
        members: impl Iterator<Item = &'a Observation>,
        now: Timestamp,
    ) {
        let mut hasher = DefaultHasher::new();
        generation.hash(&mut hasher);
        for seen in members {
            (&seen.uid, &seen.template.digest).hash(&mut hasher);
            let followed = seen.config().needs.keys().filter(|object| follows(object.kind));
            followed.for_each(|object| seen.config().content(object).digest().hash(&mut hasher));
        }
        if hasher.finish() != self.digest {
            (self.digest, self.since) = (hasher.finish(), now);
        }
        if self.generation.replace(generation).is_some_and(|before| before != generation) {
            self.plan_edited = Some(now);
        }
    }
}
