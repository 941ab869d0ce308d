//! The chart's alert rules and Grafana dashboard, with promtool and a real Prometheus.

mod counters;

use std::{fs, net::SocketAddr, path::Path, process::Stdio};

use serde_json::{Value, json};
use tokio::process::Command;

use crate::{
    dashboard::http,
    harness::{App, Ran, Scope, eventually, free_address, in_namespace, in_own_installation, same},
    in_place::adopt,
    installation::chart::objects,
};

/// Writes the chart's rules to `rules.json`, and returns its dashboard.
async fn render(scope: &Scope<'_>, directory: &Path, flags: &[&str]) -> Value {
    let all =
        objects(scope, &[&["--set=metrics.perPlan=true,alerts.enabled=true,grafana.enabled=true"], flags].concat())
            .await;
    let rules = all.iter().find(|it| it["kind"] == "PrometheusRule").unwrap();
    fs::write(directory.join("rules.json"), rules["spec"].to_string()).unwrap();
    serde_json::from_str(all.iter().find_map(|it| it["data"]["tranche.json"].as_str()).unwrap()).unwrap()
}

#[test]
#[ignore = "needs promtool: scripts/test runs it"]
fn the_rules_pass_their_tests() {
    in_namespace(async |scope| {
        let directory = tempfile::tempdir().unwrap();
        render(&scope, directory.path(), &[]).await;
        fs::write(directory.path().join("alerts.yaml"), include_str!("alerts.yaml")).unwrap();
        let mut promtool = Command::new("promtool");
        promtool.args(["test", "rules", "alerts.yaml"]).current_dir(&directory);
        assert!(Ran::of(promtool, "").await.ok().contains("SUCCESS"));
    });
}

/// The labels of each series that has a number. There are none until Prometheus has started.
async fn query(prometheus: SocketAddr, expression: &str) -> Vec<Value> {
    let request = http().post(format!("http://{prometheus}/api/v1/query")).form(&[("query", expression)]);
    let Ok(response) = request.send().await else { return Vec::new() };
    let answer: Value = serde_json::from_str(&response.text().await.unwrap()).unwrap_or_default();
    let series = answer["data"]["result"].as_array().into_iter().flatten();
    series.filter(|it| it["value"][1] != "NaN").map(|it| it["metric"].clone()).collect()
}

#[test]
#[ignore = "needs Prometheus: scripts/test runs it"]
fn a_stuck_rollout_fires_an_alert_that_names_it_and_every_panel_has_data() {
    in_own_installation(json!({}), async |scope| {
        let (world, directory, prometheus) = (scope.world, tempfile::tempdir().unwrap(), free_address());
        let services = [(&world.executor, None), (&world.scheduler, None), (&world.status, Some("--plan-metrics"))];
        let targets = services.map(|(service, flag)| {
            let address = free_address();
            let monitor = format!("--monitor={address}");
            service.lock().restart_with(&[monitor.as_str()].into_iter().chain(flag).collect::<Vec<_>>());
            address
        });
        world.until_serving().await;
        let dashboard = render(&scope, directory.path(), &["--set=alerts.stuckMinutes=0"]).await;
        let job = json!({"job_name": "tranche", "scheme": "https", "tls_config": {"ca_file": "ca.crt"}, "static_configs": [{"targets": targets}]});
        let config = json!({"global": {"scrape_interval": "2s", "evaluation_interval": "1s"}, "rule_files": ["rules.json"], "scrape_configs": [job]});
        fs::write(directory.path().join("config.yml"), config.to_string()).unwrap();
        fs::write(directory.path().join("ca.crt"), &world.authority).unwrap();
        let mut command = Command::new("prometheus");
        command.args([
            "--config.file=config.yml",
            "--storage.tsdb.path=data",
            &format!("--web.listen-address={prometheus}"),
        ]);
        let _process = command.current_dir(&directory).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        eventually("three targets", async || same(query(prometheus, "up == 1").await.len(), 3)).await;

        let app = App::new("web", 2);
        adopt(&scope, &app, "{}").await;
        scope.apply(&app.version("v2").0).await;
        scope.until_ready("web-2").await;
        scope.apply(&app.version("v3").pods("state", "unready").0).await;
        let alert = json!({
            "__name__": "ALERTS", "alertname": "TrancheRolloutStuck", "alertstate": "firing", "severity": "warning",
            "namespace": scope.namespace, "plan": "web", "reason": "BatchInProgress",
        });
        eventually("an alert", async || same(query(prometheus, "ALERTS").await, vec![alert.clone()])).await;

        let targets = dashboard["panels"].as_array().unwrap().iter().flat_map(|it| it["targets"].as_array().unwrap());
        let expressions: Vec<&str> = targets.map(|target| target["expr"].as_str().unwrap()).collect();
        assert_eq!(expressions.len(), 8);
        for expression in expressions {
            assert!(!query(prometheus, expression).await.is_empty(), "{expression}");
        }

        scope.abort("web-3").await.unwrap();
        scope.until_waiting("web", "Reverted").await;
        eventually("no alert", async || same(query(prometheus, "ALERTS").await, Vec::new())).await;
        assert_eq!(query(prometheus, "tranche_plan_since_seconds{reason='Reverted'}").await.len(), 1);
    });
}
