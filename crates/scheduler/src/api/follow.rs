//! Following one release to its end.

use std::{collections::BTreeMap, sync::Arc};

use futures::{Stream, stream};
use tonic::Status;
use tranche_core::{
    fields::Violation,
    progression::{Awaited, find_awaited},
    rollout::Rollout,
    workload::ObjectId,
};
use tranche_proto::{invalid_field, v1};
use tranche_runtime::{Key, Subscription};

use super::{no_plan, plan_key, session::Session};
use crate::failure::Failure;
use crate::{
    leader::Report,
    leader::{Job, Scheduler},
};

/// Wakes a stream whenever one plan's progress changes.
pub(super) struct Changes {
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) plan: Key,
    subscription: Subscription<Job, Report>,
}

impl Changes {
    pub(super) fn of(scheduler: Arc<Scheduler>, plan: Key) -> Self {
        let wanted = Job::Plan(plan.clone());
        Self { subscription: scheduler.feed.subscribe(move |other| *other == wanted), scheduler, plan }
    }

    /// The first call returns at once.
    pub(super) async fn next(&mut self) -> Result<(), Status> {
        let change = self.scheduler.stopping.run_until_cancelled(self.subscription.next(|_| 0)).await;
        change.map(drop).ok_or_else(|| Status::unavailable("the server is shutting down"))
    }

    pub(super) fn waiting(&self) -> Option<v1::Waiting> {
        self.scheduler.feed.get(&Job::Plan(self.plan.clone()))?.progress()?.waiting
    }

    /// The rollout as it is now, and never a later one of its name.
    pub(super) fn rollout(&self, id: &ObjectId) -> Result<Arc<Rollout>, Status> {
        match self.scheduler.rollout(&self.plan.sibling(&id.name)) {
            Ok(rollout) if rollout.id == *id => Ok(rollout),
            Err(failure) if !matches!(failure, Failure::Missing(_)) => Err(failure.into()),
            _ => Err(Status::failed_precondition(format!(
                "rollout {} is no longer on record; it may have been deleted with its plan",
                id.name
            ))),
        }
    }
}

struct Follower {
    key: Key,
    name: Option<String>,
    /// Set as soon as the release has a rollout, so that no later one is taken for it.
    pinned: Option<ObjectId>,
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
    let pinned = match (&rollout, request.rollout_uid) {
        (_, uid) if uid.is_empty() => None,
        (Some(name), uid) => Some(ObjectId { name: name.clone(), uid }),
        (None, _) => return Err(invalid_field(Violation::new("rollout_uid", "needs `rollout`, the rollout's name"))),
    };
    Session::open(&scheduler, &key).await.catch_up().await?;
    let changes = Changes::of(scheduler, key.clone());
    let follower = Follower { key, name: rollout, pinned, images: request.images, changes, last: None };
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
        let name = self.pinned.as_ref().map(|id| id.name.as_str()).or(self.name.as_deref());
        let release = find_awaited(&situation, name, &self.images);
        // After the snapshot, so that a rollout which is still there now is the one in it.
        self.pinned.as_ref().map(|id| self.changes.rollout(id)).transpose()?;
        let rollout = match release {
            Awaited::Found(rollout) => Some(rollout),
            Awaited::NotYet => None,
            Awaited::Never(cause) => return Err(Status::failed_precondition(cause)),
        };
        self.pinned = self.pinned.take().or(rollout.map(|rollout| rollout.id.clone()));

        Ok(v1::WatchRolloutResponse {
            rollout: rollout.map(|rollout| v1::Rollout::new(&self.key.namespace, rollout)),
            waiting: self.changes.waiting(),
        })
    }
}
