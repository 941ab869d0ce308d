//! The latest state of many things, for streams that give a snapshot and then changes.
//!
//! A reader is owed keys and not values, so a slow one gets the latest state and holds nobody up.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Weak},
    time::Duration,
};

use futures::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tonic::Status;

/// Decoded, a message takes ten times this. gRPC clients accept 4 MiB by default.
const MAX_BATCH_BYTES: usize = 64 << 10;

/// How long a change that is not urgent waits for others.
const LEISURE: Duration = Duration::from_millis(200);

/// How soon readers must hear of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    Now,
    /// Within a moment, or with the next urgent one. Most of a stream's cost is in waking its two ends.
    Soon,
}

pub struct Feed<K, V> {
    shared: Arc<Mutex<Shared<K, V>>>,
}

struct Shared<K, V> {
    items: BTreeMap<K, Arc<V>>,
    readers: Vec<Weak<Reader<K>>>,
    sequence: u64,
    /// The last change that readers were woken for.
    flushed: u64,
}

struct Reader<K> {
    wants: Box<dyn Fn(&K) -> bool + Send + Sync>,
    owed: Mutex<BTreeSet<K>>,
    wake: Notify,
    nudge: Notify,
}

pub struct Subscription<K, V> {
    shared: Arc<Mutex<Shared<K, V>>>,
    reader: Arc<Reader<K>>,
    /// The keys of the snapshot that have yet to be sent.
    snapshot: BTreeSet<K>,
}

pub struct Batch<K, V> {
    pub changed: Vec<Arc<V>>,
    pub removed: Vec<K>,
    /// The snapshot is complete.
    pub synced: bool,
    /// Every change up to this one has been given. Zero while some are still owed.
    pub sequence: u64,
}

impl<K: Ord + Clone, V: PartialEq> Feed<K, V> {
    /// Changes are numbered from after `sequence`.
    pub fn new(sequence: u64) -> Self {
        Self {
            shared: Arc::new(Mutex::new(Shared {
                items: BTreeMap::new(),
                readers: Vec::new(),
                sequence,
                flushed: sequence,
            })),
        }
    }

    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        self.shared.lock().items.get(key).cloned()
    }

    pub fn read<T>(&self, reader: impl FnOnce(&BTreeMap<K, Arc<V>>) -> T) -> T {
        reader(&self.shared.lock().items)
    }

    pub fn last_urgent(&self) -> u64 {
        self.shared.lock().flushed
    }

    /// Makes every change so far urgent, and returns the last.
    pub fn flush(&self) -> u64 {
        let mut shared = self.shared.lock();
        if shared.flushed < shared.sequence {
            shared.tell(Urgency::Now, |_| true);
        }
        shared.flushed
    }

    /// Sets or removes an item, and tells readers if that changed it.
    pub fn set(&self, key: &K, value: Option<V>) {
        let is_same = self.get(key).as_deref() == value.as_ref();
        if !is_same {
            self.announce(key, value, Urgency::Now);
        }
    }

    /// The same, but tells readers whether or not it changed.
    pub fn announce(&self, key: &K, value: Option<V>, urgency: Urgency) {
        let mut shared = self.shared.lock();
        match value {
            Some(value) => shared.items.insert(key.clone(), Arc::new(value)),
            None => shared.items.remove(key),
        };
        shared.tell(urgency, |reader| {
            let is_wanted = (reader.wants)(key);
            reader.owed.lock().extend(is_wanted.then(|| key.clone()));
            is_wanted
        });
    }

    /// Wakes every reader, for a change to something that is sent beside the items.
    pub fn touch(&self) {
        self.shared.lock().tell(Urgency::Now, |_| true);
    }

    pub fn subscribe(&self, wants: impl Fn(&K) -> bool + Send + Sync + 'static) -> Subscription<K, V> {
        let mut shared = self.shared.lock();
        let snapshot = shared.items.keys().filter(|key| wants(key)).cloned().collect();
        let reader = Arc::new(Reader {
            wants: Box::new(wants),
            owed: Mutex::default(),
            wake: Notify::new(),
            nudge: Notify::new(),
        });
        reader.wake.notify_one();
        shared.readers.retain(|reader| reader.strong_count() > 0);
        shared.readers.push(Arc::downgrade(&reader));
        Subscription { shared: self.shared.clone(), reader, snapshot }
    }
}

