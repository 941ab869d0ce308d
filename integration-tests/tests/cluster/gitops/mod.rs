//! Helm, kubectl and tools that keep applying a manifest, beside a plan.

pub(crate) mod chart;
mod handing_back;
mod helm;
mod hold;
mod ownership;
mod release;
mod sync;

use tranche_sandbox::Program;

use crate::harness::{Scope, eventually};

/// Asserts that `kubectl diff`, with these flags, finds nothing.
pub(crate) async fn assert_no_drift(scope: &Scope<'_>, flags: &[&str], manifest: &str) {
    // It reads each object and then tries the manifest on it, and shows any write in between as a difference.
    let of_one_version = eventually("a diff that no write came into", async || {
        let ran = scope.run(Program::Kubectl, &[&["diff", "-f-"], flags].concat(), manifest).await;
        if ran.stdout.contains("\n-  resourceVersion:") { Err(ran.stdout) } else { Ok(ran) }
    });
    assert_eq!(of_one_version.await.ok(), "");
}

async fn is_paused(scope: &Scope<'_>) -> bool {
    scope.get("Deployment", "web").await["spec"]["paused"] == true
}
