//! The gate that waits for a person. `Rollout::steer` is what passes it.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{GateKind, GateWait, OnInstall, OnPromote, Verdict, Visit};
use crate::{checks::Scope, fields::Findings, rights::AuthorRight};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "{}")]
pub struct Approval {}

/// Takes a bare `approval:` for `approval: {}`, so that the gate cannot vanish.
pub(super) fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<Approval>>, D::Error> {
    Ok(Some(Option::deserialize(deserializer)?.unwrap_or_default()))
}

impl GateKind for Approval {
    const NAME: &'static str = "approval";
    const REASON: &'static str = "AwaitingApproval";
    const ON_PROMOTE: OnPromote = OnPromote::Skip;
    const ON_INSTALL: OnInstall = OnInstall::Skip;

    type Memory = ();

    fn validate(&self, _: &str, _: &mut Findings) {}

    fn spell_out(&mut self) {}

    fn rights(&self) -> Vec<AuthorRight> {
        Vec::new()
    }

    fn poll(&self, visit: &Visit, (): &mut (), _: &mut Scope) -> Verdict {
        Verdict::Pending(format!("gate {} needs approval", visit.title), None)
    }

    fn least_time(&self) -> Option<Duration> {
        None
    }
}

impl GateWait {
    pub fn is_for_approval(&self) -> bool {
        self.reason == Approval::REASON
    }
}
