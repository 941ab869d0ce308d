//! `tranche freeze` and `unfreeze`.

use anyhow::{Context, Result};
use serde_json::json;
use tranche_core::policy::Freeze;
use tranche_proto::v1;

use crate::{
    client::Client,
    output::{self, Format, data, policies},
};

pub(super) async fn freeze(client: &Client, reason: String, format: Option<Format>) -> Result<()> {
    let (namespace, cluster) = (client.namespace.clone(), client.namespace.is_empty());
    let request = v1::FreezeRolloutsRequest { namespace, cluster, reason };
    let answer = client.scheduler.call(async |stub| stub.freeze_rollouts(request).await).await?;
    let freeze = answer.freeze.context("the server named no freeze")?;
    let line = match answer.unchanged {
        true => format!("already frozen: {}", policies::freeze(&freeze)),
        false => format!("{} is frozen; an abort, a revert and an undo still work", freeze.subject()),
    };
    output::answer(format, &json!({"freeze": data::freeze(&freeze), "unchanged": answer.unchanged}), [line])
}

pub(super) async fn unfreeze(client: &Client, reason: String, format: Option<Format>) -> Result<()> {
    let (namespace, cluster) = (client.namespace.clone(), client.namespace.is_empty());
    let request = v1::UnfreezeRolloutsRequest { namespace, cluster, reason };
    let v1::UnfreezeRolloutsResponse { lifted, remaining } =
        client.scheduler.call(async |stub| stub.unfreeze_rollouts(request).await).await?;
    let subject = Freeze::subject_of(&client.namespace);
    let done = if lifted.is_some() {
        format!("the freeze of {subject} is lifted")
    } else {
        format!("{subject} had no freeze of its own")
    };
    let others = remaining.iter().map(|freeze| format!("still frozen: {}", policies::freeze(freeze)));
    let data = json!({"lifted": lifted.as_ref().map(data::freeze), "remaining": Vec::from_iter(remaining.iter().map(data::freeze))});
    output::answer(format, &data, [done].into_iter().chain(others))
}