impl<K, V> Shared<K, V> {
    fn tell(&mut self, urgency: Urgency, has_news: impl Fn(&Reader<K>) -> bool) {
        self.sequence += 1;
        if urgency == Urgency::Now {
            self.flushed = self.sequence;
        }
        for reader in self.readers.iter().filter_map(Weak::upgrade).filter(|reader| has_news(reader)) {
            if urgency == Urgency::Now { &reader.wake } else { &reader.nudge }.notify_one();
        }
    }
}

impl<K: Ord + Clone, V> Subscription<K, V> {
    /// Waits for news. The first batch comes at once, even if it is empty.
    pub async fn next(&mut self, size_of: impl Fn(&V) -> usize) -> Batch<K, V> {
        let Reader { wake, nudge, owed, .. } = &*self.reader;
        let leisurely = async {
            while owed.lock().is_empty() {
                nudge.notified().await;
            }
            tokio::time::sleep(LEISURE).await;
        };
        tokio::select! {
            biased;
            () = wake.notified() => {}
            () = leisurely => {}
        }
        let shared = self.shared.lock();
        let mut owed = self.reader.owed.lock();
        let (mut changed, mut removed, mut bytes) = (Vec::new(), Vec::new(), 0);
        while bytes < MAX_BATCH_BYTES
            && let Some(key) = self.snapshot.pop_first().or_else(|| owed.pop_first())
        {
            // A removal is a namespace and a name.
            bytes += shared.items.get(&key).map_or(320, |item| size_of(item));
            match shared.items.get(&key) {
                Some(item) => changed.push(item.clone()),
                None => removed.push(key),
            }
        }
        let is_drained = self.snapshot.is_empty() && owed.is_empty();
        if !is_drained {
            self.reader.wake.notify_one();
        }
        Batch {
            changed,
            removed,
            synced: self.snapshot.is_empty(),
            sequence: if is_drained { shared.sequence } else { 0 },
        }
    }

    /// A gRPC stream of the batches. At shutdown it ends with `UNAVAILABLE`, so that clients reconnect.
    pub fn into_stream<M>(
        self,
        stopping: CancellationToken,
        size_of: fn(&V) -> usize,
        message: impl FnMut(Batch<K, V>) -> M,
    ) -> impl Stream<Item = Result<M, Status>> {
        let batches = stream::unfold(self, move |mut subscription| async move {
            Some((subscription.next(size_of).await, subscription))
        });
        let farewell = stream::once(async { Err(Status::unavailable("the server is shutting down")) });
        batches.map(message).map(Ok).take_until(stopping.cancelled_owned()).chain(farewell)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_slow_reader_gets_only_the_latest() {
        let feed = Feed::new(0);
        let mut reader = feed.subscribe(|key| *key != "ignored");
        assert!(reader.next(|_| 1).await.synced);
        (0..1000).for_each(|value| feed.set(&"web", Some(value)));
        feed.set(&"ignored", Some(1));
        feed.set(&"brief", Some(1));
        feed.set(&"brief", None);
        let batch = reader.next(|_| 1).await;
        assert_eq!((batch.changed, batch.removed, batch.sequence), (vec![Arc::new(999)], vec!["brief"], 1003));
    }

    #[tokio::test(start_paused = true)]
    async fn a_change_that_is_not_urgent_waits_for_a_moment_or_a_flush() {
        let (feed, start) = (Feed::new(0), tokio::time::Instant::now());
        let mut reader = feed.subscribe(|_| true);
        reader.next(|_| 1).await;
        feed.announce(&"web", Some(1), Urgency::Soon);
        assert_eq!(feed.last_urgent(), 0);
        assert_eq!((reader.next(|_| 1).await.changed.len(), start.elapsed()), (1, LEISURE));
        feed.announce(&"web", Some(2), Urgency::Soon);
        assert_eq!((feed.flush(), reader.next(|_| 1).await.sequence, start.elapsed()), (3, 3, LEISURE));
    }

    #[tokio::test]
    async fn a_large_snapshot_comes_in_parts() {
        let feed = Feed::new(0);
        (0..5).for_each(|key| feed.set(&key, Some(key)));
        let mut reader = feed.subscribe(|_| true);
        let mut parts = Vec::new();
        for _ in 0..3 {
            let batch = reader.next(|_| MAX_BATCH_BYTES / 2).await;
            parts.push((batch.changed.len(), batch.synced, batch.sequence));
        }
        assert_eq!(parts, [(2, false, 0), (2, false, 0), (1, true, 5)]);
    }
}
