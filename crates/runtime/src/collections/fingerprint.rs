//! A short stand-in for a value.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// The same in every run of one build, but not from one build to the next.
pub fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
