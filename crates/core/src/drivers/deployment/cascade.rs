//! Which borrowed sets a deleted Deployment has left behind, and whether its pods were meant to go with it.

use super::{Deletion, ReplicaSet, Write, abandon};
use crate::{drivers::Next, rollout::Rollout, workload::Revision};

/// A ReplicaSet with its owners.
pub struct OwnedSet<'a> {
    pub set: &'a ReplicaSet,
    /// The Deployment among its owners. `None` once the garbage collector has taken a deleted one off.
    pub deployment_uid: Option<&'a str>,
    /// The name of the rollout that has borrowed it.
    pub rollout: Option<&'a str>,
}

/// What there is to go by after a Deployment's deletion.
pub struct Remains<'a> {
    pub name: &'a str,
    /// The UID of the Deployment that has the name now, if one does.
    pub living_uid: Option<&'a str>,
    /// How it was deleted, if a watch showed that.
    pub seen_deletion: Option<Deletion>,
    /// Every set in the namespace.
    pub sets: Vec<OwnedSet<'a>>,
}

impl Remains<'_> {
    /// The next write to the sets that `plan`'s rollouts borrowed from the deleted Deployment.
    pub fn next(&self, plan: &str, stable: &Revision) -> Next<Write> {
        let borrowed = self.sets.iter().filter(|owned| owned.rollout.and_then(Rollout::plan_in) == Some(plan));
        let left = borrowed.filter(|owned| !self.has_living_owner(owned));
        let left: Vec<ReplicaSet> = left.map(|owned| owned.set.clone()).collect();
        abandon(&left, self.seen_deletion.unwrap_or_else(|| self.infer_deletion(stable)))
    }

    /// Only an orphaning deletion lets one of the Deployment's sets outlive it. If the set that tells so was borrowed
    /// too, the guess may be wrong, but it is then the one that puts no pod at risk.
    fn infer_deletion(&self, stable: &Revision) -> Deletion {
        let has_survived = |owned: &OwnedSet| {
            let (set, is_orphan) = (owned.set, owned.deployment_uid.is_none());
            let has_its_name = owned.rollout.is_none() && set.name == format!("{}-{}", self.name, set.revision.hash);
            if is_orphan {
                set.revision.is(stable) || has_its_name
            } else {
                set.revision.is(stable) && self.has_living_owner(owned)
            }
        };
        if self.sets.iter().any(has_survived) { Deletion::Orphaning } else { Deletion::Cascading }
    }

    fn has_living_owner(&self, owned: &OwnedSet) -> bool {
        owned.deployment_uid.is_some() && owned.deployment_uid == self.living_uid
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A set's name, which ends in its hash, the UID of its Deployment, and its rollout.
    type Row = (&'static str, Option<&'static str>, Option<&'static str>);

    const CANARY: Row = ("web-v2", Some("deleted"), Some("web-2"));

    fn revision(hash: &str) -> Revision {
        Revision { hash: hash.to_owned(), digest: hash.to_owned() }
    }

    /// The Deployment `web` was on v1, and has been made again with the UID `remade`.
    fn next(seen_deletion: Option<Deletion>, rows: &[Row]) -> &'static str {
        let set = |(name, ..): &Row| ReplicaSet {
            name: (*name).to_owned(),
            revision: revision(name.rsplit('-').next().unwrap()),
            ..ReplicaSet::default()
        };
        let sets: Vec<ReplicaSet> = rows.iter().map(set).collect();
        let owned =
            sets.iter().zip(rows).map(|(set, &(_, deployment_uid, rollout))| OwnedSet { set, deployment_uid, rollout });
        let remains = Remains { name: "web", living_uid: Some("remade"), seen_deletion, sets: owned.collect() };
        match remains.next("web", &revision("v1")) {
            Next::Write(Write::DeleteSet { name }) if name == CANARY.0 => "delete",
            Next::Write(Write::FreeSet { name }) if name == CANARY.0 => "free",
            Next::Arrived => "arrived",
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_set_that_outlives_an_unseen_deletion_shows_that_it_orphaned() {
        for (other, expected) in [
            (("web-v1", None, None), "free"),
            (("web-v0", None, None), "free"),
            (("web-v1", Some("remade"), None), "free"),
            (("web-v1", None, Some("web-2")), "free"),
            (("web-v1", Some("deleted"), None), "delete"),
            (("web-v3", Some("remade"), None), "delete"),
            (("web-v0", None, Some("web-1")), "delete"),
            (("db-v0", None, None), "delete"),
        ] {
            assert_eq!(next(None, &[CANARY, other]), expected, "{other:?}");
        }
    }

    #[test]
    fn a_deletion_that_was_seen_needs_no_guess() {
        assert_eq!(next(Some(Deletion::Orphaning), &[CANARY]), "free");
        assert_eq!(next(Some(Deletion::Cascading), &[CANARY, ("web-v1", None, None)]), "delete");
    }

    #[test]
    fn only_the_plans_borrowed_sets_without_a_living_deployment_are_touched() {
        for (set, expected) in [
            (CANARY, "delete"),
            (("web-v2", None, Some("web-2")), "delete"),
            (("web-v2", Some("remade"), Some("web-2")), "arrived"),
            (("web-v2", Some("deleted"), Some("web-api-2")), "arrived"),
            (("web-v2", Some("deleted"), None), "arrived"),
        ] {
            assert_eq!(next(Some(Deletion::Cascading), &[set]), expected, "{set:?}");
        }
    }
}
