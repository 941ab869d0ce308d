//! The gate that lets time pass.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{GateKind, OnInstall, OnPromote, Verdict, Visit};
use crate::{
    checks::Scope,
    clock::later,
    fields::{Period, Violations},
    rights::AuthorRight,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Wait(pub Period);

impl GateKind for Wait {
    const NAME: &'static str = "wait";
    const REASON: &'static str = "AwaitingTime";
    const ON_PROMOTE: OnPromote = OnPromote::Skip;
    const ON_INSTALL: OnInstall = OnInstall::Skip;

    type Memory = ();

    fn validate(&self, _: &str, _: &mut Violations) {}

    fn spell_out(&mut self) {}

    fn rights(&self) -> Vec<AuthorRight> {
        Vec::new()
    }

    fn poll(&self, visit: &Visit, (): &mut (), scope: &mut Scope) -> Verdict {
        let until = later(visit.since, self.0.get());
        if scope.clock.has_reached(until) {
            return Verdict::Passed;
        }
        Verdict::Pending(format!("gate {} waits {}", visit.title, self.0), Some(until))
    }

    fn least_time(&self) -> Option<Duration> {
        Some(self.0.get())
    }

    fn summary(&self) -> Option<String> {
        Some(self.0.to_string())
    }
}
