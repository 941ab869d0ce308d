//! Who released what, and why.

mod feed;
mod forging;
mod screens;
mod who;

use tranche_sandbox::Program;

use crate::harness::Scope;

const STAMP: &str = "tranche.dev/changed-by";

/// Runs kubectl as someone who may do anything.
async fn kubectl_as(scope: &Scope<'_>, user: &str, args: &[&str], input: &str) {
    let identity = ["--as", user, "--as-group=system:masters"];
    scope.run(Program::Kubectl, &[&identity, args].concat(), input).await.ok();
}

/// Who released a rollout, why, and from which commit.
async fn credit(scope: &Scope<'_>, rollout: &str) -> [String; 3] {
    let rollout = scope.rollout(rollout).await;
    let act = rollout.requested.unwrap_or_default();
    [act.user, act.reason, rollout.commit]
}
