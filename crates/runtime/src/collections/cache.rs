//! Answers that are kept for a moment. Callers that ask together share one request.

use std::{collections::HashMap, hash::Hash, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{sync::OnceCell, time::Instant};

pub(crate) struct Cache<K, V> {
    lifetime: Duration,
    capacity: usize,
    state: Mutex<State<K, V>>,
}

struct State<K, V> {
    entries: HashMap<K, (Instant, Arc<OnceCell<V>>)>,
    swept: Instant,
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    pub(crate) fn new(lifetime: Duration, capacity: usize) -> Self {
        Self { lifetime, capacity, state: Mutex::new(State { entries: HashMap::new(), swept: Instant::now() }) }
    }

    /// A failure is not kept.
    pub(crate) async fn get_or<E>(&self, key: K, fetch: impl Future<Output = Result<V, E>>) -> Result<V, E> {
        self.cell(key).get_or_try_init(|| fetch).await.cloned()
    }

    pub(crate) fn forget(&self, key: &K) {
        self.state.lock().entries.remove(key);
    }

    fn cell(&self, key: K) -> Arc<OnceCell<V>> {
        let State { entries, swept } = &mut *self.state.lock();
        let is_fresh = |since: &Instant| since.elapsed() < self.lifetime;
        if let Some((_, cell)) = entries.get(&key).filter(|(since, _)| is_fresh(since)) {
            return cell.clone();
        }
        if !is_fresh(swept) {
            entries.retain(|_, (since, _)| is_fresh(since));
            *swept = Instant::now();
        }
        if entries.len() >= self.capacity {
            entries.clear();
        }
        let cell = Arc::<OnceCell<V>>::default();
        entries.insert(key, (Instant::now(), cell.clone()));
        cell
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use futures::future::join_all;
    use tokio::time::sleep;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn an_answer_is_shared_until_it_expires_and_a_failure_is_not() {
        let (cache, requests) = (Cache::new(Duration::from_secs(5), 10), Cell::new(0));
        let ask = || {
            cache.get_or("key", async {
                requests.set(requests.get() + 1);
                sleep(Duration::from_secs(1)).await;
                if requests.get() == 1 { Err(()) } else { Ok(requests.get()) }
            })
        };
        assert_eq!(join_all([ask(), ask(), ask()]).await, [Err(()), Ok(2), Ok(2)]);
        sleep(Duration::from_secs(3)).await;
        assert_eq!(ask().await, Ok(3));
    }
}
