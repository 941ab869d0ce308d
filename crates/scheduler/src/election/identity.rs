//! A scheduler's name in the Lease: `HOST/PLACE/RUN/ADDRESS`.

use std::{
    fs,
    hash::{BuildHasher, RandomState},
    net::SocketAddr,
};
use tranche_runtime::fingerprint;

/// No two processes have the same. `address` is what other schedulers call, and `socket` what this one listens on.
pub(crate) fn identity(address: SocketAddr, socket: SocketAddr) -> String {
    let run = RandomState::new().hash_one(());
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    format!("{host}/{:016x}/{run:016x}/{address}", place(socket).unwrap_or(run))
}

/// A digest of this boot of the machine, the network namespace and the socket. Only Linux tells the first two.
fn place(socket: SocketAddr) -> Option<u64> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(fingerprint((boot, fs::read_link("/proc/self/ns/net").ok()?, socket)))
}

pub(crate) fn address_in(identity: &str) -> Option<SocketAddr> {
    identity.rsplit_once('/')?.1.parse().ok()
}

/// Only one process can listen in a place, so if `other` had ours, it has ended.
pub(crate) fn has_replaced(own: &str, other: &str) -> bool {
    own.split('/').take(2).eq(other.split('/').take(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scheduler_replaces_only_one_that_ran_in_the_same_place() {
        for (other, expected) in [
            ("laptop/aa/01/127.0.0.1:7470", true),
            ("laptop/bb/01/127.0.0.1:7470", false),
            ("desktop/aa/01/127.0.0.1:7470", false),
            ("laptop/127.0.0.1:7470", false),
        ] {
            assert_eq!(has_replaced("laptop/aa/02/127.0.0.1:7470", other), expected, "{other}");
            assert_eq!(address_in(other), "127.0.0.1:7470".parse().ok());
        }
    }
}
