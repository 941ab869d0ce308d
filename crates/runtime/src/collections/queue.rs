//! A queue of keys to work on. No key is worked on twice at once, and repeats are folded.

use std::{
    collections::{BTreeSet, HashMap, HashSet, VecDeque},
    hash::Hash,
    time::Duration,
};

use futures::{StreamExt, stream::FuturesUnordered};
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    task::coop::consume_budget,
    time::{Instant, sleep, timeout_at},
};

/// Work that can wait rests this many times as long as it took, within [`MAX_REST`].
const REST_FACTOR: u32 = 9;
const MAX_REST: Duration = Duration::from_secs(1);

/// What is to become of a key that has been worked on. It is worked on again when pushed, in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    After(Duration),
    /// Tries again, later with each failure in a row.
    Failed,
}

/// From 5 ms, doubling to 82 s.
pub fn backoff(failures: u32) -> Duration {
    Duration::from_millis(5 << failures.saturating_sub(1).min(14))
}

pub struct Queue<K> {
    state: Mutex<State<K>>,
    wake: Notify,
}

struct State<K> {
    ready: Lanes<K>,
    /// The keys that are owed a run: those in `ready`, and running ones that were pushed again.
    owed: HashSet<K>,
    running: HashSet<K>,
    timers: BTreeSet<(Instant, K)>,
    due: HashMap<K, Instant>,
    failures: HashMap<K, u32>,
}

/// Keys in lanes, which take turns.
struct Lanes<K> {
    lane_of: fn(&K) -> &str,
    turns: VecDeque<String>,
    keys: HashMap<String, VecDeque<K>>,
}

impl<K> Lanes<K> {
    fn push_back(&mut self, key: K) {
        let lane = self.keys.entry((self.lane_of)(&key).to_owned());
        lane.or_insert_with_key(|lane| {
            self.turns.push_back(lane.clone());
            VecDeque::new()
        })
        .push_back(key);
    }

    fn pop_front(&mut self) -> Option<K> {
        let lane = self.turns.pop_front()?;
        let keys = self.keys.get_mut(&lane)?;
        let key = keys.pop_front();
        if keys.is_empty() {
            self.keys.remove(&lane);
        } else {
            self.turns.push_back(lane);
        }
        key
    }
}

impl<K> Default for Queue<K> {
    fn default() -> Self {
        Self::fair(|_| "")
    }
}

impl<K> Queue<K> {
    /// A queue in which a burst in one lane, such as a namespace, holds up no other.
    pub fn fair(lane_of: fn(&K) -> &str) -> Self {
        let state = State {
            ready: Lanes { lane_of, turns: VecDeque::new(), keys: HashMap::new() },
            owed: HashSet::new(),
            running: HashSet::new(),
            timers: BTreeSet::new(),
            due: HashMap::new(),
            failures: HashMap::new(),
        };
        Self { state: Mutex::new(state), wake: Notify::new() }
    }
}

impl<K: Ord + Hash + Clone> Queue<K> {
    pub fn push(&self, key: K) {
        self.state.lock().push(key);
        self.wake.notify_one();
    }

    pub fn push_after(&self, key: K, delay: Duration) {
        let (due, mut state) = (Instant::now() + delay, self.state.lock());
        if let Some(earlier) = state.due.insert(key.clone(), due) {
            state.timers.remove(&(earlier, key.clone()));
        }
        state.timers.insert((due, key));
        self.wake.notify_one();
    }

    /// The same, unless the key is already waiting.
    pub fn push_within(&self, key: K, delay: Duration) {
        let is_waiting = {
            let state = self.state.lock();
            state.due.contains_key(&key) || state.owed.contains(&key)
        };
        if !is_waiting {
            self.push_after(key, delay);
        }
    }

    /// Works on keys for ever, at most `concurrency` at a time.
    pub async fn run<F: Future<Output = Outcome>>(&self, concurrency: usize, work: impl Fn(K) -> F) {
        let mut running = FuturesUnordered::new();
        loop {
            let next_timer = self.state.lock().fire_timers();
            while running.len() < concurrency
                && let Some(key) = self.take()
            {
                let outcome = work(key.clone());
                running.push(async move { (key, outcome.await) });
            }
            let deadline = next_timer.unwrap_or_else(|| Instant::now() + Duration::from_secs(3600));
            tokio::select! {
                Some((key, outcome)) = running.next() => self.state.lock().finish(key, outcome),
                _ = timeout_at(deadline, self.wake.notified()) => {}
            }
            // Work that never waits would keep the thread from all else, such as renewing the Lease.
            consume_budget().await;
        }
    }

    /// The same for work that can wait: one key at a time, and less often the slower it goes.
    /// A busy API server is then left to the writes that move pods.
    pub async fn run_gently<F: Future<Output = Outcome>>(&self, work: impl Fn(K) -> F) {
        let work_and_rest = async |key: K| {
            let began = Instant::now();
            let outcome = work(key).await;
            // A timer would add a millisecond to each key that needed nothing.
            if began.elapsed() >= Duration::from_millis(1) {
                sleep((began.elapsed() * REST_FACTOR).min(MAX_REST)).await;
            }
            outcome
        };
        self.run(1, &work_and_rest).await;
    }

