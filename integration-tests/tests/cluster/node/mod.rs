//! Real containers behind a real Service, on the cluster of scripts/node-cluster.

mod application;
mod causes;
mod checks;
pub(crate) mod client;
mod comparing;
mod failures;
mod imported;
mod in_place;
mod kinds;
mod pair;
mod prometheus;
mod traffic;
mod under_kills;

use std::{env, process::Command, sync::Once};

use parking_lot::RwLock;
use serde_json::{Value, json};

use crate::{
    harness::{App, Scope, binary, in_namespace},
    traffic::PORT,
};

static SERVICES: RwLock<()> = RwLock::new(());

fn on_node(test: impl AsyncFnOnce(Scope<'static>)) {
    let _shared = SERVICES.read();
    enter_node(test);
}

/// For a test that restarts a service. It holds the others up, so its name should come last.
fn alone_on_node(test: impl AsyncFnOnce(Scope<'static>)) {
    let _own = SERVICES.write();
    enter_node(test);
}

/// Elsewhere, a Service's address could be some other machine's.
fn enter_node(test: impl AsyncFnOnce(Scope<'static>)) {
    assert!(env::var_os("TRANCHE_NODE").is_some(), "this test needs the real node: scripts/test runs it");
    in_namespace(test);
}

/// Runs scripts/node-cluster on the node that the tests are on.
fn node_cluster(args: &[&str]) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/node-cluster");
    assert!(Command::new(script).args(args).status().unwrap().success());
}

/// The name of an image with all four programs on its PATH.
pub(crate) fn load_tranche() -> &'static str {
    const IMAGE: &str = "localhost/tranche:test";
    static LOADED: Once = Once::new();
    LOADED.call_once(|| {
        let programs = ["tranche", "tranche-scheduler", "tranche-executor", "tranche-status"].map(binary);
        let programs = programs.iter().map(|path| path.to_str().unwrap());
        node_cluster(&["load", IMAGE].into_iter().chain(programs).collect::<Vec<_>>());
    });
    IMAGE
}

fn in_container(app: &App, field: &str, value: impl Into<Value>) -> App {
    app.with(&["spec", "template", "spec", "containers", "0", field], value)
}

/// Has the container run `prelude`, and then answer each request with the name of its image.
fn starting_with(app: &App, prelude: &str) -> App {
    // A container's first process ignores a signal that it has no handler for.
    let serve = format!("trap exit TERM; echo $IMAGE >/tmp/index.html; httpd -f -p {PORT} -h /tmp & wait");
    in_container(app, "command", json!(["sh", "-c", format!("{prelude}\n{serve}")]))
}

/// A web server, which the Service of a [`client::Client`] selects.
pub(crate) fn server(name: &str, replicas: u32) -> App {
    let app = App::new(name, replicas).with(&["spec", "template", "metadata", "labels", "role"], "server");
    let probe = json!({"httpGet": {"port": PORT}, "periodSeconds": 1, "timeoutSeconds": 10});
    let fields = [
        ("imagePullPolicy", json!("Never")),
        ("readinessProbe", probe),
        // Requests keep coming until kube-proxy has heard that the pod is stopping.
        ("lifecycle", json!({"preStop": {"sleep": {"seconds": 8}}})),
    ];
    fields.into_iter().fold(starting_with(&app, ""), |app, (field, value)| in_container(&app, field, value))
}
