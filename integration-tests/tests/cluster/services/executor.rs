//! The steps that the executor refuses.

use tonic::{Code, Status};
use tranche_proto::v1::{self, executor_service_client::ExecutorServiceClient, target_goal::Intent};

use super::{channel, lease_holder};
use crate::{
    harness::{App, Scope, in_namespace},
    pair::assert_refused,
};

const EMPTY_IT: Option<Intent> = Some(Intent::Claim(v1::Claim { empty: true }));

/// Asks for a step on a Deployment that nothing else writes to, and checks that it stays as it was.
async fn refused_step(scope: &Scope<'_>, leader: &str, intents: &[Option<Intent>]) -> Result<(), Status> {
    scope.deploy(&App::new("web", 1)).await;
    let workload = v1::WorkloadRef { name: "web".to_owned(), ..Default::default() };
    let target = |intent: &Option<Intent>| v1::TargetGoal { workload: Some(workload.clone()), intent: intent.clone() };
    let goal = v1::Goal {
        namespace: scope.namespace.clone(),
        plan: Some(v1::ObjectId { name: "web".to_owned(), uid: "1".to_owned() }),
        rollout: None,
        max_unavailable: None,
        pointings: None,
        targets: intents.iter().map(target).collect(),
    };
    let request = v1::StepRequest { leader: leader.to_owned(), goal: Some(goal), ..Default::default() };
    let result = ExecutorServiceClient::new(channel(&scope.world.executor)).step(request).await;
    assert_eq!(scope.get("Deployment", "web").await["metadata"]["generation"], 1);
    result.map(drop)
}

#[test]
fn a_caller_without_the_lease_is_refused() {
    in_namespace(async |scope| {
        for leader in ["", "a-former-leader"] {
            let result = refused_step(&scope, leader, &[EMPTY_IT]).await;
            assert_refused(result, Code::PermissionDenied, "does not hold the Lease");
        }
    });
}

#[test]
fn a_goal_with_an_unknown_part_is_refused_whole() {
    in_namespace(async |scope| {
        let leader = lease_holder(scope.world).await.unwrap();
        // An intent from a later version decodes as none.
        let result = refused_step(&scope, &leader, &[EMPTY_IT, None]).await;
        assert_refused(result, Code::InvalidArgument, "goal.targets.intent");
    });
}
