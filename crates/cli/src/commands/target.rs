//! Finding the rollout that a command means.

use anyhow::{Context, Result, ensure};
use tranche_core::rollout::Rollout;
use tranche_proto::v1;

use crate::client::Client;

#[derive(clap::Args)]
pub(crate) struct Target {
    /// The plan's name
    pub(super) plan: String,
    /// The rollout that is meant, by name or number. Left out: the newest
    #[arg(long, value_name = "NAME")]
    rollout: Option<String>,
    /// The UID that the rollout must have, since a plan that is made again uses the same names
    #[arg(long, value_name = "UID")]
    rollout_uid: Option<String>,
}

/// A rollout's name, from that or from its number.
pub(super) fn name_of(plan: &str, given: &str) -> Result<String> {
    let name = given.parse().map_or_else(|_| given.to_owned(), |number| Rollout::name_of(plan, number));
    ensure!(
        Rollout::plan_in(&name) == Some(plan),
        "{name} is not a rollout of plan {plan}; `tranche history {plan}` lists them"
    );
    Ok(name)
}

/// `compare_to` is another rollout's name, or empty for the one that it replaced.
pub(super) async fn get(client: &Client, rollout: &str, compare_to: String) -> Result<v1::GetRolloutResponse> {
    let (namespace, rollout) = (client.namespace.clone(), rollout.to_owned());
    let request = v1::GetRolloutRequest { namespace, rollout, compare_to, ..Default::default() };
    client.scheduler.call(async |stub| stub.get_rollout(request).await).await
}

impl Target {
    pub(super) fn absence(&self) -> String {
        format!("plan {0} has no rollout yet; `tranche status {0}` says why", self.plan)
    }

    pub(super) async fn find(&self, client: &Client) -> Result<v1::Rollout> {
        self.look_up(client).await?.with_context(|| self.absence())
    }

    /// Asks the scheduler, since the status service may still show an earlier rollout.
    pub(super) async fn look_up(&self, client: &Client) -> Result<Option<v1::Rollout>> {
        let found = match &self.rollout {
            Some(given) => get(client, &name_of(&self.plan, given)?, String::new()).await?.rollout,
            None => {
                let (namespace, plan) = (client.namespace.clone(), self.plan.clone());
                let request = v1::ListRolloutsRequest { namespace, plan, page_size: 1, ..Default::default() };
                client.scheduler.call(async |stub| stub.list_rollouts(request).await).await?.rollouts.pop()
            }
        };
        let Some(found) = found else { return Ok(None) };
        ensure!(
            self.rollout_uid.as_ref().is_none_or(|uid| *uid == found.uid),
            "rollout {} is not the one that --rollout-uid names: its UID is {}",
            found.name,
            found.uid
        );
        Ok(Some(found))
    }
}
