//! One seed: a release, random interference, and then everything must settle.

use std::{collections::BTreeMap, time::Duration};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::Value;
use tonic::{Code, Status};
use tranche_proto::v1;

use super::{
    case::{Case, is_broken},
    checker::Checker,
};
use crate::{
    harness::{PodLog, Scope, eventually, same},
    in_place::{adopt, image_of, scale, set_version},
};

struct Run<'a> {
    scope: &'a Scope<'a>,
    case: &'a Case,
    rng: StdRng,
    pods: PodLog,
    checker: Checker<'a>,
    size: u32,
    versions: u32,
    story: Vec<String>,
}

/// Tells what was done, if the run fails.
impl Drop for Run<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}: {:?}\n  {}", self.scope.namespace, self.case, self.story.join("\n  "));
        }
    }
}

pub(super) async fn run(scope: &Scope<'_>, seed: u64) {
    let mut rng = StdRng::seed_from_u64(seed);
    let case = Case::new(&mut rng);
    adopt(scope, &case.app("v1"), &case.plan()).await;
    let (pods, checker, story) = (scope.log_pods().await, Checker::new(&case), vec![format!("seed {seed}")]);
    let mut run = Run { scope, case: &case, rng, pods, checker, size: case.size, versions: 1, story };
    run.release().await;
    for _ in 0..run.rng.random_range(2..=6) {
        if run.rng.random_bool(0.5) {
            run.rest().await;
        } else {
            // Not a wait for anything: it only picks a moment in mid-move.
            tokio::time::sleep(Duration::from_millis(run.rng.random_range(0..400))).await;
        }
        run.interfere().await;
    }
    run.finish().await;
    run.checker.check(&run.pods.events().await);
    scope.delete_plan("web", v1::DeletePlanRequest { reap: true, ..Default::default() }).await.unwrap();
}

fn tag_of(image: &str) -> String {
    image.rsplit(':').next().unwrap().to_owned()
}

fn released_by(rollout: &v1::Rollout) -> String {
    tag_of(&rollout.targets[0].images["app"])
}

/// A command may come at a moment when it makes no sense. Any other error is a fault.
fn unless_refused<T>(result: Result<T, Status>) {
    if let Err(status) = result {
        assert!(matches!(status.code(), Code::FailedPrecondition | Code::NotFound), "{status}");
    }
}

