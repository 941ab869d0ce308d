//! A cluster with Tranche running on it.

use std::{
    env, fs,
    panic::{AssertUnwindSafe, resume_unwind},
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use futures::FutureExt;
use k8s_openapi::api::{coordination::v1::Lease, core::v1::Namespace};
use kube::{
    Api, Client, Config, ResourceExt,
    api::{DynamicObject, PostParams},
    config::Kubeconfig,
};
use parking_lot::Mutex;
use rustix::process::Signal;
use serde_json::{Value, from_value, json};
use tokio::{
    sync::{OnceCell, watch},
    task::block_in_place,
};
use tranche_proto::v1::{
    self, scheduler_service_client::SchedulerServiceClient, status_service_client::StatusServiceClient,
};
use tranche_runtime::{Connection, Credentials, Link};
use tranche_sandbox::Sandbox;

use super::{App, Router, SYSTEM, Scope, Service, chart::Chart, eventually, same};

pub(crate) struct World {
    pub(crate) client: Client,
    pub(crate) kubeconfig: PathBuf,
    pub(crate) scheduler: Mutex<Service>,
    pub(crate) executor: Mutex<Service>,
    pub(crate) status: Mutex<Service>,
    /// The installation's CA. Empty if there is none.
    pub(crate) authority: String,
    scheduler_channel: Connection,
    status_channel: Connection,
    logs: PathBuf,
    router: OnceCell<Router>,
    /// `None` on the real node.
    pub(crate) sandbox: Option<Sandbox>,
}

fn unique(prefix: &str) -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    format!("{prefix}-{}-{}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed))
}

impl World {
    /// On a sandbox that has been vacated, or else on a new one. With `values`, it installs the chart.
    pub(super) async fn start(vacant: Option<Sandbox>, values: Option<Value>) -> Self {
        // scripts/node-cluster sets both variables. Anywhere else, the user's own cluster is never touched.
        let node = env::var_os("TRANCHE_NODE").and(env::var_os("KUBECONFIG")).map(PathBuf::from);
        let sandbox = match vacant {
            None if node.is_none() => Some(Sandbox::start_with(&tranche_resources::crds()).await.unwrap()),
            given => given,
        };
        let kubeconfig = node.unwrap_or_else(|| sandbox.as_ref().unwrap().kubeconfig().to_owned());
        let config = Config::from_custom_kubeconfig(Kubeconfig::read_from(&kubeconfig).unwrap(), &Default::default())
            .await
            .unwrap();
        let client = Client::try_from(config.clone()).unwrap();
        let chart = Chart { kubeconfig: &kubeconfig, client: &client };
        let executor_flags = match &values {
            Some(values) => chart.install(values).await,
            None => {
                // Applying the CRDs again would take the API server over a second.
                let installed = match sandbox {
                    Some(_) => tranche_resources::install_hold(&client, SYSTEM).await,
                    None => tranche_resources::install(&client, SYSTEM).await,
                };
                assert!(installed.unwrap());
                vec!["--watch-secrets".to_owned()]
            }
        };

        let logs = kubeconfig.with_file_name(unique("tranche"));
        fs::create_dir(&logs).unwrap();
        let start = async |name: &str, address: &str, mut args: Vec<String>| {
            let (program, mut own) = (format!("tranche-{name}"), kubeconfig.clone());
            if let Some(values) = &values {
                own = chart.kubeconfig_of(&program).await;
                let namespaces = values["namespaces"].as_array().into_iter().flatten();
                args.extend(namespaces.map(|it| format!("--namespace={}", it.as_str().unwrap())));
                let allowed = values["allowedAddresses"].as_array().filter(|_| name != "scheduler");
                args.extend(
                    allowed.into_iter().flatten().map(|it| format!("--allow-address={}", it.as_str().unwrap())),
                );
                args.push(format!("--installation={SYSTEM}"));
            }
            args.push(format!("--kubeconfig={}", own.display()));
            block_in_place(|| Service::start_on(address, &program, args, &logs.join(name)))
        };
        let executor = start("executor", "127.0.0.1:0", executor_flags).await;
        let to_executor = format!("--executor={}", executor.url());
        let scheduler = match sandbox {
            Some(_) => start("scheduler", "127.0.0.1:0", vec![to_executor.clone()]).await,
            // Deployer pods must reach it. The node's network has no way in or out.
            None => start("scheduler", "10.200.0.1:0", vec![to_executor.clone(), "--allow-insecure".to_owned()]).await,
        };
        let status =
            start("status", "127.0.0.1:0", vec![to_executor, format!("--scheduler={}", scheduler.url())]).await;
        let authority = if values.is_some() { chart.authority().await } else { String::new() };
        let credentials = Credentials::of(&config, watch::channel(authority.clone()).1).unwrap();
        let channel = |service: &Service| service.url().parse::<Link>().unwrap().connect(&credentials);
        let world = Self {
            client,
            kubeconfig,
            authority,
            scheduler_channel: channel(&scheduler),
            status_channel: channel(&status),
            scheduler: scheduler.into(),
            executor: executor.into(),
            status: status.into(),
            logs,
            router: OnceCell::new(),
            sandbox,
        };
        world.until_serving().await;
        world.until_holding(values.as_ref().and_then(|values| values["namespaces"][0].as_str())).await;
        world
    }

    /// The API server takes a moment to load the hold. Until then, a workload that is created with the label runs.
    async fn until_holding(&self, served_namespace: Option<&str>) {
        let scope = Scope { world: self, namespace: served_namespace.unwrap_or("default").to_owned() };
        let trial = App::new("trial", 1).with(&["metadata", "labels", "tranche.dev/plan"], "trial");
        let (trial, dry_run) = (from_value(trial.0).unwrap(), PostParams { dry_run: true, field_manager: None });
        eventually("the hold to be in force", async || {
            let created = scope.api("Deployment").create(&dry_run, &trial).await.map_err(|error| error.to_string())?;
            same(created.data["spec"]["paused"].as_bool(), Some(true))
        })
        .await;
        let spec = json!({"workload": {"name": "trial"}, "strategy": {"pair": {"source": "other"}}});
        let pair = DynamicObject::new("trial", &tranche_resources::plan_resource()).data(json!({"spec": spec}));
        eventually("pairs to be stamped", async || {
            let created = scope.api("RolloutPlan").create(&dry_run, &pair).await.map_err(|error| error.to_string())?;
            same(created.annotations().contains_key("tranche.dev/changed-by"), true)
        })
        .await;
    }

    /// Ends the services, and removes all that the next ones would find.
    pub(super) async fn vacate(self) -> Option<Sandbox> {
        for service in [&self.scheduler, &self.executor, &self.status] {
            block_in_place(|| service.lock().stop(Signal::KILL));
        }
        let (delete, all) = (Default::default(), Default::default());
        Api::<Lease>::namespaced(self.client.clone(), SYSTEM).delete_collection(&delete, &all).await.unwrap();
        let namespaces = Api::<Namespace>::all(self.client.clone());
        for namespace in namespaces.list(&all).await.unwrap() {
            let name = namespace.name_any();
            if namespace.metadata.deletion_timestamp.is_some()
                || name.starts_with("kube-")
                || [SYSTEM, "default"].contains(&name.as_str())
            {
                continue;
            }
            // Its controller takes seconds to begin emptying it.
            namespaces.delete(&name, &delete).await.unwrap();
            let scope = Scope { world: &self, namespace: name };
            for kind in ["RolloutPlan", "Rollout", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Pod"] {
                scope.api(kind).delete_collection(&delete, &all).await.unwrap();
            }
        }
        self.sandbox
    }

    /// The Gateway API arrives with the first test that asks for this, under services that are already running.
    pub(crate) async fn router(&self) -> &Router {
        let start = async || {
            if let Some(sandbox) = &self.sandbox {
                sandbox.start_endpoints().await.unwrap();
            }
            Router::start(&self.kubeconfig).await
        };
        self.router.get_or_init(start).await
    }

    pub(crate) async fn until_serving(&self) {
        eventually("the services", async || {
            self.commands()
                .list_plans(v1::ListPlansRequest { page_size: 1, ..Default::default() })
                .await
                .map_err(|e| e.to_string())?;
            self.statuses()
                .list_statuses(v1::ListStatusesRequest { page_size: 1, ..Default::default() })
                .await
                .map_err(|e| e.to_string())
        })
        .await;
    }

    pub(crate) fn commands(&self) -> SchedulerServiceClient<Connection> {
        SchedulerServiceClient::new(self.scheduler_channel.clone())
    }

    pub(crate) fn statuses(&self) -> StatusServiceClient<Connection> {
        StatusServiceClient::new(self.status_channel.clone())
    }

    /// Runs a test in a new namespace. If it fails, the services' log lines about that namespace are shown.
    pub(crate) async fn run<'a>(&'a self, test: impl AsyncFnOnce(Scope<'a>)) {
        let namespace = unique("test");
        let scope = Scope::create(self, &namespace).await;
        if let Err(panic) = AssertUnwindSafe(test(scope)).catch_unwind().await {
            println!("{}", self.log_of(&namespace).join("\n"));
            resume_unwind(panic);
        }
    }

    /// The services' log lines that mention a namespace, in order of time.
    pub(crate) fn log_of(&self, namespace: &str) -> Vec<String> {
        let read = |name: &str| fs::read_to_string(Path::join(&self.logs, name)).unwrap_or_default();
        let all = ["scheduler", "executor", "status"].map(read).join("\n");
        let is_about = |line: &&str| {
            line.contains(&format!("{namespace}\""))
                || line.contains(&format!("{namespace}\\\""))
                || !line.starts_with('{')
        };
        let mut lines: Vec<String> =
            all.lines().filter(|line| !line.is_empty()).filter(is_about).map(str::to_owned).collect();
        lines.sort();
        lines
    }
}
