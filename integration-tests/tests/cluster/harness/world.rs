//! A cluster with Tranche running on it.

use std::{
    env, fs,
    panic::{AssertUnwindSafe, resume_unwind},
    path::{Path, PathBuf},
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use futures::FutureExt;
use kube::{Client, Config, config::Kubeconfig};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{runtime::Runtime, sync::watch, task::block_in_place};
use tranche_proto::v1::{
    self, scheduler_service_client::SchedulerServiceClient, status_service_client::StatusServiceClient,
};
use tranche_runtime::{Connection, Credentials, Link};
use tranche_sandbox::Sandbox;

use super::{SYSTEM, Scope, Service, chart::Chart, eventually};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
/// With `TRANCHE_HOLD=webhook`, it is an installation: with TLS, the chart's rights, and the webhook as its hold.
static SHARED: LazyLock<World> = LazyLock::new(|| {
    RUNTIME.block_on(World::start(
        env::var("TRANCHE_HOLD").ok().map(|hold| json!({"hold": hold, "allowedAddresses": ["127.0.0.1"]})),
    ))
});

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
    /// `None` on the real node.
    pub(crate) sandbox: Option<Sandbox>,
}

/// Runs a test in a namespace of its own, on the cluster that tests share.
pub(crate) fn in_namespace(test: impl AsyncFnOnce(Scope<'static>)) {
    let world: &'static World = &SHARED;
    RUNTIME.block_on(world.run(test));
}

/// Runs a test that stops services or changes the whole cluster.
pub(crate) fn in_own_cluster(test: impl AsyncFnOnce(Scope<'_>)) {
    RUNTIME.block_on(async { World::start(None).await.run(test).await });
}

/// The same, on the chart with these values.
pub(crate) fn in_installation(values: Value, test: impl AsyncFnOnce(Scope<'_>)) {
    RUNTIME.block_on(async { World::start(Some(values)).await.run(test).await });
}

fn unique(prefix: &str) -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    format!("{prefix}-{}-{}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed))
}

impl World {
    async fn start(values: Option<Value>) -> Self {
        // scripts/node-cluster sets both variables. Anywhere else, the user's own cluster is never touched.
        let node = env::var_os("TRANCHE_NODE").and(env::var_os("KUBECONFIG")).map(PathBuf::from);
        let sandbox =
            if node.is_some() { None } else { Some(Sandbox::start_with(&tranche_resources::crds()).await.unwrap()) };
        let kubeconfig = node.unwrap_or_else(|| sandbox.as_ref().unwrap().kubeconfig().to_owned());
        let config = Config::from_custom_kubeconfig(Kubeconfig::read_from(&kubeconfig).unwrap(), &Default::default())
            .await
            .unwrap();
        let client = Client::try_from(config.clone()).unwrap();
        let chart = Chart { kubeconfig: &kubeconfig };
        let executor_flags = match &values {
            Some(values) => chart.install(values).await,
            None => {
                assert!(tranche_resources::install(&client, SYSTEM).await.unwrap());
                Vec::new()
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
            sandbox,
        };
        world.until_serving().await;
        world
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
