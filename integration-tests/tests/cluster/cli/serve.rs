//! `serve`.

use rustix::process::Signal;
use tokio::task::block_in_place;
use tranche_sandbox::Sandbox;

use super::{Running, assert_exit, bare, manifest, web};
use crate::harness::{Ran, Service, eventually, same};

#[tokio::test(flavor = "multi_thread")]
async fn serve_installs_and_leads_again_after_being_killed() {
    let sandbox = Sandbox::start().await.unwrap();
    let serve = ["serve", "--kubeconfig", sandbox.kubeconfig().to_str().unwrap()];
    assert_exit(&Ran::of(bare(&[&serve[..], &["--listen", "127.0.0.1:0"]].concat()), "").await, 1, "pass --install");

    let log = sandbox.directory().join("serve.log");
    let mut server = block_in_place(|| Service::start("tranche", &[&serve[..], &["--install"]].concat(), &log));
    let url = server.url();
    let command = |args: &[&str]| bare(&[args, &["--server", &url]].concat());
    let tranche = async |args: &[&str]| Ran::of(command(args), "").await;
    let until_serving = async || eventually("the services", async || same(tranche(&["list"]).await.code, 0)).await;
    until_serving().await;

    let deployments = kube::Api::<k8s_openapi::api::apps::v1::Deployment>::default_namespaced(sandbox.client());
    deployments.create(&Default::default(), &serde_json::from_value(web().0).unwrap()).await.unwrap();
    Ran::of(command(&["apply", "-f", "-"]), &manifest("web")).await.ok();
    let mut watch = Running::start(command(&["status", "web", "--watch"]));
    watch.until_line("State:   Ready").await;
    let mut wait = Running::start(command(&["start", "web", "--image", "app=localhost/app:v2", "--wait"]));
    wait.until_line("needs approval").await;

    server.stop(Signal::KILL);
    watch.until_line("(stale)").await;
    wait.until_line("still trying").await;
    for args in [&["list"][..], &["status", "web"], &["wait", "web"], &["approve", "web"]] {
        let ran = tranche(args).await;
        assert_exit(&ran, 1, &url);
        assert_exit(&ran, 1, "tranche serve --install");
    }

    block_in_place(|| server.start_again());
    until_serving().await;
    tranche(&["approve", "web"]).await.ok();
    assert_eq!(wait.finish().await.0, Some(0));
    watch.until_line("web-2, Complete").await;
    assert_eq!(server.stop(Signal::TERM), Some(0));
}
