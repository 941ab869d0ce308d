//! Which addresses gates and notifications may call.

use std::{net::IpAddr, str::FromStr};

use ipnet::IpNet;

use crate::fields::check_object_name;

/// An entry of an installation's list.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Network(IpNet),
    Host(String),
    /// Every name that ends like this, from the dot on.
    Domain(String),
}

impl FromStr for Destination {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(network) = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self::Network(network));
        }
        let name = canonical(text);
        check_object_name("", name.trim_start_matches("*."))
            .map_err(|_| format!("{text:?} is not an address, a network, a host name, or a domain such as *.svc"))?;
        Ok(name.strip_prefix('*').map_or_else(|| Self::Host(name.clone()), |domain| Self::Domain(domain.to_owned())))
    }
}

fn canonical(host: &str) -> String {
    host.trim_end_matches('.').to_ascii_lowercase()
}

/// The list. When it is empty, every address but link-local ones may be called.
#[derive(Clone, Debug, Default)]
pub struct Reach(pub Vec<Destination>);

impl Reach {
    /// Whether `address`, which `host` resolved to, may be connected to.
    pub fn permits(&self, host: &str, address: IpAddr) -> bool {
        let address = address.to_canonical();
        // Cloud metadata services are there, so a name that anyone can point at one is never enough.
        let is_ordinary = match address {
            IpAddr::V4(address) => !address.is_link_local(),
            IpAddr::V6(address) => !address.is_unicast_link_local(),
        };
        let has_it = |entry: &Destination| matches!(entry, Destination::Network(network) if network.contains(&address));
        is_ordinary && self.permits_name(host) || self.0.iter().any(has_it)
    }

    /// Whether a name may be called, as far as can be told without its address.
    pub fn permits_name(&self, host: &str) -> bool {
        let host = canonical(host);
        let lists = |entry: &Destination| match entry {
            Destination::Network(_) => false,
            Destination::Host(name) => host == *name,
            Destination::Domain(domain) => host.ends_with(domain),
        };
        self.0.is_empty() || self.0.iter().any(lists)
    }

    /// The same as [`Self::permits`], from an installation's pod. Its loopback, and Tranche's own services, are out
    /// of a plan's author's reach otherwise, so an entry opens them only if it can have been meant for nothing else.
    pub fn permits_in_installation(&self, host: &str, address: IpAddr, is_own_service: bool) -> bool {
        let (name, address) = (canonical(host), address.to_canonical());
        // A connection to the unspecified address goes to loopback.
        let is_guarded = is_own_service || address.is_loopback() || address.is_unspecified();
        let singles_out = |entry: &Destination| match entry {
            Destination::Network(network) if is_own_service => *network == IpNet::from(address),
            Destination::Network(network) => network.contains(&address) && network.network().is_loopback(),
            Destination::Host(listed) => name == *listed,
            Destination::Domain(_) => false,
        };
        self.permits(host, address) && (!is_guarded || self.0.iter().any(singles_out))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_listed_or_ordinary_addresses_are_permitted() {
        for (list, host, address, expected) in [
            ("", "ci.example.com", "192.0.2.1", true),
            ("", "localhost", "127.0.0.1", true),
            ("", "ci.example.com", "169.254.1.1", false),
            ("", "ci.example.com", "::ffff:169.254.1.1", false),
            ("", "ci.example.com", "fe80::1", false),
            ("10.0.0.0/8", "any", "10.1.2.3", true),
            ("10.0.0.0/8", "any", "::ffff:10.1.2.3", true),
            ("10.0.0.0/8 192.0.2.7", "any", "192.0.2.1", false),
            ("169.254.1.1", "any", "169.254.1.1", true),
            ("CI.example.com", "ci.example.com.", "192.0.2.1", true),
            ("ci.example.com", "ci.example.com", "169.254.1.1", false),
            ("ci.example.com", "xci.example.com", "192.0.2.1", false),
            ("*.example.com", "a.b.example.com", "192.0.2.1", true),
            ("*.example.com", "badexample.com", "192.0.2.1", false),
        ] {
            let reach = Reach(list.split_whitespace().map(|entry| entry.parse().unwrap()).collect());
            assert_eq!(reach.permits(host, address.parse().unwrap()), expected, "{list}: {host} at {address}");
        }
    }

    #[test]
    fn an_installation_calls_loopback_and_its_own_services_only_if_they_are_singled_out() {
        const OWN: &str = "10.0.0.7";
        for (list, host, address, expected) in [
            ("", "ci.example.com", "192.0.2.1", true),
            ("", "localhost", "127.0.0.1", false),
            ("", "ci.example.com", "127.9.9.9", false),
            ("", "", "::1", false),
            ("", "", "::ffff:127.0.0.1", false),
            ("", "", "0.0.0.0", false),
            ("", "", "::", false),
            ("0.0.0.0/0", "", "127.0.0.1", false),
            ("0.0.0.0/0", "", "0.0.0.0", false),
            ("*.example.com", "ci.example.com", "127.0.0.1", false),
            ("127.0.0.0/8", "", "127.0.0.1", true),
            ("localhost", "localhost", "::1", true),
            ("", "ci.example.com", OWN, false),
            ("10.0.0.0/8 *.svc", "tranche-status.system.svc", OWN, false),
            ("10.0.0.0/8", "", "10.0.0.8", true),
            (OWN, "", OWN, true),
            ("tranche-status.system.svc", "tranche-status.system.svc", OWN, true),
        ] {
            let reach = Reach(list.split_whitespace().map(|entry| entry.parse().unwrap()).collect());
            let permitted = reach.permits_in_installation(host, address.parse().unwrap(), address == OWN);
            assert_eq!(permitted, expected, "{list}: {host} at {address}");
        }
    }

    #[test]
    fn an_entry_that_could_never_match_is_refused() {
        for entry in ["", "*", "https://example.com", "example.com:443", "10.0.0.0/33"] {
            assert!(entry.parse::<Destination>().is_err(), "{entry}");
        }
    }
}
