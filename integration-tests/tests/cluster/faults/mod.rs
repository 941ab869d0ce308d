//! The real services against the real control plane, with faults on every link. docs/faults.md has the long runs.

mod lag;
mod long_life;
mod mixed;
mod model;
mod proxy;
mod relay;
mod sweep;

use std::env;

use parking_lot::Mutex;
use serde_json::json;
use tokio::task::block_in_place;
use tonic::{Code, Status};

use self::{proxy::Proxy, relay::Relay};
use crate::harness::{Service, World, eventually};

/// What stands between the services and everything that they call.
struct Links {
    /// To the API server.
    scheduler: Proxy,
    executor: Proxy,
    status: Proxy,
    /// From the scheduler to the executor, and from the status service to each.
    relays: [Relay; 3],
}

impl Links {
    /// Restarts the services behind proxies that so far do no harm.
    async fn install(world: &World) -> Self {
        let address = |service: &Mutex<Service>| service.lock().address.clone();
        let relays = [
            Relay::start(address(&world.executor)).await,
            Relay::start(address(&world.executor)).await,
            Relay::start(address(&world.scheduler)).await,
        ];
        let behind_proxy = async |name: &str, service: &Mutex<Service>, peers: &[(&str, &Relay)]| {
            let (proxy, path) = (Proxy::start(world.client.clone()).await, world.kubeconfig.with_file_name(name));
            let kubeconfig = json!({
                "current-context": "proxy",
                "contexts": [{"name": "proxy", "context": {"cluster": "proxy"}}],
                "clusters": [{"name": "proxy", "cluster": {"server": proxy.url}}],
            });
            std::fs::write(&path, kubeconfig.to_string()).unwrap();
            let mut flags = vec![format!("--kubeconfig={}", path.display())];
            flags.extend(peers.iter().map(|(peer, relay)| format!("--{peer}={}", relay.url)));
            block_in_place(|| service.lock().restart_replacing(&flags));
            proxy
        };
        let executor = behind_proxy("executor", &world.executor, &[]).await;
        let scheduler = behind_proxy("scheduler", &world.scheduler, &[("executor", &relays[0])]).await;
        let status =
            behind_proxy("status", &world.status, &[("executor", &relays[1]), ("scheduler", &relays[2])]).await;
        world.until_serving().await;
        Self { scheduler, executor, status, relays }
    }

    fn proxies(&self) -> [&Proxy; 3] {
        [&self.scheduler, &self.executor, &self.status]
    }
}

/// Gives a command until it gets an answer, as a client should.
async fn insist(command: impl AsyncFn() -> Result<(), Status>) {
    let attempt = async || match command().await {
        Err(status) if matches!(status.code(), Code::FailedPrecondition | Code::InvalidArgument) => panic!("{status}"),
        other => other.map_err(|status| status.to_string()),
    };
    eventually("a command to be answered", attempt).await;
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is a number")))
}
