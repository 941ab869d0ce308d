//! The real services against the real control plane, with faults on every link. docs/faults.md has the long runs.

mod blind;
mod floods;
mod handover;
mod lag;
mod lease;
mod long_life;
mod mixed;
mod model;
mod ownership;
mod proxy;
mod relay;
mod relist;
mod sweep;

use std::{env, fs};

use parking_lot::Mutex;
use serde_json::{Value, json};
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
        let via = |peer: &str, relay: &Relay| format!("--{peer}={}", relay.url);
        let executor = behind_proxy(world, &world.executor, Vec::new()).await;
        let scheduler = behind_proxy(world, &world.scheduler, vec![via("executor", &relays[0])]).await;
        let peers = vec![via("executor", &relays[1]), via("scheduler", &relays[2])];
        let status = behind_proxy(world, &world.status, peers).await;
        world.until_serving().await;
        Self { scheduler, executor, status, relays }
    }

    fn proxies(&self) -> [&Proxy; 3] {
        [&self.scheduler, &self.executor, &self.status]
    }
}

/// Restarts a service with a proxy between it and the API server. It keeps its credentials, for its peers.
async fn behind_proxy(world: &World, service: &Mutex<Service>, mut flags: Vec<String>) -> Proxy {
    let proxy = Proxy::start(world.client.clone()).await;
    let mut config: Value = serde_saphyr::from_str(&fs::read_to_string(service.lock().kubeconfig()).unwrap()).unwrap();
    config["clusters"][0]["cluster"] = json!({"server": proxy.url});
    let path = world.kubeconfig.with_file_name(format!("proxied-{}", service.lock().pid.as_raw_nonzero()));
    fs::write(&path, config.to_string()).unwrap();
    flags.push(format!("--kubeconfig={}", path.display()));
    block_in_place(|| service.lock().restart_replacing(&flags));
    proxy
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
