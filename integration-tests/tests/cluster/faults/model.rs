//! The simulation's model and the real controllers run the same scripts, and must agree after every move.

use serde_json::{Value, json};
use tranche_core::{
    fields::Amount::{self, Count, Percent},
    workload::Kind,
};
use tranche_simulation::model::{Cluster, Shape, Spec, Tag};

use self::Move::*;
use crate::{
    harness::{App, Scope, eventually, in_namespace, same},
    kinds::{add_node, as_kind},
    unhealthy::add_quota,
};

const BAD: u8 = Tag::BROKEN;

#[derive(Clone, Copy, Debug)]
enum Move {
    Ship(u8),
    Scale(u32),
    Pause(bool),
    Partition(u32),
    /// Writes a version's set as Tranche does: controlled by the Deployment, or out of its sight.
    Give(u8, u32),
    Borrow(u8, u32),
    /// Gives a set with a mark in its template, so that it does not pass for the Deployment's new one.
    Disguise(u8, u32),
    DeletePod(u32),
    Quota(u32),
}

fn shape(kind: Kind, surge: Amount, unavailable: Amount) -> Shape {
    Shape { kind, surge, unavailable, recreates: false, keeps_sets: true, is_ordered: true }
}

fn rolling(surge: Amount, unavailable: Amount) -> Shape {
    shape(Kind::Deployment, surge, unavailable)
}

#[test]
fn a_paused_deployment_balances_its_sets_as_the_model_does() {
    let start = [Pause(true), Ship(1)];
    let crossing = [Borrow(1, 2), Give(1, 4), Give(1, 5), Give(0, 5), Give(0, 3), Give(0, 2), Pause(false)];
    agree(rolling(Count(2), Count(0)), 10, &[&start[..], &crossing].concat());
    let ties = [Give(1, 2), Give(0, 2), Borrow(1, 1), Give(1, 1), Scale(0), Scale(2)];
    agree(rolling(Count(1), Count(0)), 3, &[&start[..], &ties].concat());
    agree(rolling(Count(4), Count(0)), 2, &[Pause(true), Ship(BAD), Give(BAD, 1)]);
}

#[test]
fn scaling_is_shared_out_as_the_model_does() {
    agree(rolling(Percent(25), Count(0)), 8, &[Pause(true), Ship(BAD), Give(BAD, 3), Scale(14), Scale(5), Scale(9)]);
}

#[test]
fn a_disguised_set_does_not_win_by_scaling_as_in_the_model() {
    let shrink = [Scale(4), Give(1, 4)];
    agree(rolling(Count(2), Count(0)), 10, &[&[Pause(true), Ship(1), Disguise(1, 5)], &shrink[..]].concat());
}

#[test]
fn a_quota_is_filled_as_the_model_does() {
    agree(rolling(Count(1), Count(1)), 4, &[Quota(4), Pause(true), Ship(1), Borrow(1, 1), Scale(6)]);
}

#[test]
fn kubernetes_own_strategies_stop_where_the_model_does() {
    agree(rolling(Count(2), Count(1)), 6, &[Ship(BAD), Ship(BAD + 1), Ship(1)]);
    agree(
        Shape { recreates: true, ..rolling(Count(0), Count(0)) },
        3,
        &[Ship(BAD), Ship(1), Pause(true), Ship(2), Give(2, 1)],
    );
    agree(shape(Kind::DaemonSet, Count(0), Count(2)), 4, &[Ship(BAD), Ship(1), Pause(true), Ship(2), DeletePod(3)]);
}

#[test]
fn a_stateful_set_follows_its_partition_as_the_model_does() {
    let ordered = shape(Kind::StatefulSet, Count(0), Count(1));
    let script =
        [Partition(9), Ship(1), Partition(2), DeletePod(0), Scale(4), Partition(9), DeletePod(3), Scale(0), Scale(2)];
    agree(ordered, 3, &script);
    agree(ordered, 3, &[Ship(BAD), Ship(0), DeletePod(2)]);
    agree(Shape { is_ordered: false, ..ordered }, 3, &[Ship(BAD), Ship(0)]);
}

fn agree(shape: Shape, size: u32, script: &[Move]) {
    in_namespace(async |scope| {
        let mut pair = Twins { scope, shape, model: Cluster::default() };
        pair.create(size).await;
        for (done, next) in script.iter().enumerate() {
            pair.make(*next).await;
            pair.compare(&format!("{:?}", &script[..=done])).await;
        }
    });
}

struct Twins<'a> {
    scope: Scope<'a>,
    shape: Shape,
    model: Cluster,
}

fn template(app: &App, tag: u8) -> Value {
    let state = if Tag(tag).is_healthy() { "ready" } else { "unready" };
    app.version(&tag.to_string()).pods("state", state).0["spec"]["template"].take()
}

