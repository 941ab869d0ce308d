//! A cluster with the three services on it, and a namespace for each test.

mod app;
mod chart;
mod pods;
mod scope;
mod seeded;
mod server;
mod services;
mod world;

use std::time::Duration;

pub(crate) use self::{
    app::{App, image},
    chart::{CHART, SYSTEM, tool, with_user},
    pods::{BLINKING, PodEvent, PodLog},
    scope::{Ran, Scope},
    seeded::{Share, seeds},
    server::{Answer, Server},
    services::{Service, binary},
    world::{World, in_installation, in_namespace, in_own_cluster},
};

/// Generous, since it only bounds how long a failing test takes.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

/// Waits until `probe` gives `Ok`. Its last `Err` says what was seen instead.
pub(crate) async fn eventually<T>(goal: &str, probe: impl AsyncFn() -> Result<T, String>) -> T {
    let deadline = tokio::time::Instant::now() + PATIENCE;
    let mut pause = Duration::from_millis(20);
    loop {
        match probe().await {
            Ok(found) => return found,
            Err(seen) => {
                assert!(tokio::time::Instant::now() < deadline, "timed out waiting for {goal}; last saw: {seen}")
            }
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 3 / 2).min(Duration::from_millis(250));
    }
}

/// `Ok` if the two are equal, for [`eventually`].
pub(crate) fn same<T: PartialEq + std::fmt::Debug>(seen: T, wanted: T) -> Result<(), String> {
    if seen == wanted { Ok(()) } else { Err(format!("{seen:?}, not {wanted:?}")) }
}
