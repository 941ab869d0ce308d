//! The pages that are for looking things up.

use serde_json::{Value, json};

use super::{Shell, adopt_example, blocks};
use crate::harness::{Scope, in_installation};

#[test]
fn commands() {
    in_installation(async |scope| {
        let [preview, apply, start_and_undo, status, approve, reason] = blocks("docs/commands.md");
        let (developer, approver) =
            (Shell::of(&scope, "developer", &["edit"]).await, Shell::of(&scope, "qa", &["tranche-approver"]).await);
        developer.follow(&preview).await;
        developer.run("kubectl apply -f examples/deployment.yaml").await;
        developer.run(&apply).await;
        scope.until_ready("web-1").await;
        let approval = async {
            scope.until_gate("web-2", "batch-2-after-1").await;
            approver.follow(&status).await;
            assert_eq!(approver.run(&reason).await, "AwaitingApproval\n");
            approver.run(&approve).await;
        };
        let (said, ()) = tokio::join!(developer.run(&start_and_undo), approval);
        assert!(said.contains("web-3 is Complete (RolledBack)"), "{said}");
    });
}

#[test]
fn in_place_and_status() {
    in_installation(async |scope| {
        let ([undo, restart], [events]) = (blocks("docs/in-place.md"), blocks("docs/status.md"));
        let operator = Shell::of(&scope, "operator", &["tranche-operator"]).await;
        adopt_example(&scope, "{}").await;
        operator.run("for tag in 1.29 1.30 1.31; do tranche start web --image web=nginx:$tag --wait; done").await;
        let said = operator.run(&undo).await;
        assert!(said.ends_with("web-5 returns to web=nginx:1.30\nrollout web-6 returns to web=nginx:1.29\n"), "{said}");
        scope.until_ready("web-6").await;
        assert!(operator.run(&restart).await.contains("web-7 is Complete (Restarted)"));
        scope.until_event("Restarted", "").await;
        assert!(Shell::of(&scope, "viewer", &["view"]).await.run(&events).await.contains("Restarted"));
    });
}

#[test]
fn audit() {
    in_installation(async |scope| {
        let [history] = blocks("docs/audit.md");
        adopt_example(&scope, "{}").await;
        let annotations =
            "kubernetes.io/change-cause='New cart' tranche.dev/commit=4f1c2a9be07d5c3e8a6b1f0d9e2c7a4b5d6e8f90";
        let release = format!(
            "sed s/1.28/1.29/ examples/deployment.yaml | kubectl annotate --local -f- -oyaml {annotations} | kubectl apply -f-"
        );
        Shell::of(&scope, "ci", &["edit"]).await.run(&release).await;
        scope.until_ready("web-2").await;
        Shell::of(&scope, "on-call", &["tranche-operator"])
            .await
            .run("tranche undo web --reason 'checkout is slow' --wait")
            .await;
        Shell::of(&scope, "auditor", &["tranche-viewer"]).await.follow(&history).await;
    });
}

#[test]
fn doctor_plans_and_platforms() {
    in_installation(async |scope| {
        let ([doctor], [schema], [token]) =
            (blocks("docs/doctor.md"), blocks("docs/plans.md"), blocks("docs/platforms.md"));
        let (admin, viewer) =
            (Shell::of(&scope, "admin", &["admin"]).await, Shell::of(&scope, "ci", &["tranche-viewer"]).await);
        admin.run("kubectl apply -f examples/deployment.yaml -f examples/webhook.yaml").await;
        scope.until_ready("web-1").await;
        viewer.follow(&doctor).await;

        let saved: Value = serde_json::from_str(&viewer.run(&(schema + "cat plan.schema.json")).await).unwrap();
        assert_eq!(saved["properties"]["kind"], json!({"const": "RolloutPlan"}));
        assert!(admin.run(&token).await.contains("web-1"));
    });
}

#[test]
fn security() {
    in_installation(async |scope| {
        let ([bind], shop) = (blocks("docs/security.md"), Scope::create(scope.world, "shop").await);
        Shell::of(&shop, "admin", &["admin"]).await.run(&bind).await;
        let may = shop
            .kubectl(&["auth", "can-i", "approve", "rolloutplans", "--as=someone", "--as-group=release-team"])
            .await;
        assert_eq!(may, "yes\n");
    });
}
