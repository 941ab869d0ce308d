//! Helm, kubectl and tools that keep applying a manifest, beside a plan.

pub(crate) mod chart;
mod handing_back;
mod helm;
mod hold;
mod ownership;
mod release;
mod sync;

use tranche_sandbox::Program;

use crate::harness::Scope;

/// Asserts that `kubectl diff`, with these flags, finds nothing.
pub(crate) async fn assert_no_drift(scope: &Scope<'_>, flags: &[&str], manifest: &str) {
    assert_eq!(scope.run(Program::Kubectl, &[&["diff", "-f-"], flags].concat(), manifest).await.ok(), "");
}

async fn is_paused(scope: &Scope<'_>) -> bool {
    scope.get("Deployment", "web").await["spec"]["paused"] == true
}
