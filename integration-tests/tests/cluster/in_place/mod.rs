//! Releases in place, on a stock Deployment.

mod batches;

use crate::harness::{App, Scope};

/// One gate, at a fifth of the pods.
const CANARY: &str = "batches: [{to: 20%, after: [{approval: {}}]}]";
const GATE: &str = "batch-1-after-1";

/// Runs `app` as `web`, and has a plan adopt it as `web-1`.
pub(crate) async fn adopt(scope: &Scope<'_>, app: &App, plan: &str) {
    scope.deploy(app).await;
    scope.plan("web", plan).await;
    scope.until_ready("web-1").await;
}

/// The same, and then releases v2 as far as the first gate.
pub(crate) async fn hold_at_gate(scope: &Scope<'_>, app: &App, plan: &str) {
    adopt(scope, app, plan).await;
    scope.apply(&app.version("v2").0).await;
    scope.until_gate("web-2", GATE).await;
}
