//! Whether the hold is installed, and as what.

use std::{sync::Arc, time::Duration};

use k8s_openapi::api::admissionregistration::v1::MutatingWebhookConfiguration;
use kube::{
    Api,
    api::{ApiResource, DynamicObject},
};
use tranche_resources::{hold_resources, names::HOLD_POLICY};
use tranche_runtime::{Key, Mirror, Record, api_message, watch_named};

use super::Cluster;

const DISCOVERY_RETRY: Duration = Duration::from_secs(2);

/// Whether the webhook, the policy and its binding exist. Each is `None` until that is known.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct HoldParts([Option<bool>; 3]);

impl HoldParts {
    pub(super) fn are_known(self) -> bool {
        self.0.iter().all(Option::is_some)
    }

    pub(super) fn has_policy(self) -> bool {
        self.0[1..] == [Some(true); 2]
    }

    pub(super) fn is_installed(self) -> bool {
        self.0[0] == Some(true) || self.has_policy()
    }
}

#[derive(PartialEq)]
struct Present;

impl Record for Present {
    fn digest(_: &DynamicObject) -> Option<Self> {
        Some(Self)
    }
}

impl Cluster {
    pub(super) async fn follow_hold(self: Arc<Self>) {
        let policy = loop {
            let found = hold_resources(&self.client()).await;
            self.update_health(|health| health.discovery_error = found.as_ref().err().map(api_message));
            match found {
                Ok(resources) => break resources,
                Err(_) => tokio::time::sleep(DISCOVERY_RETRY).await,
            }
        };
        if policy.is_empty() {
            self.update_health(|health| health.hold.0[1..].fill(Some(false)));
        }
        let resources = [vec![ApiResource::erase::<MutatingWebhookConfiguration>(&())], policy].concat();
        let watches = resources.iter().enumerate().map(|(index, resource)| {
            let (cluster, mut mirror) = (&self, Mirror::<Present>::default());
            watch_named(Api::all_with(self.client(), resource), HOLD_POLICY, move |event| {
                // A hold that cannot be read may not be there. Pairs can do without it, so nothing else is stopped.
                let is_readable = event.map(|event| mirror.apply(&event)).is_ok();
                if mirror.is_synced() || !is_readable {
                    let exists = is_readable && mirror.get(&Key::new("", HOLD_POLICY)).is_some();
                    cluster.update_health(|health| health.hold.0[index] = Some(exists));
                }
            })
        });
        futures::future::join_all(watches).await;
    }

    /// Unlike the webhook, the policy lifts its own pause.
    pub(crate) fn has_policy(&self) -> bool {
        self.health.lock().hold.has_policy()
    }
}
