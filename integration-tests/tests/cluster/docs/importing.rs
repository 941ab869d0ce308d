//! The pages on moving from another tool.

use std::fs;

use serde_json::json;

use super::{ROOT, Shell, blocks};
use crate::{
    doctor::define,
    harness::{App, in_own_cluster},
};

#[test]
fn each_import_gives_a_plan_that_the_cluster_takes() {
    in_own_cluster(async |scope| {
        let ([template], [argo]) = (blocks("docs/import.md"), blocks("docs/migrating/argo.md"));
        let ([kruise], [openshift]) = (blocks("docs/migrating/kruise.md"), blocks("docs/migrating/openshift.md"));
        let mut shell = Shell::of(&scope, "owner", &["cluster-admin"]).await;
        shell.prelude = "password=hunter2; oc() { kubectl \"$@\"; }\n".to_owned();
        let app = App::new("web", 2).with(&["spec", "template", "spec", "containers", "0", "name"], "web");

        let config = app.with(&["apiVersion"], "apps.openshift.io/v1").with(&["kind"], "DeploymentConfig");
        let config = config.with(&["spec", "selector"], json!({"app": "web"})).with(&["spec", "strategy"], json!({}));
        let env = json!([{"name": "PASSWORD", "value": "${DB_PASSWORD}"}]);
        let objects = [config.with(&["spec", "template", "spec", "containers", "0", "env"], env).0];
        let parameters = json!([{"name": "DB_PASSWORD", "required": true}]);
        let file = json!({"apiVersion": "template.openshift.io/v1", "kind": "Template", "parameters": parameters, "objects": objects});
        shell.write("template.yaml", &file.to_string());
        define(&scope, "apps.openshift.io", "v1", "DeploymentConfig", &["dc"]).await;
        scope.kubectl_apply(&config.0.to_string()).await;
        let target = json!({"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentConfig", "name": "web"});
        let spec = json!({"scaleTargetRef": target, "maxReplicas": 3});
        scope.apply(&json!({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"}, "spec": spec})).await;

        let steps = json!([{"setWeight": 50}, {"analysis": {"templates": [{"templateName": "errors"}]}}]);
        let rollout = app.with(&["apiVersion"], "argoproj.io/v1alpha1").with(&["kind"], "Rollout");
        shell.write(
            "rollout.yaml",
            &rollout.with(&["spec", "strategy"], json!({"canary": {"steps": steps}})).0.to_string(),
        );
        let provider = json!({"prometheus": {"address": "http://prometheus.example", "query": "errors"}});
        let spec = json!({"metrics": [{"name": "errors", "successCondition": "result[0] <= 1", "provider": provider}]});
        let analysis = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "AnalysisTemplate", "metadata": {"name": "errors"}, "spec": spec});
        shell.write("analysis-templates.yaml", &analysis.to_string());

        define(&scope, "rollouts.kruise.io", "v1beta1", "Rollout", &[]).await;
        let fixture = fs::read_to_string(format!("{ROOT}/crates/import/tests/import/fixtures/kruise.yaml")).unwrap();
        scope.kubectl_apply(&fixture.replace("namespace: shop", "")).await;

        for block in [template, argo, kruise, openshift] {
            let result = block.rsplit("> ").next().unwrap().trim();
            let said = shell.run(&format!("{block}kubectl apply --dry-run=server -f {result}")).await;
            assert!(said.contains("rolloutplan.tranche.dev/web created"), "{said}");
        }
    });
}
