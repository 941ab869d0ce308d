//! Shows the demo's plan as the status stream reports it.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::timeout;
use tranche_proto::v1;

use super::app::NAME;
use crate::{
    client::Client,
    output::{Live, text},
    statuses::StatusWatch,
};

/// Far longer than any scene takes. It turns a stall into an error.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Viewer<'a> {
    watch: StatusWatch<'a>,
    /// The number and the last milestone shown of the newest rollout.
    told: (u32, u32),
    pub(super) fewest_available: Option<u32>,
}

impl<'a> Viewer<'a> {
    /// Returns once the services answer.
    pub(super) async fn connect(client: &'a Client) -> Result<Self> {
        let mut watch = StatusWatch::new(client, NAME);
        timeout(PATIENCE, watch.next()).await.context("the services did not start")??;
        Ok(Self { watch, told: (0, 0), fewest_available: None })
    }

    /// Shows progress until rollout `number` is the newest and `is_over` holds.
    pub(super) async fn follow(&mut self, number: u32, is_over: impl Fn(&v1::PlanStatus) -> bool) -> Result<()> {
        let (mut live, mut milestones) = (Live::default(), Vec::new());
        loop {
            let next = timeout(PATIENCE, self.watch.next()).await.context("the rollout has stalled")??;
            let Some(status) = next else { continue };
            let pods = text::pod_counts(&status);
            let available = pods.map(|pods| pods.upgraded_ready + pods.old_ready);
            self.fewest_available = self.fewest_available.into_iter().chain(available).min();
            let Some(rollout) = status.rollout.as_ref().filter(|rollout| rollout.number == number) else { continue };

            for milestone in &rollout.milestones {
                if (number, milestone.sequence) > self.told {
                    self.told = (number, milestone.sequence);
                    milestones.push(format!("  {}: {}", rollout.name, milestone.message));
                }
            }
            let waiting = status.waiting.as_ref().map(|waiting| waiting.message.clone());
            let now = pods.map(text::pods).into_iter().chain(waiting).map(|line| format!("    {line}"));
            live.show(&milestones.iter().cloned().chain(now).collect::<Vec<_>>())?;
            if is_over(&status) {
                return Ok(());
            }
        }
    }
}
