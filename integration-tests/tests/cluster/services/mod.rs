//! The three binaries as processes, and their API as any gRPC client sees it.

mod discovery;
mod executor;
mod lease;
mod lifetime;
mod lists;
mod malformed;
mod restart;
mod walkthrough;

use k8s_openapi::api::coordination::v1::Lease;
use kube::Api;
use parking_lot::Mutex;
use tonic::transport::{Channel, Endpoint};
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};
use tranche_resources::names::{DEFAULT_LEASE_NAMESPACE, LEASE};

use crate::harness::{Service, World};

/// Each process, with the gRPC service that it offers.
fn services(world: &World) -> [(&Mutex<Service>, &'static str); 3] {
    [
        (&world.scheduler, "tranche.v1.SchedulerService"),
        (&world.executor, "tranche.v1.ExecutorService"),
        (&world.status, "tranche.v1.StatusService"),
    ]
}

fn channel(service: &Mutex<Service>) -> Channel {
    Endpoint::from_shared(service.lock().url()).unwrap().connect_lazy()
}

async fn health(service: &Mutex<Service>, name: &str) -> ServingStatus {
    let request = HealthCheckRequest { service: name.to_owned() };
    HealthClient::new(channel(service)).check(request).await.unwrap().into_inner().status()
}

pub(crate) async fn lease_holder(world: &World) -> Option<String> {
    let leases = Api::<Lease>::namespaced(world.client.clone(), DEFAULT_LEASE_NAMESPACE);
    leases.get(LEASE).await.unwrap().spec.unwrap().holder_identity
}
