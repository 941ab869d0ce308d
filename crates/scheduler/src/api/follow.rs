//! Following one release to its end.

use std::{collections::BTreeMap, sync::Arc};

use futures::{Stream, stream};
use tonic::Status;
use tranche_core::{
    plan::Violation,
    progression::{Release, find_release},
    rollout::Rollout,
};
use tranche_proto::{invalid_field, v1};
use tranche_runtime::{Key, Subscription};

use super::{no_plan, plan_key, session::Session};
use crate::{
    report::Report,
    scheduler::{Job, Scheduler},
};

/// Wakes a stream whenever one plan's progress changes.
pub(super) struct Changes {
    pub(super) scheduler: Arc<Scheduler>,
    job: Job,
    subscription: Subscription<Job, Report>,
}

impl Changes {
    pub(super) fn of(scheduler: Arc<Scheduler>, plan: Key) -> Self {
        let (job, wanted) = (Job::Plan(plan.clone()), Job::Plan(plan));
        Self { subscription: scheduler.feed.subscribe(move |other| *other == wanted), scheduler, job }
    }

    /// The first call returns at once.
    pub(super) async fn next(&mut self) -> Result<(), Status> {
        let change = self.scheduler.stopping.run_until_cancelled(self.subscription.next(|_| 0)).await;
        change.map(drop).ok_or_else(|| Status::unavailable("the server is shutting down"))
    }

    pub(super) fn waiting(&self) -> Option<v1::Waiting> {
        self.scheduler.feed.get(&self.job)?.progress()?.waiting
    }
}

struct Follower {
    key: Key,
    /// Set as soon as the release has a rollout, so that no later one is taken for it.
    rollout: Option<String>,
    images: BTreeMap<String, String>,
    changes: Changes,
    last: Option<v1::WatchRolloutResponse>,
}

pub(super) async fn follow(
    scheduler: Arc<Scheduler>,
    request: v1::WatchRolloutRequest,
) -> Result<impl Stream<Item = Result<v1::WatchRolloutResponse, Status>>, Status> {
    let key = plan_key(&request.namespace, &request.plan)?;
    let rollout = Some(request.rollout).filter(|name| !name.is_empty());
    if rollout.as_ref().is_some_and(|name| Rollout::plan_in(name) != Some(&key.name)) {
        return Err(invalid_field(Violation::new(
            "rollout",
            format!("must be one of the plan's, such as {}-2", key.name),
        )));
    }
    Session::open(&scheduler, &key).await.catch_up().await?;
    let changes = Changes::of(scheduler, key.clone());
    let follower = Follower { key, rollout, images: request.images, changes, last: None };
    Ok(stream::try_unfold(follower, async |mut follower| Ok(follower.next().await?.map(|message| (message, follower)))))
}

impl Follower {
    async fn next(&mut self) -> Result<Option<v1::WatchRolloutResponse>, Status> {
        if self.last.as_ref().and_then(|last| last.rollout.as_ref()).is_some_and(v1::Rollout::is_finished) {
            return Ok(None);
        }
        loop {
            self.changes.next().await?;
            let message = self.look()?;
            if self.last.as_ref() != Some(&message) {
                return Ok(Some(self.last.insert(message).clone()));
            }
        }
    }

    fn look(&mut self) -> Result<v1::WatchRolloutResponse, Status> {
        let snapshot = self.changes.scheduler.store.lock().snapshot(&self.key);
        snapshot.plan.as_ref().ok_or_else(|| no_plan(&self.changes.scheduler, &self.key))?;
        let situation = snapshot.situation();
        let rollout = match find_release(&situation, self.rollout.as_deref(), &self.images) {
            Release::Found(rollout) => Some(rollout),
            Release::NotYet => None,
            Release::Never(cause) => return Err(Status::failed_precondition(cause)),
        };
        self.rollout = rollout.map(|rollout| rollout.id.name.clone()).or(self.rollout.take());

        Ok(v1::WatchRolloutResponse {
            rollout: rollout.map(|rollout| v1::Rollout::new(&self.key.namespace, rollout)),
            waiting: self.changes.waiting(),
        })
    }
}