impl Run<'_> {
    fn tell(&mut self, what: String) {
        self.checker.count_action();
        self.story.push(format!("{} at {}: {what}", jiff::Timestamp::now(), self.pods.position()));
    }

    async fn interfere(&mut self) {
        let status = self.scope.status("web").await.unwrap();
        let rollout = status.rollout.clone().unwrap();
        match self.rng.random_range(0..20) {
            0..5 => self.approve(&status).await,
            5..10 => {
                let size = self.rng.random_range(0..=12);
                self.scale(size).await;
            }
            10..13 => {
                self.tell(format!("abort {}", rollout.name));
                unless_refused(self.scope.abort(&rollout.name).await);
            }
            13..16 => self.release().await,
            16 => self.revert().await,
            17 => {
                self.tell("undo".to_owned());
                unless_refused(self.scope.undo("web", 0).await);
            }
            18 => {
                self.tell(format!("retry {}", rollout.name));
                unless_refused(self.scope.retry(&rollout.name).await);
            }
            _ => {
                self.tell(format!("pause {}", rollout.name));
                unless_refused(self.scope.pause(&rollout.name).await);
                self.scale(self.size + 1).await;
                unless_refused(self.scope.resume(&rollout.name).await);
            }
        }
    }

    async fn release(&mut self) {
        self.versions += 1;
        let tag = format!("{}{}", if self.rng.random_bool(0.15) { "bad" } else { "v" }, self.versions);
        self.tell(format!("release {tag}"));
        let stop = self.case.next_stop(0);
        self.checker.allow(self.pods.position(), |allowance| allowance.stops.extend([(tag.clone(), stop)]));
        set_version(self.scope, &self.case.app(&tag)).await;
    }

    /// Puts back the template of the last rollout that succeeded.
    async fn revert(&mut self) {
        let request = v1::ListRolloutsRequest {
            namespace: self.scope.namespace.clone(),
            plan: "web".into(),
            ..Default::default()
        };
        let history = self.scope.world.commands().list_rollouts(request).await.unwrap().into_inner().rollouts;
        let tag =
            history.iter().find(|rollout| rollout.phase() == v1::Phase::Complete).map_or("v1".to_owned(), released_by);
        self.tell(format!("revert to {tag}"));
        set_version(self.scope, &self.case.app(&tag)).await;
    }

    async fn approve(&mut self, status: &v1::PlanStatus) {
        let rollout = status.rollout.as_ref().unwrap();
        let Some(gate) = rollout.gates.iter().find(|gate| gate.state() == v1::GateState::Waiting) else { return };
        self.tell(format!("approve {} of {}", gate.id, rollout.name));
        let next = self.case.next_stop(gate.batches_before as usize);
        self.checker.allow(self.pods.position(), |allowance| {
            allowance.stops.entry(released_by(rollout)).and_modify(|stop| *stop = next.max(*stop));
        });
        unless_refused(self.scope.approve(&rollout.name, &gate.id).await);
    }

    async fn scale(&mut self, size: u32) {
        let is_shrinking = size < std::mem::replace(&mut self.size, size);
        self.checker.allow(self.pods.position(), |allowance| {
            allowance.sizes.push(size);
            allowance.is_shrinking = is_shrinking;
        });
        self.tell(format!("scale to {size}"));
        scale(self.scope, size).await;
        if is_shrinking {
            let is_observed =
                |object: &Value| object["status"]["observedGeneration"] == object["metadata"]["generation"];
            self.scope.until("Deployment", "web", is_observed).await;
            eventually("the sets to shrink", async || {
                same(self.scope.list("ReplicaSet").await.iter().all(is_observed), true)
            })
            .await;
            self.checker.allow(self.pods.events().await.len(), |allowance| allowance.is_shrinking = false);
        }
    }

    /// Waits until nothing more will happen by itself, and the pods are exactly where they should be.
    async fn rest(&mut self) -> v1::PlanStatus {
        let status = eventually("rest", async || {
            let status = self.scope.status("web").await.unwrap();
            self.is_at_rest(&status).await.map_err(|seen| format!("{seen}; {:?}", status.waiting))?;
            Ok(status)
        })
        .await;
        // A batch of broken pods never ends, so there is no telling when Kubernetes and we have stopped moving in it.
        if status.waiting.as_ref().is_none_or(|waiting| waiting.reason != "BatchInProgress") {
            let size = self.size;
            self.checker.allow(self.pods.events().await.len(), |allowance| allowance.sizes = vec![size]);
        }
        status
    }

    async fn is_at_rest(&self, status: &v1::PlanStatus) -> Result<(), String> {
        let (rollout, size) = (status.rollout.as_ref().unwrap(), self.size);
        let reason = status.waiting.as_ref().map_or("Ready", |waiting| &waiting.reason);
        let is_stuck = reason == "BatchInProgress" && is_broken(&released_by(rollout));
        if !is_stuck && !matches!(reason, "Ready" | "AwaitingApproval" | "Reverted" | "RevisionBarred" | "ScaledToZero")
        {
            return Err("moving".to_owned());
        }
        let deployment = self.scope.get("Deployment", "web").await;
        let template = tag_of(image_of(&deployment));
        same(status.targets[0].pods.unwrap().size, size)?;
        same(released_by(rollout) == template || reason == "RevisionBarred", true)?;
        same(deployment["spec"]["paused"] == true, reason != "Ready")?;
        same(&deployment["status"]["observedGeneration"], &deployment["metadata"]["generation"])?;
        if is_stuck {
            return Ok(());
        }
        let (new, old) = match rollout.gates.iter().find(|gate| gate.state() == v1::GateState::Waiting) {
            _ if reason == "Ready" => (size, 0),
            Some(gate) if reason == "AwaitingApproval" => {
                let batch = gate.batches_before as usize - 1;
                (self.case.goal(batch, size), self.case.old_at_gate(batch, size))
            }
            _ => (0, size),
        };
        let mut replicas: BTreeMap<String, u32> = self.scope.replicas().await;
        same(&self.pods.events().await.last().unwrap().wanted, &replicas)?;
        let found = (replicas.remove(&template).unwrap_or(0), replicas.values().sum::<u32>(), replicas.len() <= 1);
        same(found, (new, old, true))
    }

    /// Approves good versions to the end, and aborts broken ones.
    async fn finish(&mut self) {
        if self.size == 0 {
            self.scale(2).await;
        }
        loop {
            let status = self.rest().await;
            let rollout = status.rollout.as_ref().unwrap();
            if rollout.is_finished() {
                return;
            } else if is_broken(&released_by(rollout)) {
                self.tell(format!("abort {}", rollout.name));
                unless_refused(self.scope.abort(&rollout.name).await);
            } else {
                self.approve(&status).await;
            }
            let seen = status.rollout;
            self.scope.until_status("web", "moving on", |status| status.rollout != seen).await;
        }
    }
}
