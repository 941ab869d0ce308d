//! Borrowed sets outlive their Deployment, because the rollout still owns them.

use super::{ReplicaSet, Write};
use crate::drivers::Next;

/// What the user meant to become of a deleted Deployment's pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deletion {
    Cascading,
    Orphaning,
}

/// Gives the sets that were borrowed the fate of those that were not.
pub fn abandon(borrowed: &[ReplicaSet], deletion: Deletion) -> Next<Write> {
    match (borrowed.first(), deletion) {
        (None, _) => Next::Arrived,
        (Some(set), Deletion::Cascading) => Next::Write(Write::delete(set)),
        (Some(set), Deletion::Orphaning) => Next::Write(Write::FreeSet { name: set.name.clone() }),
    }
}
