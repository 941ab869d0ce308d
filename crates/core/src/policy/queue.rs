//! The queues under policies' caps. They follow from what rollouts store, so a new leader makes the same ones.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::Coverage;
use crate::rollout::{Rollout, Stage};

/// How a plan counts against a cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stand {
    /// Its pods are between versions.
    Moving,
    /// It has waited for its turn since then.
    Queued(Timestamp),
}

impl Stand {
    /// `None` if a plan whose newest rollout this is does not count.
    pub fn of(newest: &Rollout) -> Option<Self> {
        match newest.stage() {
            Stage::Adopting | Stage::Settled => None,
            _ if newest.progress.has_set_out() => Some(Self::Moving),
            _ => newest.progress.queued_at.map(Self::Queued),
        }
    }
}

/// Where a rollout waits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub policy: String,
    /// From 1.
    pub number: usize,
    pub cap: usize,
}

/// Plans are known by a `K`.
pub struct Queues<K> {
    plans: BTreeMap<K, Entry>,
    by_policy: BTreeMap<String, Queue<K>>,
}

#[derive(Clone, PartialEq)]
struct Entry {
    stand: Stand,
    /// It has been told to go, and has yet to store that it did.
    is_called: bool,
    caps: Vec<(String, usize)>,
}

struct Queue<K> {
    moving: BTreeSet<K>,
    waiting: BTreeSet<(Timestamp, K)>,
}

impl<K> Default for Queues<K> {
    fn default() -> Self {
        Self { plans: BTreeMap::new(), by_policy: BTreeMap::new() }
    }
}

impl<K: Ord + Clone> Queues<K> {
    /// Notes how a plan stands. Returns the policies in whose queues others may have moved up, each with its cap.
    pub fn set(&mut self, plan: &K, stand: Option<Stand>, coverage: &Coverage) -> Vec<(String, usize)> {
        let caps = Vec::from_iter(coverage.caps().map(|(policy, cap)| (policy.name.clone(), cap)));
        let before = self.plans.get(plan).cloned();
        let is_called = before.as_ref().is_some_and(|before| before.is_called && Some(before.stand) == stand);
        let after = stand.filter(|_| !caps.is_empty()).map(|stand| Entry { stand, is_called, caps });
        if before == after {
            return Vec::new();
        }
        self.replace(plan, after);
        before.map(|before| before.caps).unwrap_or_default()
    }

    /// In the order of their arrival.
    pub fn waiting_under(&self, policy: &str) -> impl Iterator<Item = &K> {
        self.by_policy.get(policy).into_iter().flat_map(Queue::waiters)
    }

    pub fn length_under(&self, policy: &str) -> usize {
        self.by_policy.get(policy).map_or(0, |queue| queue.waiting.len())
    }

    /// Where a plan must wait. With `None` it may go, and counts as moving from now on. `is_ready` says whether a plan
    /// could go if it were its turn, so that one whose window is closed holds up no other.
    pub fn ask(&mut self, plan: &K, is_ready: impl Fn(&K) -> bool) -> Option<Place> {
        let entry = self.plans.get(plan).filter(|entry| !entry.is_called && entry.stand != Stand::Moving)?.clone();
        let is_itself_ready = is_ready(plan);
        let place = entry.caps.iter().find_map(|(policy, cap)| {
            let queue = self.by_policy.get(policy)?;
            let (ahead, room) =
                (queue.waiters().take_while(|other| *other != plan), cap.saturating_sub(queue.moving.len()));
            let has_turn = is_itself_ready && ahead.clone().filter(|other| is_ready(other)).take(room).count() < room;
            (!has_turn).then(|| Place { policy: policy.clone(), number: ahead.count() + 1, cap: *cap })
        });
        if place.is_none() {
            self.replace(plan, Some(Entry { is_called: true, ..entry }));
        }
        place
    }

    fn replace(&mut self, plan: &K, entry: Option<Entry>) {
        if let Some(Entry { stand, caps, .. }) = self.plans.remove(plan) {
            for (policy, _) in caps {
                let Some(queue) = self.by_policy.get_mut(&policy) else { continue };
                queue.moving.remove(plan);
                if let Stand::Queued(since) = stand {
                    queue.waiting.remove(&(since, plan.clone()));
                }
                if queue.moving.is_empty() && queue.waiting.is_empty() {
                    self.by_policy.remove(&policy);
                }
            }
        }
        let Some(entry) = entry else { return };
        for (policy, _) in &entry.caps {
            let empty = || Queue { moving: BTreeSet::new(), waiting: BTreeSet::new() };
            let queue = self.by_policy.entry(policy.clone()).or_insert_with(empty);
            match entry.stand {
                Stand::Queued(since) if !entry.is_called => queue.waiting.insert((since, plan.clone())),
                Stand::Queued(_) | Stand::Moving => queue.moving.insert(plan.clone()),
            };
        }
        self.plans.insert(plan.clone(), entry);
    }
}

impl<K> Queue<K> {
    fn waiters(&self) -> impl Iterator<Item = &K> + Clone {
        self.waiting.iter().map(|(_, plan)| plan)
    }
}
