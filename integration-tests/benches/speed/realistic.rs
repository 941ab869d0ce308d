//! Workloads as large as real ones.

use serde_json::{Value, json};

use crate::harness::{App, Scope};

fn hex() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// A template of 4 KB as stored, whose values differ between workloads.
pub(crate) fn realistic(app: App) -> App {
    let name = app.0["metadata"]["name"].as_str().unwrap().to_owned();
    let topics = ["DATABASE", "CACHE", "QUEUE", "SEARCH", "BILLING", "TRACING", "MAIL", "STORAGE"];
    let variables = topics.iter().flat_map(|topic| {
        let host = topic.to_lowercase();
        [
            json!({"name": format!("{topic}_URL"), "value": format!("https://{host}.{name}.svc.cluster.local:8443/v1")}),
            json!({"name": format!("{topic}_CLIENT_ID"), "value": hex()}),
            json!({"name": format!("{topic}_TOKEN"), "valueFrom": {"secretKeyRef": {"name": format!("{name}-{host}"), "key": "token"}}}),
        ]
    });
    let probe = |path: &str| json!({"httpGet": {"path": path, "port": "http"}, "initialDelaySeconds": 5});
    let container = |role: &str, env: Value| {
        json!({
            "name": role, "image": format!("registry.example/{name}/{role}@sha256:{}{}", hex(), hex()), "env": env,
            "ports": [{"name": "http", "containerPort": 8080}],
            "resources": {"requests": {"cpu": "250m", "memory": "256Mi"}, "limits": {"memory": "512Mi"}},
            "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
            "volumeMounts": [{"name": "config", "mountPath": format!("/etc/{role}"), "readOnly": true}],
        })
    };
    let mut main = container("app", variables.collect());
    (main["readinessProbe"], main["livenessProbe"]) = (probe("/readyz"), probe("/livez"));
    let spec = json!({
        "containers": [main, container("proxy", json!([]))],
        "volumes": [{"name": "config", "configMap": {"name": format!("{name}-config")}}],
        "serviceAccountName": name,
    });
    let annotations = json!({"checksum/config": hex() + &hex(), "prometheus.io/scrape": "true"});
    app.with(&["spec", "template", "spec"], spec).with(&["spec", "template", "metadata", "annotations"], annotations)
}

/// The ConfigMap that such a template mounts.
pub(crate) async fn add_config_map(scope: &Scope<'_>, name: &str) {
    let (metadata, data) = (json!({"name": format!("{name}-config")}), json!({"settings": hex()}));
    scope.apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})).await;
}

/// What a release changes in such a template, as a strategic merge patch: an image's digest, and a checksum.
pub(crate) fn next_version(name: &str) -> Value {
    let image = format!("registry.example/{name}/app@sha256:{}{}", hex(), hex());
    json!({
        "metadata": {"annotations": {"checksum/config": hex() + &hex()}},
        "spec": {"containers": [{"name": "app", "image": image}]},
    })
}
