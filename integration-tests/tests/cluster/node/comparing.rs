//! Comparisons, by a real Prometheus that scrapes real pods.

use std::net::SocketAddr;

use serde_json::{Value, json};
use tranche_proto::v1::{self, GateState, Outcome};

use super::{PORT, on_node, prometheus::scraped, server, starting_with};
use crate::{
    dashboard::http,
    harness::{App, Scope},
    in_place::{GATE, adopt},
};

/// Draws the fate of 1,000 requests a second. A call to /cgi-bin/outage?1 makes a further 30% fail, until one with ?0.
const SERVE: &str = r#"mkdir /tmp/cgi-bin; echo 0 >/tmp/outage
printf '#!/bin/sh\necho $QUERY_STRING >/tmp/outage; printf "\\r\\n"\n' >/tmp/cgi-bin/outage; chmod +x /tmp/cgi-bin/outage
awk -v bad=$bad -v slow=$slow -v seed=$(od -An -N3 -tu4 /dev/urandom | tr -d ' ') 'BEGIN { srand(seed); while (1) {
  getline outage <"/tmp/outage"; close("/tmp/outage")
  for (i = 0; i < 500; i++) { all++; failed += rand() < bad + outage * 0.3; fast += rand() >= slow }
  printf "requests_total{code=\"200\"} %d\nrequests_total{code=\"500\"} %d\n", all - failed, failed >"/tmp/next"
  printf "time_bucket{le=\"0.5\"} %d\ntime_bucket{le=\"+Inf\"} %d\ntime_count %d\n", fast, all, all >"/tmp/next"
  close("/tmp/next"); system("mv /tmp/next /tmp/metrics.txt; sleep 0.5") } }' &"#;

/// With these shares of requests that fail, and that are slow.
fn serving(bad: f64, slow: f64) -> App {
    starting_with(&server("web", 3), &format!("bad={bad} slow={slow}\n{SERVE}"))
}

/// Adopts v1, under a plan that compares errors and latency, and waits at `GATE` after its first batch.
pub(super) async fn adopt_compared(scope: &Scope<'_>, prometheus: SocketAddr) -> App {
    let check = |name: &str, mut spec: Value| {
        (spec["address"], spec["every"]) = (json!(format!("http://{prometheus}")), json!("1s"));
        // One run in 20 may fail an equal version at the default.
        (spec["initialDelay"], spec["lag"], spec["confidence"]) = (json!("0s"), json!("2s"), json!("99.9%"));
        json!({"name": name, "compare": spec})
    };
    let during = [
        check(
            "errors",
            json!({"bad": r#"requests_total{code=~"5..",pod=~"${pods}"}"#, "total": r#"requests_total{pod=~"${pods}"}"#}),
        ),
        check(
            "latency",
            json!({"good": r#"time_bucket{le="0.5",pod=~"${pods}"}"#, "total": r#"time_count{pod=~"${pods}"}"#}),
        ),
    ];
    let app = serving(0.01, 0.02);
    adopt(scope, &app, &json!({"batches": [{"to": 1, "after": [{"approval": {}}]}], "during": during}).to_string())
        .await;
    app
}

/// Waits until the check of errors is so.
pub(super) async fn until_errors(
    scope: &Scope<'_>,
    goal: &str,
    holds: impl Fn(&v1::GateStatus) -> bool,
) -> v1::GateStatus {
    let check =
        |status: &v1::PlanStatus| status.rollout.as_ref()?.gates.iter().find(|gate| gate.id == "during-1").cloned();
    check(&scope.until_status("web", goal, |status| check(status).is_some_and(|gate| holds(&gate))).await).unwrap()
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn five_times_the_errors_and_a_slower_version_are_each_reverted_at_their_first_batch() {
    on_node(async |scope| {
        scraped(&scope, async |prometheus| {
            adopt_compared(&scope, prometheus).await;
            let pods = scope.log_pods().await;
            for (app, tag, rollout, cause) in [
                (serving(0.05, 0.02), "v2", "web-2", "(errors) failed: new pods fail "),
                (serving(0.01, 0.1), "v3", "web-3", "(latency) failed: new pods are too slow for "),
            ] {
                scope.apply(&app.version(tag).0).await;
                let failed = scope.until_settled(rollout).await;
                println!("{}", failed.message);
                assert_eq!((failed.outcome(), pods.created(tag).await), (Outcome::GateFailed, 1));
                assert!(failed.message.contains(cause), "{}", failed.message);
            }
        })
        .await;
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn an_equal_version_completes_although_both_sides_fail_for_a_while() {
    on_node(async |scope| {
        scraped(&scope, async |prometheus| {
            let app = adopt_compared(&scope, prometheus).await;
            scope.apply(&app.version("v3").0).await;
            until_errors(&scope, "a reading", |check| check.successes > 0).await;
            for (outage, is_high) in [(1, true), (0, false)] {
                for pod in scope.list("Pod").await.iter().filter(|pod| pod["metadata"]["deletionTimestamp"].is_null()) {
                    let url =
                        format!("http://{}:{PORT}/cgi-bin/outage?{outage}", pod["status"]["podIP"].as_str().unwrap());
                    http().get(url).send().await.unwrap().error_for_status().unwrap();
                }
                let is_so = |it: &v1::Reading| {
                    [it.value, it.stable].iter().all(|rate| rate.is_some_and(|rate| (rate > 0.2) == is_high))
                };
                let lately = |check: &v1::GateStatus| {
                    check.readings.last_chunk::<4>().is_some_and(|last| last.iter().all(is_so))
                };
                until_errors(&scope, "four such readings", lately).await;
            }
            scope.pass("web-2", GATE).await;
            let checks = Vec::from_iter(scope.until_ready("web-2").await.gates.into_iter().filter(|gate| gate.during));
            println!("{}", checks[0].answer);
            assert_eq!(Vec::from_iter(checks.iter().map(v1::GateStatus::state)), [GateState::Passed; 2]);
        })
        .await;
    });
}
