//! The application chart in chart/, installed as `web`.

use tranche_sandbox::Program;

use crate::{
    harness::{Ran, Scope},
    in_place::GATE,
};

pub(crate) const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster/gitops/chart");
pub(crate) const LAST_GATE: &str = "after-2";

pub(crate) async fn helm(scope: &Scope<'_>, args: &[&str]) -> Ran {
    scope.run(Program::Helm, args, "").await
}

/// Installs v1, which is adopted as `web-1`. `explicit` is the chart's value of that name.
pub(crate) async fn install(scope: &Scope<'_>, explicit: bool) {
    helm(scope, &["install", "web", CHART, "--wait", "--set", &format!("explicit={explicit}")]).await.ok();
}

/// Changes some values, as in `tag=v2`, and keeps the others.
pub(crate) async fn upgrade(scope: &Scope<'_>, values: &str, flags: &[&str]) -> Ran {
    helm(scope, &[&["upgrade", "web", CHART, "--reuse-values", "--set", values], flags].concat()).await
}

pub(crate) async fn pass_gates(scope: &Scope<'_>, rollout: &str) {
    scope.pass(rollout, GATE).await;
    scope.pass(rollout, LAST_GATE).await;
    scope.until_ready(rollout).await;
}
