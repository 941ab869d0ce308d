//! Releases of every kind while every fault strikes at random. `TRANCHE_RELEASES` says how many.

use std::{
    collections::{BTreeMap, BTreeSet},
    panic::AssertUnwindSafe,
    time::Duration,
};

use futures::{FutureExt, StreamExt, stream};
use kube::api::{ListParams, VersionMatch};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use tokio::{sync::RwLock, task::block_in_place, time::sleep};
use tranche_proto::v1::{self, Outcome};

use super::{
    Links, insist,
    proxy::Fault::{self, *},
    setting,
};
use crate::{
    checks::SUCCEEDS,
    configuration::{map_of, settings, using},
    harness::{Answer, App, PodLog, Scope, Server, World, eventually, image, in_own_cluster, same},
    in_place::GATE,
    kinds::{add_node, as_kind},
    members::ready_pods,
    pair,
    policies::{govern, until_governed},
    traffic::{Manifests, ROUTED, route, standing},
};

const AT_ONCE: usize = 9;
const FAULT_RATE: f64 = 0.08;
const SIZE: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    Rolling,
    Recreate,
    StatefulSet,
    DaemonSet,
    Pair,
    /// A Deployment and a StatefulSet in one wave.
    Members,
    /// A Deployment whose every release also edits a ConfigMap, of which the plan keeps copies.
    Versioned,
    /// A Deployment whose first batch gets a share of a route's requests.
    Routed,
    /// A Deployment whose webhook is required by a policy.
    Governed,
}

impl Method {
    /// How many workloads run each version.
    fn width(self) -> u32 {
        if self == Self::Members { 2 } else { 1 }
    }
}

/// One round, with how many releases each workload gets.
const ROUND: [(Method, u64); 9] = [
    (Method::Rolling, 2),
    (Method::Versioned, 2),
    (Method::Members, 2),
    (Method::Recreate, 2),
    (Method::StatefulSet, 1),
    (Method::DaemonSet, 2),
    (Method::Pair, 1),
    (Method::Routed, 2),
    (Method::Governed, 1),
];

#[test]
fn releases_keep_every_rule_under_mixed_faults() {
    in_own_cluster(async |Scope { world, .. }| {
        let (links, wanted) = (Links::install(world).await, setting("TRANCHE_RELEASES", 10));
        world.router().await;
        for (seed, proxy) in (0..).zip(links.proxies()) {
            let mut rng = StdRng::seed_from_u64(seed);
            let mut faults =
                [LostReply, Conflict, ServerError, Throttle, LostReply, Timeout, ServerError].into_iter().cycle();
            proxy.set_rule(move |asked| {
                rng.random_bool(FAULT_RATE).then(|| faults.find(|fault| asked.is_write || *fault != Conflict)).flatten()
            });
        }

        // The test's own requests are not meant to fail, so the API server restarts only between them.
        let api_server = RwLock::new(0);
        let rounds = wanted.div_ceil(ROUND.iter().map(|(_, releases)| releases).sum());
        let workloads = (0..rounds).flat_map(|round| ROUND.map(|(method, releases)| (round, method, releases)));
        let attempt = |(round, method, releases): (u64, Method, u64)| {
            let api_server = &api_server;
            let run = async move {
                let in_use = api_server.read().await;
                let lane = async move |scope| {
                    drop(in_use);
                    Lane { scope, api_server, method }.run(round, releases).await;
                };
                world.run(lane).await;
            };
            AssertUnwindSafe(run).catch_unwind().map(move |result| result.err().map(|_| (round, method)))
        };
        let results: Vec<_> = tokio::select! {
            results = stream::iter(workloads).map(attempt).buffer_unordered(AT_ONCE).collect() => results,
            () = disturb(world, &links) => unreachable!(),
            () = restart_api_server(world, &api_server) => unreachable!(),
        };

        let mut injected = BTreeMap::<Fault, u32>::new();
        for (fault, count) in links.proxies().into_iter().flat_map(|proxy| proxy.injected()) {
            *injected.entry(fault).or_default() += count;
        }
        println!("{rounds} rounds, with {injected:?}");
        assert_eq!(results.into_iter().flatten().collect::<Vec<_>>(), []);
        assert!(injected.len() == 7, "some kind of fault never struck: {injected:?}");
    });
}

