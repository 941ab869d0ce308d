//! A plan that is deleted and made again, whose rollouts have the names of the earlier ones.

use tonic::Code;
use tranche_proto::v1;

use super::{CANARY, GATE, assert_exit, web};
use crate::{
    dashboard::{Dashboard, order},
    harness::{Scope, in_namespace},
    in_place::hold_at_gate,
    pair::assert_refused,
};

/// Has another `web-2` wait at the gate, and gives the UID of the one that did.
pub(crate) async fn make_again(scope: &Scope<'_>) -> String {
    let earlier = scope.rollout("web-2").await.uid;
    scope.tranche(&["delete", "web", "--keep", "stable"]).await.ok();
    scope.until_replicas(&[("v1", 3)]).await;
    scope.plan("web", CANARY).await;
    scope.until_ready("web-1").await;
    scope.tranche(&["start", "web", "--image", "app=localhost/app:v3"]).await.ok();
    scope.until_gate("web-2", GATE).await;
    earlier
}

#[test]
fn a_command_for_the_earlier_rollout_is_refused() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &web(), CANARY).await;
        let earlier = make_again(&scope).await;
        let before = scope.rollout("web-2").await;

        let dashboard = Dashboard::start(&scope, &["-n", &scope.namespace]).await;
        let (base, token) = dashboard.link.split_once("#token=").unwrap();
        for command in ["approve", "pause", "resume", "abort", "retry"] {
            let shown = serde_json::json!({"rollout": "web-2", "gate": GATE, "uid": earlier});
            let response = order(base, &scope, command, &shown).header("x-tranche-token", token).send().await.unwrap();
            assert_eq!(response.status(), 409, "{command}");
            assert!(response.text().await.unwrap().contains("another UID"));
        }

        macro_rules! assert_all_refused {
            ($($method:ident($request:ident { $($field:ident: $value:expr)? })),*) => {$(
                let mut request = v1::$request { $($field: $value.into(),)? ..Default::default() };
                (request.namespace, request.rollout) = (scope.namespace.clone(), "web-2".to_owned());
                request.rollout_uid.clone_from(&earlier);
                let result = scope.world.commands().$method(request).await.map(drop);
                assert_refused(result, Code::FailedPrecondition, "another UID");
            )*};
        }
        assert_all_refused!(
            get_rollout(GetRolloutRequest {}),
            promote_rollout(PromoteRolloutRequest { reason: "a hotfix" }),
            retry_rollout(RetryRolloutRequest {}),
            read_log(ReadLogRequest {})
        );
        for (command, code, text) in [
            (&["approve", "web"][..], 1, "not the one that --rollout-uid names"),
            (&["wait", "web", "--rollout", "web-2"], 3, "no longer on record"),
            (&["wait", "web", "--rollout", "web-9"], 3, "no longer on record"),
            (&["deploy", "--rollout", "web-2"], 3, "another UID"),
        ] {
            assert_exit(&scope.tranche(&[command, &["--rollout-uid", &earlier]].concat()).await, code, text);
        }
        let after = scope.rollout("web-2").await;
        assert_eq!((after.gates, after.milestones), (before.gates, before.milestones));
        scope.tranche(&["approve", "web", "--rollout-uid", &before.uid]).await.ok();
        scope.tranche(&["wait", "web", "--rollout", "web-2", "--rollout-uid", &before.uid]).await.ok();
    });
}
