//! docs/migrating/flagger.md, on the objects that Flagger leaves between releases.

use serde_json::json;

use super::{Shell, blocks};
use crate::{
    doctor::define,
    harness::{App, in_own_cluster},
};

#[test]
fn the_steps_leave_the_service_with_pods_throughout_and_the_workload_adopted() {
    in_own_cluster(async |scope| {
        let [import, take_over, clean_up] = blocks("docs/migrating/flagger.md");
        let shell = Shell::of(&scope, "owner", &["cluster-admin"]).await;
        define(&scope, "flagger.app", "v1beta1", "Canary", &[]).await;
        let hooks = json!([{"name": "test", "type": "pre-rollout", "url": "http://tester.example/"}]);
        let canary = json!({"apiVersion": "flagger.app/v1beta1", "kind": "Canary", "metadata": {"name": "web"}, "spec": {
            "provider": "kubernetes", "targetRef": {"kind": "Deployment", "name": "web"}, "service": {"port": 80},
            "analysis": {"iterations": 2, "webhooks": hooks, "metrics": [{"name": "request-success-rate", "threshold": 99}]},
        }});
        shell.write("canary.yaml", &canary.to_string());
        shell.write("deployment.yaml", &App::new("web", 2).0.to_string());
        scope.kubectl_apply(&canary.to_string()).await;

        let uid = scope.kubectl(&["get", "canary", "web", "-o=jsonpath={.metadata.uid}"]).await;
        let owners = json!([{"apiVersion": "flagger.app/v1beta1", "kind": "Canary", "name": "web", "uid": uid}]);
        scope.deploy(&App::new("web-primary", 2).with(&["metadata", "ownerReferences"], owners.clone())).await;
        scope.apply(&App::new("web", 0).0).await;
        for (name, app) in [("web", "web-primary"), ("web-primary", "web-primary"), ("web-canary", "web")] {
            let spec = json!({"selector": {"app": app}, "ports": [{"name": "http", "port": 80}]});
            scope.apply(&json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name, "ownerReferences": owners}, "spec": spec})).await;
        }
        let service = scope.get("Service", "web").await;

        shell.run(&import).await;
        shell.run(&take_over).await;
        let taken = scope.get("Service", "web").await;
        assert_eq!(
            (&taken["metadata"]["uid"], &taken["spec"]["selector"]),
            (&service["metadata"]["uid"], &json!({"app": "web"}))
        );
        for name in ["web", "web-primary"] {
            assert_eq!(scope.get("Deployment", name).await["status"]["availableReplicas"], 2, "{name}");
        }
        shell.run(&clean_up).await;
        scope.until_ready("web-1").await;
        assert_eq!(scope.list("Deployment").await.len(), 1);
    });
}
