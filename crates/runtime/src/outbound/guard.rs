//! Keeps requests to the addresses that may be called.

use std::{
    io,
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tranche_core::requests::Reach;

use super::own_services::OwnServices;

const LOOKUP_PATIENCE: std::time::Duration = std::time::Duration::from_secs(2);
pub(super) const FORBIDDEN: &str = "its address is not one that this installation may call";

/// Checks the very addresses that are then connected to, so a name cannot change its answer in between.
#[derive(Clone)]
pub(super) struct Guard {
    reach: Arc<Reach>,
    /// `None` outside an installation, where loopback is the user's own machine.
    own: Option<OwnServices>,
}

impl Guard {
    pub(super) fn new(reach: Reach, own: Option<OwnServices>) -> Self {
        Self { reach: Arc::new(reach), own }
    }

    pub(super) async fn until_ready(&self) -> Result<(), String> {
        match &self.own {
            Some(own) => own.until_known().await,
            None => Ok(()),
        }
    }

    pub(super) fn permits(&self, host: &str, address: IpAddr) -> bool {
        match &self.own {
            Some(own) => self.reach.permits_in_installation(host, address, own.has(address)),
            None => self.reach.permits(host, address),
        }
    }

    pub(super) async fn addresses(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
        let found = tokio::net::lookup_host((host, port)).await?;
        let permitted: Vec<SocketAddr> = found.filter(|address| self.permits(host, address.ip())).collect();
        if permitted.is_empty() { Err(io::Error::other(FORBIDDEN)) } else { Ok(permitted) }
    }

    /// A proxy picks the address, so all must be permitted. Behind one, outside names often do not resolve at all.
    pub(super) async fn permits_through_proxy(&self, host: &str) -> bool {
        let lookup = tokio::net::lookup_host((host.trim_matches(['[', ']']), 0));
        match tokio::time::timeout(LOOKUP_PATIENCE, lookup).await {
            Ok(Ok(mut found)) => found.all(|address| self.permits(host, address.ip())),
            _ => self.reach.permits_name(host),
        }
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move { Ok(Box::new(guard.addresses(name.as_str(), 0).await?.into_iter()) as Addrs) })
    }
}
