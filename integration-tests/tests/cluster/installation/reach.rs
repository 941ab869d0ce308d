//! What a plan's author can have an installation call.

use serde_json::json;
use tokio::task::block_in_place;

use crate::{
    checks::secret,
    harness::{Answer, App, SYSTEM, Scope, Server, in_own_installation},
    in_place::adopt,
};

const REFUSAL: &str = "its address is not one that this installation may call";

#[test]
fn loopback_and_its_own_services_are_refused_unless_listed() {
    in_own_installation(json!({}), async |scope| {
        let (server, app) = (Server::start(&[Answer::Status(200)]).await, App::new("web", 1));
        secret(&scope, "hooks", true, json!({"chat": server.url.replace("127.0.0.1", "localhost")})).await;
        let notify = json!([{"urlFrom": {"secretKeyRef": {"name": "hooks", "key": "chat"}}}]);
        adopt(&scope, &app, &json!({"before": [{"webhook": {"url": server.url}}], "notify": notify}).to_string()).await;
        let release = async |number: u32| {
            scope.apply(&app.version(&format!("v{number}")).0).await;
            scope.until_settled(&format!("web-{number}")).await.message
        };
        let allow = |entry: &str| {
            block_in_place(|| scope.world.executor.lock().restart_replacing(&[format!("--allow-address={entry}")]));
        };
        let message = release(2).await;
        assert!(message.contains(REFUSAL), "{message}");
        scope.until_event("NotifyFailed", REFUSAL).await;
        assert_eq!(server.received().len(), 0);

        allow("127.0.0.0/8");
        release(3).await;
        assert_eq!(server.received().len(), 1);

        // The server now stands in for a pod of ours. Only a slice of this type may have a loopback address.
        let slice = json!({
            "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "addressType": "FQDN",
            "metadata": {"name": "stand-in", "labels": {"kubernetes.io/service-name": "tranche-status"}},
            "endpoints": [{"addresses": ["127.0.0.1"]}],
        });
        Scope { world: scope.world, namespace: SYSTEM.to_owned() }.kubectl_apply(&slice.to_string()).await;
        // A fresh process is sure to have seen it.
        allow("127.0.0.0/8");
        let message = release(4).await;
        assert!(message.contains(REFUSAL), "{message}");
        assert_eq!(server.received().len(), 1);
    });
}