/// Lags, drops and expires watches, and breaks links. It also restarts a service that exits, as a kubelet would.
async fn disturb(world: &World, links: &Links) {
    let mut rng = StdRng::seed_from_u64(9);
    for turn in 0.. {
        sleep(Duration::from_millis(400)).await;
        let proxy = *links.proxies().choose(&mut rng).unwrap();
        match turn % 6 {
            0 => proxy.end_watches(DroppedWatch),
            2 => proxy.end_watches(ExpiredWatch),
            4 => links.relays.choose(&mut rng).unwrap().break_for(Duration::from_millis(rng.random_range(0..500))),
            _ => proxy.set_lag(Duration::from_millis(*[0, 0, 50, 500].choose(&mut rng).unwrap())),
        }
        // Only the scheduler ever should, when it cannot renew its Lease.
        assert!(!world.executor.lock().has_exited() && !world.status.lock().has_exited());
        if world.scheduler.lock().has_exited() {
            block_in_place(|| world.scheduler.lock().start_again());
        }
    }
}

async fn restart_api_server(world: &World, in_use: &RwLock<u32>) {
    for (restarts, pause) in (1..).zip([12].into_iter().chain(std::iter::repeat(120))) {
        sleep(Duration::from_secs(pause)).await;
        let mut count = in_use.write().await;
        *count = restarts;
        world.sandbox.as_ref().unwrap().restart_api_server().await.unwrap();
        println!("API server restarts: {restarts}");
    }
}

fn with_token(mut object: Value, token: &str) -> Value {
    object["metadata"]["annotations"] = json!({"tranche.dev/release": token});
    object
}

struct Lane<'a> {
    scope: Scope<'a>,
    /// How often it has restarted.
    api_server: &'a RwLock<u32>,
    method: Method,
}

