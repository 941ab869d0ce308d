//! docs/pipelines.md, and the files that it names.

use std::fs;

use serde_json::{Value, json};
use tokio::{process::Command, task::block_in_place};
use tranche_sandbox::{Program, locate};

use super::{ROOT, Shell, adopt_example, blocks};
use crate::{
    doctor::define,
    gitops::chart::CHART,
    harness::{App, Ran, Scope, eventually, in_installation, same},
    in_place::{CANARY, GATE, adopt},
};

#[test]
fn a_pipeline_with_the_least_rights_releases_and_can_do_nothing_else() {
    in_installation(async |scope| {
        let [rights, job, preview, _argo_cd] = blocks("docs/pipelines.md");
        adopt_example(&scope, CANARY).await;
        Shell::of(&scope, "admin", &["admin"]).await.run(&rights).await;
        let mut ci = Shell::with_token(&scope, &scope.kubectl(&["create", "token", "ci"]).await);
        ci.set("IMAGE", "nginx:1.29").set("COMMIT", "4f1c2a9");
        let approval = async {
            scope.until_gate("web-2", GATE).await;
            for attempt in
                ["tranche approve web", "tranche promote web --reason x", "kubectl rollout resume deploy/web"]
            {
                let said = ci.try_run(attempt).await.stderr;
                assert!(said.contains("may not") || said.contains("Forbidden"), "{attempt}: {said}");
            }
            scope.approve("web-2", GATE).await.unwrap();
        };
        tokio::join!(ci.run(&job), approval);
        assert_eq!(scope.rollout("web-2").await.requested.unwrap().reason, "commit 4f1c2a9");

        assert!(Shell::new().run(&format!("ln -s {CHART} chart\n{preview}")).await.contains("batch 1:"));
    });
}

/// JSON as a Lua value.
fn table(value: &Value) -> String {
    match value {
        Value::Null => "nil".to_owned(),
        Value::Array(items) => format!("{{{}}}", items.iter().map(|item| table(item) + ",").collect::<String>()),
        Value::Object(fields) => {
            format!(
                "{{{}}}",
                fields.iter().map(|(name, it)| format!("[ [=[{name}]=] ]={},", table(it))).collect::<String>()
            )
        }
        Value::String(text) => format!("[=[{text}]=]"),
        other => other.to_string(),
    }
}

#[test]
fn argo_cds_checks_follow_the_plan_and_never_hang_on_a_held_deployment() {
    in_installation(async |scope| {
        let ([_rights, _job, _preview, patch], argo) =
            (blocks("docs/pipelines.md"), Scope::create(scope.world, "argocd").await);
        argo.kubectl(&["create", "configmap", "argocd-cm"]).await;
        Shell::of(&argo, "admin", &["admin"]).await.run(&patch).await;
        let (checks, lua) =
            (argo.get("ConfigMap", "argocd-cm").await, block_in_place(|| locate(Program::Lua).unwrap()));
        let until_health = async |group: &str, kind: &str, wanted: &str| {
            let check = checks["data"][format!("resource.customizations.health.{group}_{kind}")].as_str().unwrap();
            eventually(wanted, async || {
                let script = format!(
                    "obj = {}\nio.write((function() {check} end)().status)",
                    table(&scope.get(kind, "web").await)
                );
                let mut command = Command::new(&lua);
                command.arg("-");
                same(Ran::of(command, &script).await.ok().as_str(), wanted)
            })
            .await;
        };
        let until_both = async |plan: &str, deployment: &str| {
            until_health("tranche.dev", "RolloutPlan", plan).await;
            until_health("apps", "Deployment", deployment).await;
        };
        let app = App::new("web", 5);
        scope.apply(&app.pods("state", "unready").0).await;
        until_health("apps", "Deployment", "Progressing").await;
        adopt(&scope, &app, CANARY).await;
        until_both("Healthy", "Healthy").await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        until_both("Progressing", "Healthy").await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        until_both("Degraded", "Healthy").await;
        scope.undo("web", 0).await.unwrap();
        scope.until_ready("web-3").await;
        scope.kubectl(&["rollout", "pause", "deployment/web"]).await;
        until_health("apps", "Deployment", "Suspended").await;
    });
}

#[test]
fn doctor_finds_the_flux_files_patient_enough() {
    in_installation(async |scope| {
        adopt(&scope, &App::new("web", 1), "before: [{wait: 1h}]").await;
        for (file, group, version, kind) in [
            ("kustomization", "kustomize.toolkit.fluxcd.io", "v1", "Kustomization"),
            ("helm-release", "helm.toolkit.fluxcd.io", "v2", "HelmRelease"),
        ] {
            define(&scope, group, version, kind, &[]).await;
            let labels = json!({format!("{group}/name"): "shop", format!("{group}/namespace"): scope.namespace});
            scope.patch("Deployment", "web", json!({"metadata": {"labels": labels}})).await;
            let text = fs::read_to_string(format!("{ROOT}/examples/flux/{file}.yaml")).unwrap();
            for (manifest, is_warned_of) in [(text.replace("timeout: 8h", ""), true), (text, false)] {
                scope.kubectl_apply(&manifest).await;
                assert_eq!(
                    scope.tranche(&["doctor", "web"]).await.ok().contains("GitOpsTimeout"),
                    is_warned_of,
                    "{file}"
                );
            }
        }
    });
}
