//! Deployment manifests.

use serde_json::{Value, json};

pub(crate) fn image(tag: &str) -> String {
    format!("localhost/app:{tag}")
}

/// A Deployment with one container, `app`. It starts at v1, with a surge of 1 and none unavailable.
#[derive(Clone)]
pub(crate) struct App(pub(crate) Value);

impl App {
    pub(crate) fn new(name: &str, replicas: u32) -> Self {
        Self(json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": name},
            "spec": {
                "replicas": replicas,
                "strategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}},
                "selector": {"matchLabels": {"app": name}},
                "template": {
                    "metadata": {"labels": {"app": name}},
                    "spec": {"containers": [{"name": "app", "image": image("v1")}]},
                },
            },
        }))
    }

    /// Sets the field at a path of keys. A key that is a number indexes a list.
    pub(crate) fn with(&self, path: &[&str], value: impl Into<Value>) -> Self {
        let mut app = self.clone();
        let field = path.iter().fold(&mut app.0, |at, key| match key.parse::<usize>() {
            Ok(index) => &mut at[index],
            Err(_) => &mut at[key],
        });
        *field = value.into();
        app
    }

    pub(crate) fn version(&self, tag: &str) -> Self {
        self.with(&["spec", "template", "spec", "containers", "0", "image"], image(tag))
    }

    pub(crate) fn budget(&self, surge: impl Into<Value>, unavailable: impl Into<Value>) -> Self {
        self.with(
            &["spec", "strategy", "rollingUpdate"],
            json!({"maxSurge": surge.into(), "maxUnavailable": unavailable.into()}),
        )
    }

    /// Tells the simulated kubelet how its pods behave: `start-after`, `stop-after` or `state`.
    pub(crate) fn pods(&self, behaviour: &str, value: &str) -> Self {
        self.with(&["spec", "template", "metadata", "annotations", &format!("sandbox.tranche.dev/{behaviour}")], value)
    }
}