impl Lane<'_> {
    async fn directly<T>(&self, requests: impl Future<Output = T>) -> T {
        let _in_use = self.api_server.read().await;
        requests.await
    }

    async fn run(&self, round: u64, releases: u64) {
        let (scope, webhook) = (&self.scope, Server::start(&[Answer::Status(200)]).await);
        let last_gate = format!("after: [{{webhook: {{url: '{}'}}}}]", webhook.url);
        let (shift, rest, manifests) = match self.method {
            Method::Routed => {
                let manifests = self.directly(Manifests::apply(scope, &route(&scope.namespace))).await;
                ("traffic: {weight: 25%}, ", format!("{ROUTED}\n{last_gate}"), Some(manifests))
            }
            Method::Governed => {
                self.directly(govern(scope, &format!("require: {{{last_gate}}}"))).await;
                ("", String::new(), None)
            }
            _ => ("", last_gate, None),
        };
        let plan = format!(
            "before: [{{pod: {{{SUCCEEDS}}}}}]\nbatches: [{{to: 2, {shift}after: [{{approval: {{}}}}]}}]\n\
             historyLimit: 2\n{rest}"
        );
        let apps = self.directly(self.set_up(&plan)).await;
        let adoptions = self.directly(self.until_adopted()).await;
        if self.method == Method::Governed {
            until_governed(scope, "web").await;
        }
        let (mut stable, mut completed) = ("v1".to_owned(), 0);
        for release in 0..releases {
            let tag = format!("v{}", release + 2);
            let name = format!("web-{}", adoptions + release + 1);
            let restarts = *self.api_server.read().await;
            let pods = self.directly(scope.log_pods()).await.with_gaps();
            if self.method == Method::Versioned {
                self.directly(scope.apply(&with_token(settings("settings", &tag), &tag))).await;
            }
            for app in &apps {
                self.directly(scope.apply(&with_token(app.version(&tag).0, &tag))).await;
            }
            match self.method {
                Method::Pair => self.directly(pair::plan(scope, "", &plan)).await,
                Method::Members | Method::Versioned => {
                    self.directly(scope.plan("web", &self.plan_at(&plan, &tag))).await
                }
                _ => {}
            }
            scope.until_gate(&name, GATE).await;
            let (most, wanted) = (self.directly(pods.most_of(&tag)).await, 2 * self.method.width());
            assert_eq!(self.directly(self.most_asked_for(&tag, &pods)).await, wanted, "the gate was overshot");
            // A controller makes a pod again if the API server died before it answered.
            let may_be_repeated = most > wanted && *self.api_server.read().await > restarts;
            assert!(most == wanted || may_be_repeated, "the gate had {most} pods");
            if self.method == Method::Routed {
                let wanted = format!("{stable} | {tag} | web 750, web-preview 250");
                assert_eq!(self.directly(standing(scope)).await, wanted);
            }

            let outcome = if (round + release) % 3 == 1 {
                insist(async || scope.abort(&name).await).await;
                Outcome::Aborted
            } else {
                insist(async || scope.approve(&name, GATE).await).await;
                (stable, completed) = (tag, completed + 1);
                Outcome::Released
            };
            assert_eq!(scope.until_settled(&name).await.outcome(), outcome);
            self.directly(self.check_pods(&pods, &stable)).await;
            if self.method == Method::Versioned {
                self.directly(self.check_stable_data(&stable)).await;
            }
            if let Some(manifests) = &manifests {
                self.directly(manifests.assert_restored(scope)).await;
            }
        }

        let key = |body: &str| serde_json::from_str::<Value>(body).unwrap()["idempotencyKey"].to_string();
        assert_eq!(webhook.received().iter().map(|call| key(&call.body)).collect::<BTreeSet<_>>().len(), completed);
        let reap =
            async || match scope.delete_plan("web", v1::DeletePlanRequest { reap: true, ..Default::default() }).await {
                Err(status) if status.code() == tonic::Code::NotFound => Ok(()),
                other => other.map(drop),
            };
        insist(reap).await;
    }

    /// The most pods of a version that Kubernetes has been asked for.
    async fn most_asked_for(&self, tag: &str, pods: &PodLog) -> u32 {
        let is_of_it = |pod: &Value| pod["containers"][0]["image"] == image(tag);
        match self.method {
            Method::DaemonSet => pods.nodes_of(tag),
            Method::StatefulSet => pods.most_of(tag).await,
            _ => {
                let (sets, all) = (self.scope.list("ReplicaSet").await, self.scope.list("Pod").await);
                let set = sets.iter().find(|set| is_of_it(&set["spec"]["template"]["spec"])).unwrap();
                let is_stateful = |pod: &&Value| pod["metadata"]["ownerReferences"][0]["kind"] == "StatefulSet";
                let stateful = all.iter().filter(is_stateful).filter(|pod| is_of_it(&pod["spec"])).count();
                self.most_replicas_of(set).await + stateful as u32
            }
        }
    }

    /// A watch has a gap where the API server restarts, so this steps back through every version that etcd has.
    async fn most_replicas_of(&self, set: &Value) -> u32 {
        let (mut most, mut version) = (0, Some(set.clone()));
        while let Some(set) = version {
            most = most.max(set["spec"]["replicas"].as_u64().unwrap() as u32);
            let before = set["metadata"]["resourceVersion"].as_str().unwrap().parse::<u64>().unwrap() - 1;
            let then = ListParams::default().at(&before.to_string()).matching(VersionMatch::Exact);
            let sets = self.scope.api("ReplicaSet").list(&then).await.unwrap();
            version = sets.iter().map(|it| json!(it)).find(|it| it["metadata"]["uid"] == set["metadata"]["uid"]);
        }
        most
    }

    /// Watches may lag for longer than any `gather`, so a release of several objects goes by a token.
    fn plan_at(&self, rest: &str, release: &str) -> String {
        let head = match self.method {
            Method::Members => "workloads: [{name: web}, {name: cache, kind: StatefulSet}]",
            _ => "config: {configMaps: Versioned}\ngather: 0s",
        };
        format!("{head}\nrelease: {release}\n{rest}")
    }

    /// Whatever the ConfigMap says, the next pod starts on the stable version's data.
    async fn check_stable_data(&self, stable: &str) {
        let sets = self.scope.list("ReplicaSet").await;
        let running = sets.iter().find(|set| set["spec"]["replicas"] == SIZE).unwrap();
        let map = self.scope.get("ConfigMap", map_of(&running["spec"]["template"])).await;
        assert_eq!(map["data"]["MODE"], stable);
    }

    /// Returns the workloads, unless they are a pair.
    async fn set_up(&self, plan: &str) -> Vec<App> {
        let (scope, web) = (&self.scope, App::new("web", SIZE));
        let app = match self.method {
            Method::Pair => {
                pair::deploy(scope).await;
                return Vec::new();
            }
            Method::Rolling | Method::Members | Method::Routed | Method::Governed => web,
            Method::Versioned => {
                scope.apply(&with_token(settings("settings", "v1"), "v1")).await;
                using(&web, "settings")
            }
            Method::Recreate => web.with(&["spec", "strategy"], json!({"type": "Recreate"})),
            Method::StatefulSet => as_kind(&web, "StatefulSet", scope),
            Method::DaemonSet => {
                stream::iter(0..SIZE).for_each(|index| add_node(scope, index)).await;
                as_kind(&web, "DaemonSet", scope)
            }
        };
        let (plan, apps) = match self.method {
            Method::Members => {
                (self.plan_at(plan, "v1"), vec![app, as_kind(&App::new("cache", SIZE), "StatefulSet", scope)])
            }
            Method::Versioned => (self.plan_at(plan, "v1"), vec![app]),
            _ => (format!("workload: {{kind: {}, name: web}}\n{plan}", app.0["kind"]), vec![app]),
        };
        for app in &apps {
            scope.apply(&with_token(app.0.clone(), "v1")).await;
        }
        let wanted = BTreeMap::from([("v1".to_owned(), SIZE * self.method.width())]);
        eventually("the pods", async || same(&ready_pods(scope).await, &wanted)).await;
        scope.plan("web", &plan).await;
        apps
    }

    /// Returns how many rollouts that took. A ConfigMap that could not be read at first is recorded by a second one.
    async fn until_adopted(&self) -> u64 {
        let with_config = async || {
            let rollouts = self.scope.list("Rollout").await;
            let found = rollouts.iter().find(|it| it["spec"]["targets"][0]["config"][0].is_object());
            found.and_then(|it| it["spec"]["number"].as_u64()).ok_or_else(|| format!("{} rollouts", rollouts.len()))
        };
        let number = match self.method {
            Method::Pair => return 0,
            Method::Versioned => eventually("a record of the ConfigMap", with_config).await,
            _ => 1,
        };
        assert_eq!(self.scope.until_ready(&format!("web-{number}")).await.outcome(), Outcome::Adopted);
        number
    }

    async fn check_pods(&self, pods: &PodLog, stable: &str) {
        let wanted = BTreeMap::from([(stable.to_owned(), SIZE * self.method.width())]);
        let ready = async || same(&pods.events().await.pop().unwrap().ready, &wanted);
        eventually("the pods", ready).await;

        assert!(pods.created("job").await <= 1, "the pod gate ran twice");
        let floor = match self.method {
            Method::Rolling | Method::Versioned | Method::Pair | Method::Routed | Method::Governed => SIZE,
            Method::StatefulSet | Method::DaemonSet => SIZE - 1,
            Method::Members => 2 * SIZE - 1,
            Method::Recreate => 0,
        };
        for event in pods.events().await {
            assert!(event.available() >= floor, "below {floor}: {event:?}");
            let versions = event.alive.keys().filter(|tag| *tag != "job").count();
            assert!(self.method != Method::Recreate || versions < 2, "two versions at once: {event:?}");
        }
    }
}