    fn take(&self) -> Option<K> {
        let mut state = self.state.lock();
        let key = state.ready.pop_front()?;
        state.owed.remove(&key);
        if state.owed.is_empty() {
            // After a restart, every plan has been here.
            state.owed.shrink_to(64);
        }
        state.running.insert(key.clone());
        if let Some(due) = state.due.remove(&key) {
            state.timers.remove(&(due, key.clone()));
        }
        Some(key)
    }
}

impl<K: Ord + Hash + Clone> State<K> {
    fn push(&mut self, key: K) {
        if self.owed.insert(key.clone()) && !self.running.contains(&key) {
            self.ready.push_back(key);
        }
    }

    /// Returns when the next timer is due.
    fn fire_timers(&mut self) -> Option<Instant> {
        while self.timers.first()?.0 <= Instant::now() {
            let (_, key) = self.timers.pop_first()?;
            self.due.remove(&key);
            self.push(key);
        }
        self.timers.first().map(|(due, _)| *due)
    }

    fn finish(&mut self, key: K, outcome: Outcome) {
        self.running.remove(&key);
        let failures = self.failures.remove(&key).unwrap_or(0).saturating_add(1);
        let delay = match outcome {
            Outcome::Done => None,
            Outcome::After(delay) => Some(delay),
            Outcome::Failed => {
                self.failures.insert(key.clone(), failures);
                Some(backoff(failures))
            }
        };
        if self.owed.contains(&key) {
            self.ready.push_back(key);
        } else if let Some(due) = delay.and_then(|delay| Instant::now().checked_add(delay)) {
            if let Some(earlier) = self.due.insert(key.clone(), due) {
                self.timers.remove(&(earlier, key.clone()));
            }
            self.timers.insert((due, key));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn failures_back_off_from_5_ms_to_82_s() {
        let (queue, start, times) = (Queue::default(), Instant::now(), Mutex::new(Vec::new()));
        queue.push("web");
        let work = queue.run(4, |_| async {
            times.lock().push(start.elapsed().as_millis());
            Outcome::Failed
        });
        tokio::time::timeout(Duration::from_secs(300), work).await.unwrap_err();
        let gaps: Vec<_> = times.lock().windows(2).map(|pair| pair[1] - pair[0]).collect();
        assert_eq!((&gaps[..3], &gaps[13..]), (&[5, 10, 20][..], &[40_960, 81_920, 81_920][..]));
    }

    #[tokio::test(start_paused = true)]
    async fn gentle_work_rests_longer_the_slower_it_goes() {
        let (queue, start, times) = (Queue::default(), Instant::now(), Mutex::new(Vec::new()));
        [10, 50, 500, 1].into_iter().for_each(|millis| queue.push(millis));
        let work = queue.run_gently(|millis| {
            times.lock().push(start.elapsed().as_millis());
            async move {
                sleep(Duration::from_millis(millis)).await;
                Outcome::Done
            }
        });
        tokio::time::timeout(Duration::from_secs(60), work).await.unwrap_err();
        assert_eq!(*times.lock(), [0, 100, 600, 2100]);
    }

    #[tokio::test]
    async fn work_that_never_waits_leaves_room_for_the_rest_of_its_task() {
        let (queue, done) = (Queue::default(), Mutex::new(0));
        (0..10_000).for_each(|key| queue.push(key));
        let work = queue.run(4, |_| async {
            *done.lock() += 1;
            Outcome::Done
        });
        tokio::select! {
            biased;
            () = tokio::task::yield_now() => assert!((1..1000).contains(&*done.lock())),
            () = work => unreachable!(),
        }
    }

    #[test]
    fn a_burst_in_one_lane_holds_up_no_other() {
        let queue = Queue::<(&str, u8)>::fair(|(lane, _)| lane);
        [("busy", 1), ("busy", 2), ("busy", 3), ("calm", 1)].into_iter().for_each(|key| queue.push(key));
        let order: Vec<_> = std::iter::from_fn(|| queue.take()).collect();
        assert_eq!(order, [("busy", 1), ("calm", 1), ("busy", 2), ("busy", 3)]);
    }

    #[tokio::test(start_paused = true)]
    async fn pushes_during_a_run_are_folded_into_one_more() {
        let (queue, runs) = (Queue::default(), Mutex::new(Vec::new()));
        queue.push("web");
        let work = queue.run(4, |key| {
            let (queue, runs) = (&queue, &runs);
            async move {
                runs.lock().push("start");
                if runs.lock().len() == 1 {
                    (0..3).for_each(|_| queue.push(key));
                }
                tokio::time::sleep(Duration::from_secs(1)).await;
                runs.lock().push("end");
                Outcome::Done
            }
        });
        tokio::time::timeout(Duration::from_secs(60), work).await.unwrap_err();
        assert_eq!(*runs.lock(), ["start", "end", "start", "end"]);
    }
}
