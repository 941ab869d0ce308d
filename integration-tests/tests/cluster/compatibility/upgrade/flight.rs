//! One plan's way through the upgrade, and what must hold for any plan.

use std::collections::BTreeSet;

use serde_json::Value;
use tokio::sync::Barrier;
use tranche_proto::v1;

use crate::{
    compatibility::items,
    harness::{PodLog, Scope},
    kinds::until_ready_pods,
};

pub(super) struct Flight<'a> {
    name: &'a str,
    pub(super) scope: Scope<'a>,
    /// Every change to the namespace's pods, from before the first.
    pub(super) pods: PodLog,
    stages: &'a Barrier,
}

impl<'a> Flight<'a> {
    pub(super) async fn new(name: &'a str, scope: Scope<'a>, stages: &'a Barrier) -> Self {
        Self { name, pods: scope.log_pods().await, scope, stages }
    }

    /// Goes through the upgrade, doing one thing just before the release's services stop, and one while none run.
    /// Returns once today's have run for a while, with the rollouts as the release left them.
    pub(super) async fn cross(
        &self,
        at_the_last: impl Future<Output = ()>,
        meanwhile: impl Future<Output = ()>,
    ) -> Vec<Value> {
        self.stages.wait().await;
        at_the_last.await;
        self.stages.wait().await;
        self.stages.wait().await;
        let left = self.scope.list("Rollout").await;
        meanwhile.await;
        self.stages.wait().await;
        self.stages.wait().await;
        for rollout in &left {
            self.assert_continued(rollout).await;
        }
        left
    }

    /// The same for a plan that has no cause to move: its pods, its rollouts and what it waits for all stay as they are.
    pub(super) async fn cross_standing_still(&self) {
        let mut before = None;
        let left = self.cross(async { before = Some(self.position().await) }, async {}).await;
        assert_eq!(Some(self.position().await), before, "{}", self.name);
        let progress = |rollouts: &[Value]| -> Vec<Value> {
            let fields = ["phase", "batchesDone", "gates", "paused", "aborted", "settled", "milestones"];
            rollouts.iter().map(|it| fields.iter().map(|name| (*name, it["status"][name].clone())).collect()).collect()
        };
        assert_eq!(progress(&self.scope.list("Rollout").await), progress(&left), "{}", self.name);
    }

    /// The UIDs of the pods that have not been told to stop, how many were ever made, and the plan's state and wait.
    async fn position(&self) -> (BTreeSet<String>, usize, v1::PlanState, Option<v1::Waiting>) {
        let status = self.scope.until_status("web", "current", |status| !status.stale).await;
        let pods = self.scope.list("Pod").await;
        let staying = pods.iter().filter(|pod| pod["metadata"]["deletionTimestamp"].is_null());
        (
            staying.map(|pod| pod["metadata"]["uid"].to_string()).collect(),
            self.pods.events().await.iter().filter(|event| event.created.is_some()).count(),
            status.state(),
            // A message may be reworded.
            status.waiting.map(|waiting| v1::Waiting { message: String::new(), ..waiting }),
        )
    }

    /// It is the same rollout, no batch is undone, no gate has started over, and each that had passed is as it was.
    async fn assert_continued(&self, left: &Value) {
        let now = self.scope.get("Rollout", left["metadata"]["name"].as_str().unwrap()).await;
        assert_eq!([&now["metadata"]["uid"], &now["spec"]], [&left["metadata"]["uid"], &left["spec"]], "{}", self.name);
        let (was, is) = (&left["status"], &now["status"]);
        assert!(is["batchesDone"].as_u64().unwrap() >= was["batchesDone"].as_u64().unwrap(), "{}", self.name);
        for gate in items(&was["gates"]) {
            let kept = items(&is["gates"]).find(|it| it["id"] == gate["id"]).expect(self.name);
            assert_eq!(kept["startedAt"], gate["startedAt"], "{}", self.name);
            assert!(gate["state"] != "Passed" || kept == gate, "{}: {gate} became {kept}", self.name);
        }
    }

    /// Waits until `rollout` has released four pods of v2, and asserts that each was made once.
    pub(super) async fn until_released(&self, rollout: &str) {
        assert_eq!(self.scope.until_ready(rollout).await.outcome(), v1::Outcome::Released, "{}", self.name);
        self.until_pods("v2").await;
        assert_eq!([self.pods.created("v1").await, self.pods.created("v2").await], [4, 4], "{}", self.name);
    }

    /// Aborts `rollout`, and waits until four pods of v1 are all that there is.
    pub(super) async fn abort(&self, rollout: &str) {
        self.scope.abort(rollout).await.unwrap();
        assert_eq!(self.scope.until_settled(rollout).await.phase(), v1::Phase::Failed, "{}", self.name);
        self.until_pods("v1").await;
    }

    /// Waits until the workload is four pods of this version.
    pub(super) async fn until_pods(&self, tag: &str) {
        // A pair's pods are not labelled `web`, so Deployments are judged by their ReplicaSets.
        if self.scope.list("Deployment").await.is_empty() {
            until_ready_pods(&self.scope, &[(tag, 4)]).await;
        } else {
            self.scope.until_replicas(&[(tag, 4)]).await;
        }
    }

    /// Asserts that at least this many of the workload's pods were ready, ever since all four first were.
    pub(super) async fn assert_available(&self, fewest: u32) {
        let events = self.pods.events().await;
        let ready = events.iter().map(|it| it.available() - it.ready.get("job").unwrap_or(&0));
        let seen = ready.skip_while(|count| *count < 4).min().unwrap();
        assert!(seen >= fewest, "{}: only {seen} pods were ready", self.name);
    }
}
