//! Plans as people write them, by gRPC and by kubectl.

mod accepted;
mod limits;
mod members;
mod mistakes;
mod rollouts;

use tonic::{Code, Status};
use tonic_types::StatusExt;
use tranche_proto::v1;
use tranche_sandbox::Program;

use crate::harness::{Ran, Scope};

/// A plan with its name on line 3, and more fields of its spec from line 6 on.
fn manifest(name: &str, spec: &str) -> String {
    let spec: String = spec.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "apiVersion: tranche.dev/v1\nkind: RolloutPlan\nmetadata: {{name: {name}}}\nspec:\n  workload: {{name: web}}\n{spec}"
    )
}

async fn send(scope: &Scope<'_>, request: v1::ApplyPlansRequest) -> Result<Vec<v1::AppliedPlan>, Status> {
    let request = v1::ApplyPlansRequest { namespace: scope.namespace.clone(), ..request };
    Ok(scope.world.commands().apply_plans(request).await?.into_inner().results)
}

async fn by_grpc(scope: &Scope<'_>, manifest: &str) -> Result<Vec<v1::AppliedPlan>, Status> {
    send(scope, v1::ApplyPlansRequest { manifest: manifest.to_owned(), ..Default::default() }).await
}

async fn by_kubectl(scope: &Scope<'_>, manifest: &str) -> Ran {
    scope.run(Program::Kubectl, &["apply", "-f", "-"], manifest).await
}

/// Each violation in an error's details, as `field: description`.
#[track_caller]
fn violations(result: Result<Vec<v1::AppliedPlan>, Status>) -> Vec<String> {
    let status = result.unwrap_err();
    assert_eq!(status.code(), Code::InvalidArgument, "{status:?}");
    let found = status.get_details_bad_request().unwrap().field_violations;
    found.into_iter().map(|violation| format!("{}: {}", violation.field, violation.description)).collect()
}

/// Checks that both ways in refuse a plan, each in its own words, and that it is not stored.
async fn assert_both_refuse(scope: &Scope<'_>, manifest: &str, violation: &str, kubectl: &str) {
    let found = violations(by_grpc(scope, manifest).await);
    assert!(found[0].starts_with(violation), "{found:?} is not {violation:?}");
    let ran = by_kubectl(scope, manifest).await;
    assert!(ran.code != 0 && ran.stderr.contains(kubectl), "{ran:?} lacks {kubectl:?}, for {violation:?}");
    assert!(scope.list("RolloutPlan").await.is_empty());
}
