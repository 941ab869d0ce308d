//! A workload that is being taken down, and waiting for it to change.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use tranche_core::drivers::reap::Awaited;
use tranche_runtime::Subscription;

use crate::{
    cluster::{Cluster, Seen, Subject},
    error::{Error, Result},
    workload::Workload,
};

pub(super) struct Doomed<'a> {
    pub(super) workload: Workload<'a>,
    /// Every write names it, so nothing remade under the same name is touched.
    pub(super) uid: &'a str,
    pub(super) plan: &'a str,
    pub(super) deadline: Instant,
    pub(super) grace: Option<Duration>,
}

impl Doomed<'_> {
    pub(super) fn changes(&self) -> Changes {
        let Workload { cluster, namespace, reference } = self.workload;
        let wanted = Subject::Workload((namespace.to_owned(), reference.clone()));
        Changes::new(cluster, self.deadline, move |subject| *subject == wanted)
    }
}

/// Made before the cache is read, so that no change is missed in between.
pub(super) struct Changes {
    subscription: Subscription<Subject, Seen>,
    deadline: Instant,
}

impl Changes {
    pub(super) fn new(
        cluster: &Cluster,
        deadline: Instant,
        wants: impl Fn(&Subject) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { subscription: cluster.feed.subscribe(wants), deadline }
    }

    /// Waits for any change. `awaited` is for the error, should the deadline come first.
    pub(super) async fn wait(&mut self, awaited: Awaited) -> Result<()> {
        timeout_at(self.deadline, self.subscription.next(|_| 0)).await.map(drop).map_err(|_| Error::TimedOut(awaited))
    }
}
