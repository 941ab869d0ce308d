//! A real Prometheus that scrapes real pods.

use std::{fs, net::SocketAddr, process::Stdio};

use serde_json::json;
use tokio::process::Command;
use tranche_proto::v1::Outcome;

use super::{PORT, on_node, server, starting_with};
use crate::{
    harness::{Scope, free_address},
    in_place::adopt,
};

/// Counts ten requests a second. Version 2 fails half of them.
const COUNT: &str = r#"case $IMAGE in *:v2) bad=5;; *) bad=0;; esac
n=0; while :; do n=$((n + 1))
printf 'requests_total %d\nerrors_total %d\n' $((n * 10)) $((n * bad)) >/tmp/next; mv /tmp/next /tmp/metrics.txt; sleep 1; done &"#;

/// Runs a test with the address of a Prometheus that scrapes its pods every second.
pub(super) async fn scraped(scope: &Scope<'_>, test: impl AsyncFnOnce(SocketAddr)) {
    let directory = tempfile::tempdir().unwrap();
    let config = json!({
        "global": {"scrape_interval": "1s"},
        "scrape_configs": [{"job_name": "pods", "metrics_path": "/metrics.txt", "file_sd_configs": [{"files": ["pods.json"]}]}],
    });
    fs::write(directory.path().join("config.yml"), config.to_string()).unwrap();
    let address = free_address();
    let mut command = Command::new("prometheus");
    command.args(["--config.file=config.yml", "--storage.tsdb.path=data", &format!("--web.listen-address={address}")]);
    let _prometheus = command.current_dir(&directory).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();

    // Debian builds Prometheus without Kubernetes discovery, so the pods are listed for it.
    let discover = async {
        let mut listed = String::new();
        loop {
            let pods = scope.list("Pod").await;
            let targets = pods.iter().filter_map(|pod| {
                let address = format!("{}:{PORT}", pod["status"]["podIP"].as_str()?);
                Some(json!({"targets": [address], "labels": {"pod": pod["metadata"]["name"]}}))
            });
            let targets = json!(targets.collect::<Vec<_>>()).to_string();
            if targets != listed {
                fs::write(directory.path().join("next"), &targets).unwrap();
                fs::rename(directory.path().join("next"), directory.path().join("pods.json")).unwrap();
                listed = targets;
            }
            tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        }
    };
    tokio::select! {
    () = discover => {}
    () = test(address) => {}
    }
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_version_that_serves_errors_is_reverted_at_its_first_batch_and_a_good_one_completes() {
    on_node(async |scope| {
        scraped(&scope, async |address| {
            let rate = |counter: &str| format!("sum(rate({counter}_total{{pod=~\"${{newPods}}\"}}[10s]))");
            let query = format!("{} / {}", rate("errors"), rate("requests"));
            let metric = format!("{{address: 'http://{address}', query: '{query}', max: 0.01, every: 1s, count: 3}}");
            let app = starting_with(&server("web", 3), COUNT);
            adopt(
                &scope,
                &app,
                &format!("{{batches: [{{to: 1}}, {{to: 2}}], during: [{{name: errors, metric: {metric}}}]}}"),
            )
            .await;
            let pods = scope.log_pods().await;

            scope.apply(&app.version("v2").0).await;
            let failed = scope.until_settled("web-2").await;
            assert_eq!((failed.outcome(), pods.created("v2").await), (Outcome::GateFailed, 1));
            assert!(failed.message.contains("is above the maximum of 0.01"), "{}", failed.message);

            scope.apply(&app.version("v3").0).await;
            assert!(scope.until_ready("web-3").await.gates[0].successes >= 3);
        })
        .await;
    });
}
