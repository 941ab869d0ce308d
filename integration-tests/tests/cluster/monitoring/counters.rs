//! What a comparison's query counts, by Prometheus's own engine.

use std::fs;

use serde_json::json;
use tokio::process::Command;

use crate::{
    checks::compare::{comparison, counts},
    cli::assert_exit,
    harness::{App, Ran, Server, in_namespace},
    in_place::adopt,
};

#[test]
#[ignore = "needs promtool: scripts/test runs it"]
fn restarts_new_series_and_missed_scrapes_count_no_request_twice() {
    in_namespace(async |scope| {
        let server = Server::start(&[counts([12, 5200, 12, 5200])]).await;
        adopt(&scope, &App::new("web", 1), &json!({"during": [comparison(&server)]}).to_string()).await;
        assert_exit(&scope.tranche(&["doctor", "web"]).await, 0, "gives 12 bad of 5,200 requests in the last 5m");
        let (query, pod) = (server.received()[0].field("query").unwrap(), scope.list("Pod").await.remove(0));
        // A sample for each minute, and what came after the fifth up to the tenth.
        let cases = [
            ("0+10x10", Some(50)),
            ("0+10x7 5 15 25", Some(25)),
            ("_ _ _ _ _ _ _ _ _ 7 9", Some(9)),
            ("0 10 20 30 40 stale _ 70 80 90 100", Some(60)),
            ("0+10x9 stale", Some(40)),
            ("30x10", Some(0)),
            ("0+10x3 stale", None),
        ];
        let test = |(values, sum): (&str, Option<u32>)| {
            let series = [json!({"series": format!("all{{pod={}}}", pod["metadata"]["name"]), "values": values})];
            let sample =
                |side: &str| sum.map(|sum| json!({"labels": format!(r#"{{sum="{side} total"}}"#), "value": sum}));
            let samples = Vec::from_iter(["new", "stable"].into_iter().filter_map(sample));
            json!({"interval": "1m", "input_series": series, "promql_expr_test": [{"expr": query, "eval_time": "10m", "exp_samples": samples}]})
        };
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join("tests.json"), json!({"tests": cases.map(test)}).to_string()).unwrap();
        let mut promtool = Command::new("promtool");
        promtool.args(["test", "rules", "tests.json"]).current_dir(&directory);
        assert!(Ran::of(promtool, "").await.ok().contains("SUCCESS"));
    });
}
