//! Waiting on conditions.

use std::time::Duration;

use tokio::time::{Instant, sleep};

/// Generous, since it only bounds how long a failing test takes.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);
/// A dead end may be an old status that is about to be replaced.
const PATIENCE_AT_A_DEAD_END: Duration = Duration::from_secs(10);

/// What a probe saw in place of its goal.
pub(super) enum Miss {
    NotYet(String),
    /// The goal cannot be reached from here.
    DeadEnd(String),
}

/// Waits until `probe` gives `Ok`. Its last `Err` says what was seen instead.
pub(crate) async fn eventually<T>(goal: &str, probe: impl AsyncFn() -> Result<T, String>) -> T {
    wait_for(goal, async || probe().await.map_err(Miss::NotYet)).await
}

pub(super) async fn wait_for<T>(goal: &str, probe: impl AsyncFn() -> Result<T, Miss>) -> T {
    let (began, mut stuck_since, mut pause) = (Instant::now(), None, Duration::from_millis(20));
    loop {
        match probe().await {
            Ok(found) => return found,
            Err(Miss::NotYet(seen)) => {
                stuck_since = None;
                assert!(began.elapsed() < PATIENCE, "timed out waiting for {goal}; last saw: {seen}");
            }
            Err(Miss::DeadEnd(seen)) => {
                let stuck = stuck_since.get_or_insert_with(Instant::now).elapsed();
                assert!(stuck < PATIENCE_AT_A_DEAD_END, "it is too late for {goal}; last saw: {seen}");
            }
        }
        sleep(pause).await;
        pause = (pause * 3 / 2).min(Duration::from_millis(250));
    }
}

/// `Ok` if the two are equal, for [`eventually`].
pub(crate) fn same<T: PartialEq + std::fmt::Debug>(seen: T, wanted: T) -> Result<(), String> {
    if seen == wanted { Ok(()) } else { Err(format!("{seen:?}, not {wanted:?}")) }
}
