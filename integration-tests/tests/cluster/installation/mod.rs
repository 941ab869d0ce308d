//! The chart, and the services as it sets them up: with TLS, authorization and several replicas.

mod access;
mod authors;
pub(crate) mod chart;
mod moving;
mod namespaces;
mod platforms;
mod reach;
mod replicas;
mod upkeep;

use std::{fs, path::PathBuf};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;
use tranche_runtime::{Connection, Credentials, Link};
use tranche_sandbox::Program;

use crate::harness::{Ran, Scope, Service, eventually, same, with_user};

/// A service account in the test's namespace, bound there to these ClusterRoles. Returns its token.
pub(crate) async fn account(scope: &Scope<'_>, name: &str, roles: &[&str]) -> String {
    scope.kubectl(&["create", "serviceaccount", name]).await;
    let subject = format!("--serviceaccount={}:{name}", scope.namespace);
    for role in roles {
        scope.kubectl(&["create", "rolebinding", &format!("{name}-{role}"), "--clusterrole", role, &subject]).await;
    }
    scope.kubectl(&["create", "token", name]).await.trim().to_owned()
}

/// A ClusterRole with one verb on one resource. Another test may have made it already.
async fn role(scope: &Scope<'_>, verb: &str, resource: &str) {
    let group = if resource == "pods" { "" } else { "apps" };
    let role = json!({
        "metadata": {"name": format!("{verb}-{resource}")},
        "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole",
        "rules": [{"verbs": [verb], "apiGroups": [group], "resources": [resource]}],
    });
    scope.run(Program::Kubectl, &["apply", "--server-side", "-f-"], &role.to_string()).await.ok();
}

pub(crate) fn kubeconfig_with(scope: &Scope<'_>, name: &str, token: &str) -> PathBuf {
    with_user(&scope.world.kubeconfig, name, json!({"token": token}))
}

/// Runs the command with an account's token.
pub(crate) async fn tranche_as(scope: &Scope<'_>, token: &str, args: &[&str]) -> Ran {
    let mut command = scope.tranche_command(args);
    let name = format!("{}-{}", scope.namespace, &token[token.len() - 8..]);
    command.env("KUBECONFIG", kubeconfig_with(scope, &name, token));
    Ran::of(command, "").await
}

fn connect(scope: &Scope<'_>, service: &Mutex<Service>, token: Option<&str>) -> Connection {
    let mut config = kube::Config::new("https://localhost".parse().unwrap());
    (config.root_cert, config.auth_info.token) = (Some(Vec::new()), token.map(Into::into));
    let credentials = Credentials::of(&config, watch::channel(scope.world.authority.clone()).1).unwrap();
    service.lock().url().parse::<Link>().unwrap().connect(&credentials)
}

pub(crate) fn plan(scope: &Scope<'_>, spec: Value) -> String {
    let metadata = json!({"name": "other", "namespace": scope.namespace});
    json!({"apiVersion": "tranche.dev/v1", "kind": "RolloutPlan", "metadata": metadata, "spec": spec}).to_string()
}

/// Waits until a service has logged this text so many times.
async fn until_logged(service: &Mutex<Service>, text: &str, times: usize) {
    let log = service.lock().log.clone();
    eventually(text, async || same(fs::read_to_string(&log).unwrap().matches(text).count() >= times, true)).await;
}
