//! `tranche history`.

use std::iter::once;

use anyhow::Result;
use jiff::Timestamp;
use tranche_proto::{from_timestamp, v1};

use crate::{
    client::Client,
    output::{self, Format, data, or_dash, table, text},
};

pub(super) async fn run(client: &Client, plan: &str, format: Option<Format>) -> Result<()> {
    let rollouts = client.history(&client.namespace, plan).await.map_err(|status| client.scheduler.explain(&status))?;
    let header = ["NUMBER", "ROLLOUT", "CAUSE", "PHASE", "AGE", "IMAGES", "BY", "COMMIT", "REASON"].map(String::from);
    let lines = table(once(header).chain(rollouts.iter().map(|rollout| row(rollout, &rollouts))));
    output::answer(format, &data::items(rollouts.iter().map(data::rollout)), lines)
}

fn row(rollout: &v1::Rollout, all: &[v1::Rollout]) -> [String; 9] {
    let requested = rollout.requested.clone().unwrap_or_default();
    [
        rollout.number.to_string(),
        rollout.name.clone(),
        rollout.cause().label(),
        text::phase(rollout) + if was_undone(rollout, all) { ", undone" } else { "" },
        or_dash(rollout.create_time.map(from_timestamp).map(age)),
        text::images(rollout),
        or_dash(Some(requested.user)),
        or_dash(Some(text::short_commit(&rollout.commit))),
        or_dash(Some(requested.reason)),
    ]
}

fn was_undone(rollout: &v1::Rollout, all: &[v1::Rollout]) -> bool {
    let has_left_it = |undo: &v1::Rollout| {
        let mut left = undo.targets.iter().filter(|target| !target.idle).filter_map(|target| target.replaces.as_ref());
        left.any(|left| rollout.changed_targets().flat_map(|own| &own.revision).any(|own| own.digest == left.digest))
    };
    let undoes =
        |later: &v1::Rollout| later.number > rollout.number && later.cause() == v1::Cause::Undo && has_left_it(later);
    rollout.phase() == v1::Phase::Complete && all.iter().any(undoes)
}

/// In the largest unit of which it has at least two, as kubectl shows it.
fn age(since: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(since).as_secs().max(0);
    let units = [(86_400, "d"), (3_600, "h"), (60, "m")];
    let (length, unit) = units.into_iter().find(|(length, _)| seconds >= 2 * length).unwrap_or((1, "s"));
    format!("{}{unit}", seconds / length)
}
