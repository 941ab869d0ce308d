//! The commands of the README and docs/, run as they are written, by the least privileged user that each page names.

mod flagger;
mod importing;
mod pages;
mod pipelines;
mod policies;
mod reference;
mod shell;
mod traffic;
mod tutorial;

pub(crate) use self::{
    pages::{ROOT, blocks},
    shell::Shell,
};
use crate::harness::Scope;

/// Runs the Deployment that most pages are about, under a plan with this spec.
async fn adopt_example(scope: &Scope<'_>, plan: &str) {
    scope.kubectl(&["apply", "-f", &format!("{ROOT}/examples/deployment.yaml")]).await;
    scope.plan("web", plan).await;
    scope.until_ready("web-1").await;
}
