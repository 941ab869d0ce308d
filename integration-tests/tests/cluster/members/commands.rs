//! What the commands take and show of members.

use serde_json::{Value, json};
use tranche_proto::v1::Cause;

use super::{adopt, member, release, until_on};
use crate::harness::{Ran, image, in_namespace};

#[test]
fn commands_name_members_and_move_them_together() {
    in_namespace(async |scope| {
        adopt(&scope, "").await;
        let [api, cache] = ["api-v2", "cache-v2"].map(image);
        let (api, cache) = (format!("--image=app={api}"), format!("--image=cache/app={cache}"));
        for (mistake, cause) in
            [("cache/web=x", "workload cache has no container \"web\""), ("db/app=x", "none of the plan's")]
        {
            let ran = scope.tranche(&["start", "shop", &api, "--image", mistake]).await;
            assert!(ran.code != 0 && ran.stderr.contains(cause), "{ran:?}");
        }
        assert!(scope.get("Deployment", "api").await["spec"]["paused"].is_null());

        scope.tranche(&["start", "shop", &api, &cache, "--wait"]).await.ok();
        until_on(&scope, ["v2", "v1", "v2"]).await;
        scope.tranche(&["wait", "shop", &cache]).await.ok();
        let diff = scope.tranche(&["diff", "shop"]).await.ok();
        assert!(diff.contains("cache: spec.containers[app].image") && !diff.contains("worker"), "{diff}");
        assert!(scope.tranche(&["history", "shop"]).await.ok().contains("api/app=localhost/app:api-v2, cache/app="));
        scope.until_shown("shop", &["worker  ●●", "on 2 pods of worker, from shop-1"]).await;
        scope.tranche(&["doctor", "shop"]).await.ok();

        scope.tranche(&["restart", "shop", "--wait"]).await.ok();
        let restart = scope.until_ready("shop-3").await;
        assert!(restart.cause() == Cause::Restart && restart.targets.iter().all(|target| !target.idle));
        scope.tranche(&["undo", "shop", "--wait"]).await.ok();
        until_on(&scope, ["v1"; 3]).await;
        scope.tranche(&["delete", "shop"]).await.ok();
        assert_eq!(
            scope.kubectl(&["get", "deployments,statefulsets", "-l", "tranche.dev/plan", "-o", "name"]).await,
            ""
        );
    });
}

#[test]
fn init_writes_one_plan_for_a_selector_or_a_helm_release() {
    in_namespace(async |scope| {
        release(&scope, &["api", "cache"], "v1").await;
        let of_helm = json!({"name": "worker", "annotations": {"meta.helm.sh/release-name": "jobs"}});
        scope.apply(&member(&scope, "worker", "v1").with(&["metadata"], of_helm).0).await;

        let plan = scope.tranche(&["init", "-l", "part-of=shop", "--name", "shop"]).await.ok();
        let preview = Ran::of(scope.tranche_command(&["preview", "-f-"]), &plan).await.ok();
        assert!(
            preview.contains("batch 1 of api: 1 new") && preview.contains("plan shop: StatefulSet cache"),
            "{preview}"
        );
        let plan: Value = scope.tranche(&["init", "--helm-release", "jobs", "-o", "json"]).await.ok().parse().unwrap();
        assert_eq!([&plan["metadata"]["name"], &plan["spec"]["workload"]["name"]], ["jobs", "worker"]);
        assert!(scope.tranche(&["init", "-l", "part-of=none"]).await.stderr.contains("has those labels"));
    });
}