impl Twins<'_> {
    fn app(&self, size: u32) -> App {
        let (Shape { kind, surge, unavailable, recreates, is_ordered, .. }, web) = (self.shape, App::new("web", size));
        match kind {
            Kind::Deployment if recreates => web.with(&["spec", "strategy"], json!({"type": "Recreate"})),
            Kind::Deployment => web.budget(json!(surge), json!(unavailable)),
            Kind::StatefulSet => as_kind(&web, "StatefulSet", &self.scope)
                .with(&["spec", "podManagementPolicy"], if is_ordered { "OrderedReady" } else { "Parallel" }),
            Kind::DaemonSet => as_kind(&web, "DaemonSet", &self.scope)
                .with(&["spec", "updateStrategy", "rollingUpdate"], json!({"maxUnavailable": unavailable})),
        }
    }

    async fn create(&mut self, size: u32) {
        for node in (0..size).filter(|_| self.shape.kind == Kind::DaemonSet) {
            add_node(&self.scope, node).await;
        }
        let app = self.app(size);
        self.scope.apply(&app.with(&["spec", "template"], template(&app, 0)).0).await;
        self.model.add(self.shape, Spec { size, ..Spec::default() });
        self.compare("the start").await;
    }

    async fn make(&mut self, next: Move) {
        let (app, model) = (self.app(0), &mut self.model);
        let spec = match next {
            Ship(tag) => {
                model.edit(0, |spec| spec.template = Tag(tag));
                json!({"template": template(&app, tag)})
            }
            Scale(size) => {
                model.edit(0, |spec| spec.size = size);
                json!({"replicas": size})
            }
            Pause(paused) => {
                model.edit(0, |spec| spec.paused = paused);
                let is_daemon = self.shape.kind == Kind::DaemonSet;
                if is_daemon { json!({"updateStrategy": {"type": "OnDelete"}}) } else { json!({"paused": paused}) }
            }
            Partition(partition) => {
                model.edit(0, |spec| spec.partition = partition);
                json!({"updateStrategy": {"rollingUpdate": {"partition": partition}}})
            }
            Give(tag, replicas) | Borrow(tag, replicas) | Disguise(tag, replicas) => {
                let (is_borrowed, is_disguised) = (matches!(next, Borrow(..)), matches!(next, Disguise(..)));
                model.write_set(Tag(tag), replicas, is_borrowed, is_disguised);
                return self.write_set(tag, replicas, is_borrowed, is_disguised).await;
            }
            Quota(pods) => {
                model.quota = Some(pods);
                return add_quota(&self.scope, pods).await;
            }
            DeletePod(place) => {
                model.delete_pod(place);
                let pod = &self.scope.list("Pod").await[place as usize]["metadata"];
                let name = pod["name"].as_str().unwrap();
                self.scope.delete("Pod", name).await;
                return drop(self.scope.until("Pod", name, |now| now["metadata"]["uid"] != pod["uid"]).await);
            }
        };
        self.scope.patch(&self.shape.kind.to_string(), "web", json!({"spec": spec})).await;
    }

    async fn write_set(&self, tag: u8, replicas: u32, is_borrowed: bool, is_disguised: bool) {
        let deployment = self.scope.get("Deployment", "web").await;
        let size = u32::try_from(deployment["spec"]["replicas"].as_u64().unwrap()).unwrap();
        let controller = if is_borrowed {
            self.scope.apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "lender"}})).await
        } else {
            deployment.clone()
        };
        let owner = json!({
            "apiVersion": controller["apiVersion"], "kind": controller["kind"], "controller": true,
            "name": controller["metadata"]["name"], "uid": controller["metadata"]["uid"],
        });
        let annotations = json!({
            "deployment.kubernetes.io/desired-replicas": size.to_string(),
            "deployment.kubernetes.io/max-replicas": (size + self.shape.surge.of(size)).to_string(),
        });
        let mut set = json!({"metadata": {"ownerReferences": [owner], "annotations": annotations}, "spec": {"replicas": replicas}});
        let mark = json!(is_disguised.then_some("mark"));
        set["spec"]["template"] = json!({"metadata": {"uid": mark}});
        let sets = self.scope.list("ReplicaSet").await;
        if let Some(known) = sets.iter().find(|set| tag_of(&set["spec"]["template"]) == Tag(tag)) {
            return drop(self.scope.patch("ReplicaSet", known["metadata"]["name"].as_str().unwrap(), set).await);
        }
        // Sets made in the same second are ordered by name, and this one must count as the newer.
        let (hash, mut template) = (format!("zz{tag}"), deployment["spec"]["template"].clone());
        template["metadata"]["labels"]["pod-template-hash"] = hash.clone().into();
        template["metadata"]["uid"] = mark;
        (set["apiVersion"], set["kind"]) = ("apps/v1".into(), "ReplicaSet".into());
        set["metadata"]["name"] = format!("web-{hash}").into();
        set["metadata"]["labels"] = template["metadata"]["labels"].clone();
        set["spec"]["selector"] = json!({"matchLabels": template["metadata"]["labels"]});
        set["spec"]["template"] = template;
        self.scope.apply(&set).await;
    }

    async fn compare(&mut self, story: &str) {
        self.model.settle();
        let (scope, wanted) = (&self.scope, self.model.running());
        let ready = wanted.iter().filter(|tag| tag.is_healthy()).count() as u64;
        let is_deployment = self.shape.kind == Kind::Deployment;
        eventually(&format!("the model's pods after {story}"), async || {
            let workload = scope.get(&self.shape.kind.to_string(), "web").await;
            let sets = scope.list("ReplicaSet").await;
            for object in sets.iter().chain([&workload]) {
                same(&object["status"]["observedGeneration"], &object["metadata"]["generation"])?;
            }
            let counted = if is_deployment { sets } else { vec![workload] };
            let sum = |part: &str, fields: &[&str]| -> u64 {
                counted.iter().flat_map(|object| fields.iter().filter_map(|field| object[part][field].as_u64())).sum()
            };
            same(sum("status", &["readyReplicas", "numberReady"]), ready)?;
            same(sum("status", &["replicas", "currentNumberScheduled"]), wanted.len() as u64)?;
            let mut running: Vec<Tag> = scope.list("Pod").await.iter().map(tag_of).collect();
            running.sort();
            same(&running, &wanted)
        })
        .await;
    }
}

fn tag_of(pod: &Value) -> Tag {
    Tag(pod["spec"]["containers"][0]["image"].as_str().unwrap().rsplit(':').next().unwrap().parse().unwrap())
}
